package helm

import (
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxTries bounds the renderings for one image. The right value is nearly always the first.
const maxTries = 30

// setting is a value for one leaf of the values.
type setting struct {
	path  valuePath
	value any
}

// solver looks for the values that move a chart's images. No convention holds for every chart, so it
// tries likely settings and keeps each one that a rendering shows to help.
type solver struct {
	release *release
	// wanted has a move for each of the release's findings, or nil where the name does not matter.
	wanted []*source.Move
	// implied are the moves of what its operators start, and pulls is what the settings make of them.
	implied []*source.Move
	pulls   pulls
	// canSet reports whether a rewrite has a way to change a value.
	canSet func(valuePath) bool

	outcome                // of the settings kept so far
	merged  map[string]any // the chart's and the user's values, with those settings
	leaves  []leaf         // of merged
}

// outcome is a file of values, and the findings that the chart renders with it.
type outcome struct {
	overrides map[string]any
	kept      []setting // in the order in which they came
	current   []*source.Finding
}

func newSolver(r *release, moves []*source.Move) (*solver, error) {
	merged, err := util.MergeValues(r.Chart, r.values.all)
	if err != nil {
		return nil, err
	}
	wanted := make([]*source.Move, len(r.findings))
	for _, move := range moves {
		// A value that only looks like an image, and is not to move, may change along with the others.
		if at := slices.Index(r.findings, move.Finding); at >= 0 && (!move.Likely || !move.Stays()) {
			wanted[at] = move
		}
	}
	return &solver{
		release: r,
		wanted:  wanted,
		canSet:  func(valuePath) bool { return true },
		outcome: outcome{overrides: r.values.rewritten, current: r.findings},
		merged:  merged,
		leaves:  leavesOf(merged),
	}, nil
}

// solve moves the repositories first, since a pin is proposed only for an image that has moved.
func (s *solver) solve(ctx context.Context) {
	s.tryForEach(ctx, s.repositoryProposals)
	s.tryForEach(ctx, s.digestProposals)
}

// proposer returns the settings that may take a finding to its target, likeliest first.
type proposer func(finding *source.Finding, target ref.Ref) []setting

func (s *solver) tryForEach(ctx context.Context, propose proposer) {
	for i, move := range s.wanted {
		if move == nil || s.current[i].Ref == move.To {
			continue
		}
		proposals := propose(s.current[i], move.To)
		for _, proposal := range proposals[:min(len(proposals), maxTries)] {
			if s.try(ctx, proposal) {
				break
			}
		}
	}
}

// try keeps a setting if it brings images nearer to their targets and gives none a wrong name.
func (s *solver) try(ctx context.Context, proposal setting) bool {
	settings := []setting{proposal}
	result, ok := s.renderWith(ctx, settings)
	if repairs := s.repairs(result.current); len(repairs) > 0 {
		settings = append(settings, repairs...)
		result, ok = s.renderWith(ctx, settings)
	}
	if !ok || s.score(result.current) <= s.score(s.current) {
		return false
	}
	s.outcome = result
	for _, kept := range settings {
		s.merged = with(s.merged, kept)
	}
	s.leaves = leavesOf(s.merged)
	return true
}

// insecureImages is what Bitnami's charts demand before they take an image from another registry.
var insecureImages = setting{valuePath{"global", "security", "allowInsecureImages"}, true}

// renderWith reports false if the settings break the chart, or change which places name an image.
func (s *solver) renderWith(ctx context.Context, settings []setting) (outcome, bool) {
	if slices.ContainsFunc(settings, func(set setting) bool { return !s.canSet(set.path) }) {
		return outcome{}, false
	}
	overrides := s.overridesWith(settings)
	findings, err := s.release.findingsWith(ctx, loader.MergeMaps(s.release.values.all, overrides))
	if demandsInsecureImages(err) && valueAt(overrides, insecureImages.path) == nil {
		return s.renderWith(ctx, append(slices.Clone(settings), insecureImages))
	}
	if err != nil || len(findings) != len(s.wanted) {
		return outcome{}, false
	}
	return outcome{overrides: overrides, kept: slices.Concat(s.kept, settings), current: findings}, true
}

// demandsInsecureImages goes by the text, which is all that a template's "fail" gives.
func demandsInsecureImages(err error) bool {
	return err != nil && strings.Contains(err.Error(), "allowInsecureImages")
}

func (s *solver) overridesWith(settings []setting) map[string]any {
	overrides := s.overrides
	merged := s.merged
	for _, set := range settings {
		merged = with(merged, set)
		// Helm merges maps and replaces lists, so a change within a list takes the whole list along.
		keys := set.path.beforeList()
		overrides = with(overrides, setting{keys, valueAt(merged, keys)})
	}
	return overrides
}

// score counts the repositories and digests that are as wanted. It is negative if any name is wrong.
func (s *solver) score(findings []*source.Finding) int {
	score := 0
	for i, move := range s.wanted {
		if move == nil {
			continue
		}
		name := findings[i].Ref
		if isWrong(name, move) {
			return -1
		}
		if name.Repository() != move.To.Repository() {
			continue
		}
		score++
		if name.Digest == move.To.Digest {
			score++
		}
	}
	return score
}

// isWrong reports whether some part of a name is neither as it was nor as it is to be.
func isWrong(name ref.Ref, move *source.Move) bool {
	rightRepository := name.Repository() == move.Ref.Repository() || name.Repository() == move.To.Repository()
	rightDigest := name.Digest == move.Ref.Digest || name.Digest == move.To.Digest
	pinnedOnly := name.Tag == "" && name.Digest == move.To.Digest // a chart may drop the tag once it has a digest
	rightTag := name.Tag == move.Ref.Tag || pinnedOnly
	return !rightRepository || !rightTag || !rightDigest
}
