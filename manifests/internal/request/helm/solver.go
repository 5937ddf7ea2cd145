package helm

import (
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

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
	// idle holds the settings that have changed no image of a rendering, so that no other image tries them again.
	idle map[attempt]bool
}

type attempt struct {
	rendering *rendering
	setting   string
}

// outcome is a file of values, and the findings that the chart renders with it.
type outcome struct {
	overrides map[string]any
	kept      []setting // in the order in which they came
	current   []*source.Finding
}

// mergedValues returns the chart's values and the user's, for all the subcharts that have been rendered.
func (r *release) mergedValues() (map[string]any, error) {
	if r.everyValue != nil {
		return r.everyValue, nil
	}
	return util.MergeValues(r.settled, r.values.all)
}

// wantedBy returns a solver's wanted.
func (r *release) wantedBy(moves []*source.Move) []*source.Move {
	byFinding := map[*source.Finding]*source.Move{}
	for _, move := range moves {
		// A value that only looks like an image, and is not to move, may change along with the others.
		if !move.Likely || !move.Stays() {
			byFinding[move.Finding] = move
		}
	}
	wanted := make([]*source.Move, len(r.findings))
	for i, finding := range r.findings {
		wanted[i] = byFinding[finding]
		if first := byFinding[r.adopted.repeats[finding]]; first != nil {
			finding.Origin = first.Origin // so that a gap is reported once
			wanted[i] = &source.Move{Finding: finding, To: first.To}
		}
	}
	return wanted
}

func newSolver(r *release, moves []*source.Move) (*solver, error) {
	merged, err := r.mergedValues()
	if err != nil {
		return nil, err
	}
	return &solver{
		release: r,
		wanted:  r.wantedBy(moves),
		canSet:  func(valuePath) bool { return true },
		outcome: outcome{overrides: r.values.rewritten, current: r.findings},
		merged:  merged,
		leaves:  leavesOf(merged),
		idle:    map[attempt]bool{},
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
		// A setting that is kept may have moved only other images, which changes what is left to propose.
		for hasKept := move != nil; hasKept && s.current[i].Ref != move.To; {
			try := func(proposal setting) bool { return s.try(ctx, proposal, s.release.renderingWith(i)) }
			hasKept = slices.ContainsFunc(propose(s.current[i], move.To), try)
		}
	}
}

// try keeps a setting if it brings images nearer to their targets and gives none a wrong name. focus is the rendering
// that it is meant for.
func (s *solver) try(ctx context.Context, proposal setting, focus *rendering) bool {
	settings := []setting{proposal}
	result, ok := s.renderWith(ctx, settings, focus)
	if repairs := s.repairs(result.current); len(repairs) > 0 {
		settings = append(settings, repairs...)
		result, ok = s.renderWith(ctx, settings, focus)
	}
	if !ok || s.score(result.current) <= s.score(s.current) || s.misleadsOperator(ctx, result.overrides) {
		return false
	}
	s.outcome = result
	for _, kept := range settings {
		s.merged = with(s.merged, kept)
	}
	s.leaves = leavesOf(s.merged)
	return true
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
