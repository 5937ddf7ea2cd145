package helm

import (
	"context"
	"fmt"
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
	// passesOverFeatures is set while the names of optional images do not matter.
	passesOverFeatures bool
	// canSet reports whether a rewrite has a way to change a value.
	canSet func(valuePath) bool

	outcome                // of the settings kept so far
	merged  map[string]any // the chart's and the user's values, with those settings
	leaves  []leaf         // of merged
	// idle holds the values that have changed no image of a rendering, so that no other image tries them again.
	idle map[attempt]bool
	// refused holds the settings that have done harm since one was last kept.
	refused map[string]bool
}

type attempt struct {
	rendering   *rendering
	path, value string
}

// attemptOf takes a blank that does nothing with one value to do nothing with any.
func (s *solver) attemptOf(proposal setting, focus *rendering) attempt {
	if old, _ := lookUp(s.merged, proposal.path); old == nil || old == "" {
		return attempt{rendering: focus, path: proposal.path.String()}
	}
	return attempt{focus, proposal.path.String(), fmt.Sprint(proposal.value)}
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
			finding.Optional = true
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
		refused: map[string]bool{},
	}, nil
}

// solve moves the repositories first, since a pin is proposed only for an image that has moved.
func (s *solver) solve(ctx context.Context) {
	s.tryForEach(ctx, s.repositoryProposals, isInstalled)
	if s.release.env.Optional {
		// What is installed goes before what might be. A feature may make something else of the value that moves it.
		s.passesOverFeatures = true
		s.tryForEach(ctx, s.repositoryProposals, isInstalled)
		s.passesOverFeatures = false
		s.tryForEach(ctx, s.repositoryProposals, isOptional)
	}
	s.tryForEach(ctx, s.digestProposals, isInstalled)
	s.tryForEach(ctx, s.digestProposals, isOptional)
}

func isInstalled(move *source.Move) bool { return !move.Optional }
func isOptional(move *source.Move) bool  { return move.Optional }

// proposer returns the settings that may take a finding to its target, likeliest first.
type proposer func(finding *source.Finding, target ref.Ref) []setting

func (s *solver) tryForEach(ctx context.Context, propose proposer, isMeant func(*source.Move) bool) {
	clear(s.idle)
	clear(s.refused)
	// An image that no value moves would cost as many tries again in each feature that has it.
	isStuck := map[ref.Ref]bool{}
	for i, move := range s.wanted {
		if !s.counts(i) || !isMeant(move) || move.Optional && isStuck[move.Ref] {
			continue
		}
		if !s.tryFor(ctx, i, propose) {
			isStuck[move.Ref] = true
		}
	}
}

// tryFor reports whether the finding with an index has come as far as the proposals are meant to take it.
func (s *solver) tryFor(ctx context.Context, i int, propose proposer) bool {
	try := func(proposal setting) bool { return s.try(ctx, proposal, s.release.renderingWith(i)) }
	// A setting that is kept may have moved only other images, which changes what is left to propose.
	for s.current[i].Ref != s.wanted[i].To {
		proposals := propose(s.current[i], s.wanted[i].To)
		if !slices.ContainsFunc(proposals, try) {
			return len(proposals) == 0
		}
	}
	return true
}

// try keeps a setting if it brings images nearer to their targets and gives none a wrong name. focus is the rendering
// that it is meant for. That goes first and alone, since most settings do nothing there, or harm.
func (s *solver) try(ctx context.Context, proposal setting, focus *rendering) bool {
	this := s.attemptOf(proposal, focus)
	if s.idle[this] || s.refused[fmt.Sprint(proposal)] {
		return false
	}
	result, err := s.renderRepaired(ctx, []setting{proposal}, []*rendering{focus})
	if err == nil && slices.EqualFunc(result.current, s.current, haveOneName) {
		s.idle[this] = true
		return false
	}
	if all := s.release.renderings; err == nil && len(all) > 1 && s.score(result.current) >= 0 {
		result, err = s.renderRepaired(ctx, result.kept[len(s.kept):], all)
	}
	if err != nil || s.score(result.current) <= s.score(s.current) || s.misleadsOperator(ctx, result.overrides) {
		s.refused[fmt.Sprint(proposal)] = true
		return false
	}
	s.keep(result)
	return true
}

func haveOneName(a, b *source.Finding) bool { return a.Ref == b.Ref }

func (s *solver) keep(result outcome) {
	for _, set := range result.kept[len(s.kept):] {
		s.merged = with(s.merged, set)
	}
	s.leaves = leavesOf(s.merged)
	s.outcome = result
	s.retarget()
	clear(s.refused)
}
