package openshift3

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// setting is the new value of a variable. It has no definition if it is to be added.
type setting struct {
	name       string
	definition *ansible.Variable
	value      string
}

// Repoint implements source.Place. It moves oreg_url, and then sets each variable whose image that leaves
// in the wrong place.
func (c *cluster) Repoint(moves []*source.Move, edits *source.Edits) error {
	if c.unpin(moves) {
		edits.Notef(source.Warning, "%s is not pinned, since most of its images share one pattern", c.file.Label())
	}
	if !slices.ContainsFunc(moves, func(m *source.Move) bool { return !m.Stays() }) {
		return nil
	}
	var settings []setting
	var errs []error
	for _, m := range moves {
		more, err := c.settings(c.uses[m.Finding], m)
		errs = append(errs, err)
		for _, s := range more {
			i := slices.IndexFunc(settings, func(o setting) bool { return o.name == s.name && o.definition == s.definition })
			if i < 0 {
				settings = append(settings, s)
			} else if settings[i].value != s.value {
				return fmt.Errorf("%s: %s would have to be both %s and %s\n  hint: set it for each of the hosts or groups that differ", c.at(s.definition), s.name, settings[i].value, s.value)
			}
		}
	}
	// They would all have one cause, and one of them says it.
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(rank(a), rank(b)) })
	home := c.inventory.Home(clusterGroup, patternVariable, typeVariable)
	for _, s := range settings {
		switch {
		case s.definition != nil:
			s.definition.Set(edits, s.value)
		case home == nil:
			return errors.New(c.file.Label() + " has no variables to which " + s.name + " could be added\n  hint: set " + typeVariable + " there")
		default:
			home.Add(edits, s.name, s.value)
		}
		if s.name == patternVariable && strings.Contains(s.value, "registry.redhat.io") && c.master.Variable("oreg_auth_password") == nil {
			edits.Notef(source.Warning, "%s: the playbooks stop unless oreg_auth_password is set, since the path in %s has registry.redhat.io in it\n  hint: set oreg_auth_user and oreg_auth_password, or use --layout path", c.file.Label(), patternVariable)
		}
	}
	return nil
}

// rank puts oreg_url before the variables that are added with it.
func rank(s setting) int {
	if s.name == patternVariable {
		return 0
	}
	return 1
}

// unpin gives up the digests that the moves would add, and reports whether there were any.
func (c *cluster) unpin(moves []*source.Move) (pinned bool) {
	for _, m := range moves {
		if m.Ref.Digest == "" && m.To.Digest != "" {
			m.To.Digest, pinned = "", true
		}
	}
	return pinned
}

// settings returns what must be set for one move.
func (c *cluster) settings(u *use, m *source.Move) ([]setting, error) {
	var settings []setting
	after := u.view
	if m.Likely {
		return u.override(m), nil
	}
	if old := cmp.Or(u.view.pattern, c.defaults[patternVariable].Value); c.moved(old) != old {
		after = u.view.with(c.moved(old))
		settings = append(settings, setting{patternVariable, u.patternVariable, keepTag(after.pattern, u.patternVariable, u.view)})
	}
	if u.variable != nil {
		return append(settings, u.override(m)...), nil
	}
	// The names that follow oreg_url by rules of their own are written out even where they would come out
	// right, since those rules and their tags differ between checkouts of the playbooks.
	odd := u.Follows != "" || u.Replace != nil
	if image, err := after.image(u.component, nil); err == nil && image == m.To && (!odd || m.Stays()) {
		return settings, nil
	}
	if len(u.Variables) == 0 {
		return nil, fmt.Errorf("%s: the cluster cannot be told to pull %s as %s, since it makes that name from %s\n  hint: use --map only on whole prefixes", m.Origin, m.Ref, m.To, patternVariable)
	}
	return append(settings, setting{name: u.Variables[len(u.Variables)-1], value: u.written(m)}), nil
}

// written returns a move's target as the component's variable takes it.
func (u *use) written(m *source.Move) string {
	if u.Untagged {
		return m.To.Repository()
	}
	return m.To.String()
}

// override returns the new value of the variable that names a use's image, if it needs one.
func (u *use) override(m *source.Move) []setting {
	if m.Stays() {
		return nil
	}
	old, _ := u.view.render(u.variable) // it has been rendered before
	value := u.written(m)
	if m.To.Tag == m.Ref.Tag && m.To.Digest == m.Ref.Digest && !u.Untagged {
		value = m.To.Repository() + old[source.RepositoryEnd(old):]
	}
	if before, ok := strings.CutSuffix(m.To.Repository(), u.Name); ok && strings.HasSuffix(old[:source.RepositoryEnd(old)], componentMark) {
		value = before + componentMark + value[len(m.To.Repository()):]
	}
	return []setting{{u.variable.Name, u.variable, keepTag(value, u.variable, u.view)}}
}

var jinjaTag = regexp.MustCompile(`:v?\{\{[\w ]+\}\}$`)

// keepTag gives value the tag as the old definition writes it, if that is a variable, so that the image
// still follows that variable at the next upgrade.
func keepTag(value string, old *ansible.Variable, v view) string {
	if old == nil {
		return value
	}
	written := jinjaTag.FindString(old.Value.Value)
	if tag, err := v.expand(written); err == nil && written != "" && strings.HasSuffix(value, tag) {
		return strings.TrimSuffix(value, tag) + written
	}
	return value
}
