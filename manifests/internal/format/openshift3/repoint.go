package openshift3

// This file points an inventory at the site's registry.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// setting is the new value of a variable.
type setting struct {
	name string
	// definition is nil for a variable that is to be added.
	definition *ansible.Variable
	value      string
}

// Repoint implements source.Place. It moves oreg_url, and then sets each variable whose image that leaves
// in the wrong place.
func (c *cluster) Repoint(moves []*source.Move, edits *source.Edits) error {
	if dropped := dropNewDigests(moves); dropped {
		c.warnNotPinned(edits)
	}
	if allStay(moves) {
		return nil
	}
	settings, err := c.plan(moves)
	if err != nil {
		return err
	}
	return c.apply(patternFirst(settings), edits)
}

// dropNewDigests gives up the digests that the moves would add, and reports whether there were any.
func dropNewDigests(moves []*source.Move) bool {
	dropped := false
	for _, move := range moves {
		if move.Ref.Digest == "" && move.To.Digest != "" {
			move.To.Digest = ""
			dropped = true
		}
	}
	return dropped
}

func allStay(moves []*source.Move) bool {
	for _, move := range moves {
		if !move.Stays() {
			return false
		}
	}
	return true
}

// plan returns the settings that the moves need, each once.
func (c *cluster) plan(moves []*source.Move) ([]setting, error) {
	var planned []setting
	var impossible []error
	for _, move := range moves {
		needed, err := c.uses[move.Finding].settingsFor(move)
		if err != nil {
			impossible = append(impossible, err)
			continue
		}
		for _, s := range needed {
			i := slices.IndexFunc(planned, s.isOfSameVariable)
			if i < 0 {
				planned = append(planned, s)
			} else if planned[i].value != s.value {
				return nil, c.conflict(planned[i], s)
			}
		}
	}
	if len(impossible) > 0 {
		return nil, impossible[0] // they all have one cause, and one of them says it
	}
	return planned, nil
}

func (s setting) isOfSameVariable(other setting) bool {
	return s.name == other.name && s.definition == other.definition
}

func (c *cluster) conflict(a, b setting) error {
	return hint.Errorf("%s: %s would have to be both %s and %s", c.at(a.definition), a.name, a.value, b.value).
		WithFix("set it for each of the hosts or groups that differ")
}

// patternFirst puts oreg_url before the variables that are added with it.
func patternFirst(settings []setting) []setting {
	var patterns, others []setting
	for _, s := range settings {
		if s.name == patternVariable {
			patterns = append(patterns, s)
		} else {
			others = append(others, s)
		}
	}
	return append(patterns, others...)
}

func (c *cluster) apply(settings []setting, edits *source.Edits) error {
	home := c.inventory.Home(clusterGroup, patternVariable, typeVariable)
	for _, s := range settings {
		switch {
		case s.definition != nil:
			s.definition.Set(edits, s.value)
		case home != nil:
			home.Add(edits, s.name, s.value)
		default:
			return hint.Errorf("%s has no variables to which %s could be added", c.file.Label(), s.name).
				WithFix("set %s there", typeVariable)
		}
		if s.demandsLogin() && c.master.Variable("oreg_auth_password") == nil {
			c.warnLoginNeeded(edits)
		}
	}
	return nil
}

// redHatRegistry needs a login. The playbooks insist on one if this name is anywhere in oreg_url.
const redHatRegistry = "registry.redhat.io"

func (s setting) demandsLogin() bool {
	return s.name == patternVariable && strings.Contains(s.value, redHatRegistry)
}

// settingsFor returns what must be set for the use's image to make a move.
func (u *use) settingsFor(move *source.Move) ([]setting, error) {
	if u.isUnknownVariable() {
		return u.overrideSettings(move), nil
	}
	after, settings := u.movedPattern()
	if u.override != nil {
		return append(settings, u.overrideSettings(move)...), nil
	}
	if u.followsPatternTo(move, after) {
		return settings, nil
	}
	if len(u.component.Variables) == 0 {
		return nil, hint.Errorf("%s: the cluster cannot be told to pull %s as %s, since it makes that name from %s",
			move.Origin, move.Ref, move.To, patternVariable,
		).WithFix("use --map only on whole prefixes")
	}
	added := setting{name: u.component.variableToAdd(), value: u.targetAsValue(move)}
	return append(settings, added), nil
}

// movedPattern returns the view once oreg_url names the site's registry, and the setting for that if one is needed.
func (u *use) movedPattern() (view, []setting) {
	old := u.view.effectivePattern()
	moved := u.view.patternInSite(old)
	if moved == old {
		return u.view, nil
	}
	s := setting{
		name:       patternVariable,
		definition: u.patternDefinition,
		value:      u.view.keepTagVariable(moved, u.patternDefinition),
	}
	return u.view.withPattern(moved), []setting{s}
}

// followsPatternTo reports whether the new oreg_url can be trusted to give the image its target by itself.
func (u *use) followsPatternTo(move *source.Move, after view) bool {
	// The names that follow oreg_url by rules of their own are written out even where they would come out
	// right, since those rules and their tags differ between checkouts of the playbooks.
	if u.component.hasOwnRules() && !move.Stays() {
		return false
	}
	image, ok := after.defaultImage(u.component)
	return ok && image == move.To
}

// targetAsValue returns a move's target as the component's variable takes it.
func (u *use) targetAsValue(move *source.Move) string {
	if u.component.Untagged {
		return move.To.Repository()
	}
	return move.To.String()
}

// overrideSettings returns the new value of the variable that names the image, if it needs one.
// The marks ${component} and ${version} stay where the old value has them.
func (u *use) overrideSettings(move *source.Move) []setting {
	if move.Stays() {
		return nil
	}
	old, _ := u.view.render(u.override) // it has been rendered before
	oldVersion := versionOf(old)
	oldRepository := strings.TrimSuffix(old, oldVersion)

	repository := move.To.Repository()
	prefix, endsInName := strings.CutSuffix(repository, u.component.Name)
	if endsInName && strings.HasSuffix(oldRepository, componentMark) {
		repository = prefix + componentMark
	}
	version := versionOf(u.targetAsValue(move))
	keepsVersion := move.To.Tag == move.Ref.Tag && move.To.Digest == move.Ref.Digest
	if keepsVersion && !u.component.Untagged {
		version = oldVersion
	}
	value := u.view.keepTagVariable(repository+version, u.override)
	return []setting{{name: u.override.Name, definition: u.override, value: value}}
}

var tagFromVariable = regexp.MustCompile(`:v?\{\{[\w ]+\}\}$`)

// keepTagVariable gives value the tag as the old definition writes it, if that is a variable, so that the image
// still follows that variable at the next upgrade.
func (v view) keepTagVariable(value string, old *ansible.Variable) string {
	if old == nil {
		return value
	}
	written := tagFromVariable.FindString(old.Value.Value)
	if written == "" {
		return value
	}
	tag, err := v.expand(written)
	if err != nil || !strings.HasSuffix(value, tag) {
		return value
	}
	return strings.TrimSuffix(value, tag) + written
}
