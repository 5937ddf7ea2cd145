package operator

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const useMirrorRules = "point the nodes at the mirror with 'airgap config', and accept this gap"

// place is the slot that a rewrite fills in.
type place struct {
	choice
	// ending is what the operator wants after a registry.
	ending string
	// rests holds the end of each image's repository, which the operator adds to the slot's value.
	rests map[ref.Ref]string
}

// place gives a finding the slot that moves it. Findings that share a slot move together.
func (s *survey) place(finding *source.Finding, u use, n name) {
	chosen, ok := u.chooseSlot(n)
	if !ok {
		finding.Place = s.nowhere
		return
	}
	shared := s.places[chosen.key()]
	if shared == nil {
		shared = &place{choice: chosen, rests: map[ref.Ref]string{}}
		if chosen.part == registry {
			shared.ending = s.operator.RegistryEnding
		}
		s.places[chosen.key()] = shared
	}
	shared.rests[finding.Ref] = chosen.part.restOf(u.defaultName())
	finding.Place = shared
	finding.Object = chosen.object
	finding.Owner = chosen.object.File.Owner
}

// chooseSlot takes the slot that has the start of the name already, or else the first that can be filled in.
func (u use) chooseSlot(n name) (choice, bool) {
	var choices []choice
	if n.start != nil && (n.start.setting.InResource() || !n.inResource) {
		choices = append(choices, *n.start)
	}
	for _, p := range []part{wholeImage, repository, registry, prefix} {
		for _, s := range u.slots(p) {
			isOverridden := n.inResource && !s.setting.InResource()
			isIgnored := s.setting.OnContainer() && !u.in.knows(s.setting)
			if !isOverridden && !isIgnored {
				choices = append(choices, choice{s, p})
			}
		}
	}
	choices = slices.DeleteFunc(choices, func(c choice) bool { return !c.canBeSet() })
	// An edit is sure to work, whereas a chart may have no value for the slot.
	for _, isReachable := range []func(choice) bool{choice.isEditable, choice.isInChart} {
		if i := slices.IndexFunc(choices, isReachable); i >= 0 {
			return choices[i], true
		}
	}
	return choice{}, false
}

func (c choice) isEditable() bool { return c.object.File.Editable() }

func (c choice) isInChart() bool { return c.object.File.Template != "" }

// Change implements source.Setting.
func (p *place) Change(move *source.Move) source.Change {
	value, _ := p.valueFor(move) // the chart checks what comes of it
	change := source.Change{Value: value}
	if name, isVariable := p.setting.Variable(); isVariable {
		change.Variable = name
	} else if p.setting.IsFlag() {
		change.Flag = string(p.setting)
	} else {
		_, path := p.setting.Field()
		change.Field = fields.SplitPath(path)
	}
	return change
}

// Repoint implements source.Place.
func (p *place) Repoint(moves []*source.Move, edits *source.Edits) error {
	written := ""
	for _, move := range moves {
		if move.Stays() {
			continue
		}
		if p.part != wholeImage {
			move.Unpinned(edits)
		}
		value, ok := p.valueFor(move)
		if !ok || written != "" && value != written {
			p.giveUp(moves, edits)
			return nil
		}
		written = value
	}
	if written != "" && written != p.value {
		p.set(edits.YAML(p.object.File), written)
	}
	return nil
}

// valueFor reports false if the operator cannot make the move's name out of any value.
func (p *place) valueFor(move *source.Move) (string, bool) {
	switch p.part {
	case wholeImage:
		return move.To.String(), true
	case repository:
		return move.To.Repository() + p.value[source.RepositoryEnd(p.value):], true
	default:
		start, ok := strings.CutSuffix(move.To.Repository(), p.rests[move.Ref])
		return start + p.ending, ok
	}
}

func (p *place) giveUp(moves []*source.Move, edits *source.Edits) {
	for _, move := range moves {
		if !move.Stays() {
			edits.Gapf(record.GapNotRepointed, move.Origin,
				"no one value of %s gives %s and the others their new names", p.setting.Name(), move.Ref).
				WithFix("use --layout host or path, and no --map for these images; or %s", useMirrorRules)
			move.To = move.Ref
		}
	}
}

// nowhere is the place of an image that no slot moves.
type nowhere struct{ operator string }

// Repoint implements source.Place.
func (n *nowhere) Repoint(moves []*source.Move, edits *source.Edits) error {
	for _, move := range moves {
		if move.To.Repository() != move.Ref.Repository() {
			edits.Gapf(record.GapNotRepointed, move.Origin, "%s pulls %s, and the inputs have no setting that moves it",
				n.operator, move.Ref).
				WithFix(useMirrorRules)
		}
		move.To = move.Ref
	}
	return nil
}
