package manifests

import (
	"context"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const editByHand = "leave that image out with --exclude, and edit it by hand"

// confirm scans the new texts. Every moved image must be found under its new name, and no name may appear
// that stands for none of the images before. It returns that scan.
func (s *scan) confirm(
	ctx context.Context, moves []*source.Move, texts map[*source.File]string, edits *source.Edits,
) (*scan, error) {
	again := newScan(s.Options, s.env.Files.With(texts, edits.Created), s.knownSources(), s.listFormats)
	again.env.Rereading = true
	again.env.Fetcher = s.env.Fetcher
	if err := again.run(ctx); err != nil {
		errs := hint.Split(err)
		errs[0] = fmt.Errorf("the rewritten files would not be valid, so nothing is written: %w", errs[0])
		return nil, errors.Join(errs...)
	}
	after := again.found.Findings
	return again, errors.Join(
		s.checkNoStrays(after, s.expectedNames(moves), edits),
		again.checkMoved(moves),
		again.checkNoneLost(moves),
		s.checkStillInstalls(again),
	)
}

// checkStillInstalls refuses a rewrite after which something no longer builds or renders. For an installer that is
// only a gap, so the scan has passed.
func (s *scan) checkStillInstalls(again *scan) error {
	failedBefore := map[string]bool{}
	for _, gap := range s.found.Gaps {
		failedBefore[gap.Selector()] = true
	}
	var errs []error
	for _, gap := range again.found.Gaps {
		isFailure := gap.Code == record.GapSourceMissing || gap.Code == record.GapChartValues
		if isFailure && !failedBefore[gap.Selector()] {
			errs = append(errs, hint.Errorf("the rewritten files would not be valid, so nothing is written: %s", gap).
				WithFix("leave that file out with --skip, and edit it by hand"))
		}
	}
	return errors.Join(errs...)
}

// knownSources returns the upstream images of the bundles and of this scan.
func (s *scan) knownSources() []ref.Ref {
	sources := s.Bundles.Refs()
	seen := map[ref.Ref]bool{}
	for _, finding := range s.found.Findings {
		if !seen[finding.Source] {
			seen[finding.Source] = true
			sources = append(sources, finding.Source)
		}
	}
	return sources
}

// expectedNames returns every name that an image had, or is to have.
func (s *scan) expectedNames(moves []*source.Move) map[ref.Ref]bool {
	expected := map[ref.Ref]bool{}
	for _, finding := range s.found.Findings {
		expected[finding.Ref] = true
		expected[finding.Source] = true
	}
	for _, move := range moves {
		expected[move.To] = true
	}
	return expected
}

func (s *scan) checkNoStrays(after []*source.Finding, expected map[ref.Ref]bool, edits *source.Edits) error {
	var errs []error
	for _, finding := range after {
		// Images with a role, such as kubeadm's, share one setting and so move together.
		if expected[finding.Ref] || len(finding.Roles) > 0 || finding.Observed {
			continue
		}
		// A chart reports the features that its new values would give a wrong name.
		if finding.Optional && !expected[finding.Source] {
			continue
		}
		if expected[finding.Source] {
			s.reportMovedAlong(finding, edits)
			continue
		}
		errs = append(errs, hint.Errorf(
			"%s: the rewrite would leave this place naming %s, so nothing is written", finding.Origin, finding.Ref).
			WithFix(editByHand))
	}
	return errors.Join(errs...)
}

// reportMovedAlong is for an image that was to stay, such as an excluded one, and now points to the site too.
func (s *scan) reportMovedAlong(finding *source.Finding, edits *source.Edits) {
	const message = "%s moves as well, since it shares a value with images that do"
	if _, bundled := s.Bundles.Find(finding.Source); bundled {
		edits.Notef(source.Info, "%s: "+message, finding.Origin, finding.Source)
		return
	}
	edits.Gapf(record.GapNotRepointed, finding.Origin, message, finding.Source).
		WithFix("if the site pulls it, put it in the bundle, and give that with --bundle")
}

func (s *scan) checkMoved(moves []*source.Move) error {
	present := s.names()
	var errs []error
	for _, move := range moves {
		if mustBeFound(move) && !present[move.To] {
			errs = append(errs, notMoved(move))
		}
	}
	return errors.Join(errs...)
}

func notMoved(move *source.Move) error {
	return hint.Errorf("%s: the rewrite would not turn %s into %s, so nothing is written",
		move.Origin, move.Ref, move.To).
		WithFix(editByHand)
}

// names returns those of the images that the scan has found.
func (s *scan) names() map[ref.Ref]bool {
	names := map[ref.Ref]bool{}
	for _, finding := range s.found.Findings {
		names[finding.Ref] = true
	}
	return names
}

// mustBeFound leaves out a likely image, whose new name may not look like one, and what an owner has checked.
func mustBeFound(move *source.Move) bool {
	return !move.Stays() && !move.Likely && move.Owner == nil
}
