package helm

// This file moves the images that a chart's operator works out by itself. No rendering names them, and a value that
// moves one may add a place that does. So they are not compared place by place, as the others are, but as sets.

import (
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// pulls are the images of a rendering, and those that follow from it.
type pulls struct{ named, implied []*source.Finding }

// impliedMoves returns the moves of a release that have a source.Setting, and that are not to stay.
func impliedMoves(moves []*source.Move) []*source.Move {
	return slices.DeleteFunc(slices.Clone(moves), func(move *source.Move) bool {
		_, isImplied := move.Place.(source.Setting)
		return !isImplied || move.Stays()
	})
}

// solveImplied adds to the settings that the solver has kept. Call it last, since s.current does not follow it.
func (s *solver) solveImplied(ctx context.Context) (pulls, error) {
	if len(s.implied) == 0 {
		return pulls{}, nil
	}
	now, err := s.pullsWith(ctx, s.overrides)
	if err != nil {
		return pulls{}, err
	}
	for _, move := range s.implied {
		if now.leftOf(move) != nil {
			now = s.moveImplied(ctx, move, now)
		}
	}
	return now, nil
}

// misleadsOperator reports whether values that are meant for other images give one of an operator's a wrong name, as
// a registry for all of them may.
func (s *solver) misleadsOperator(ctx context.Context, overrides map[string]any) bool {
	if len(s.implied) == 0 {
		return false
	}
	after, err := s.pullsWith(ctx, overrides)
	isLost := func(move *source.Move) bool { return !after.has(move.Ref) && !after.has(move.To) }
	return err != nil || slices.ContainsFunc(s.implied, isLost)
}

// moveImplied keeps the first setting that makes a move, and returns what is pulled from then on.
func (s *solver) moveImplied(ctx context.Context, move *source.Move, now pulls) pulls {
	for _, proposal := range s.impliedProposals(move) {
		if !s.canSet(proposal.path) {
			continue
		}
		overrides := s.overridesWith([]setting{proposal})
		after, err := s.pullsWith(ctx, overrides)
		if err != nil || after.leftOf(move) != nil || !after.has(move.To) || !after.differsOnlyBy(s.implied, now) {
			continue
		}
		s.overrides = overrides
		s.kept = append(s.kept, proposal)
		s.merged = with(s.merged, proposal)
		s.leaves = leavesOf(s.merged)
		return after
	}
	return now
}

func (s *solver) pullsWith(ctx context.Context, overrides map[string]any) (pulls, error) {
	r := s.release
	found, err := r.foundWith(ctx, loader.MergeMaps(r.values.all, overrides))
	if err != nil {
		return pulls{}, err
	}
	return pulls{named: found.Findings, implied: r.env.Implied(r, found)}, nil
}

// leftOf returns the finding that is still as it was before a move, or nil.
func (p pulls) leftOf(move *source.Move) *source.Finding {
	for _, finding := range p.implied {
		isSame := finding.Origin.Detail == move.Origin.Detail && finding.Object.Name == move.Object.Name
		if isSame && finding.Ref == move.Ref {
			return finding
		}
	}
	return nil
}

func (p pulls) all() []*source.Finding { return slices.Concat(p.named, p.implied) }

// has passes over digests, which not every setting can hold.
func (p pulls) has(image ref.Ref) bool {
	return slices.ContainsFunc(p.all(), func(finding *source.Finding) bool { return isSameTag(finding.Ref, image) })
}

func isSameTag(a, b ref.Ref) bool { return a.Repository() == b.Repository() && a.Tag == b.Tag }

// differsOnlyBy reports whether no image has come or gone but by one of some moves.
func (p pulls) differsOnlyBy(moves []*source.Move, before pulls) bool {
	isStray := func(finding *source.Finding) bool {
		isTarget := func(move *source.Move) bool { return isSameTag(move.To, finding.Ref) }
		return !before.has(finding.Ref) && !slices.ContainsFunc(moves, isTarget)
	}
	isLost := func(finding *source.Finding) bool {
		hasMoved := func(move *source.Move) bool { return move.Ref == finding.Ref && p.has(move.To) }
		return !p.has(finding.Ref) && !slices.ContainsFunc(moves, hasMoved)
	}
	return !slices.ContainsFunc(p.all(), isStray) && !slices.ContainsFunc(before.all(), isLost)
}

// nameAfter returns the name that an image has once the values are set.
func (p pulls) nameAfter(move *source.Move) ref.Ref {
	if p.leftOf(move) != nil {
		return move.Ref
	}
	name := move.Ref
	for _, finding := range p.all() {
		if isSameTag(finding.Ref, move.To) && name != move.To {
			name = finding.Ref
		}
	}
	return name
}
