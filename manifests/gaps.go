package manifests

import (
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// gapKey tells gaps apart. A base that several overlays use has the same gap in each of them.
type gapKey struct {
	code         record.GapCode
	place, cause string
}

// scanGaps returns the gaps that every command shows.
func (s *scan) scanGaps() record.Gaps {
	var reported []*source.Gap
	for _, gap := range s.found.Gaps {
		if gap.Code != record.GapNotRepointed {
			reported = append(reported, gap)
		}
	}
	return s.settle(reported)
}

// rewriteGaps returns those that only a rewrite shows.
func (s *scan) rewriteGaps(planned record.Gaps, edits *source.Edits) record.Gaps {
	var reported []*source.Gap
	for _, gap := range s.found.Gaps {
		if gap.Code == record.GapNotRepointed {
			reported = append(reported, gap)
		}
	}
	reported = append(reported, edits.Gaps...)
	for _, gap := range planned {
		gap.ClosedBy = nil // the inputs name the image, and that is not what is lacking
		reported = append(reported, &source.Gap{Gap: gap})
	}
	return s.settle(reported)
}

// settle returns each gap once, without those that are closed, and marks those that are accepted.
func (s *scan) settle(reported []*source.Gap) record.Gaps {
	if len(reported) == 0 {
		return nil
	}
	images := s.knownSources()
	var gaps record.Gaps
	seen := map[gapKey]bool{}
	for _, gap := range reported {
		key := gapKey{code: gap.Code, place: gap.Origin().String(), cause: gap.Message}
		if !seen[key] && !gap.IsClosedBy(images) {
			gaps = append(gaps, gap.Gap)
		}
		seen[key] = true
	}
	return s.accept(gaps)
}

// accept marks the gaps that AcceptGaps matches, and those that were accepted for one of the Bundles.
func (o Options) accept(gaps record.Gaps) record.Gaps {
	return gaps.Accept(o.AcceptGaps...).AcceptAsIn(o.Bundles.Gaps())
}
