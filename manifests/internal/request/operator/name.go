package operator

import (
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// name is the image of a use, as far as it is known.
type name struct {
	repository string
	version    string // with its ":" or "@"
	// whole is set if one slot holds all of it. start is the slot that gave the start of the repository, if any.
	whole *slot
	start *choice
	// inResource is set if the resource gave a part, which no setting of the operator then overrides.
	inResource bool
}

func newName(spelling string) name {
	end := source.RepositoryEnd(spelling)
	return name{repository: spelling[:end], version: spelling[end:]}
}

func (n name) String() string { return n.repository + n.version }

func (n name) isComplete() bool { return n.whole != nil || n.repository != "" && n.version != "" }

func (n name) parse() (ref.Ref, bool) {
	image, err := ref.Parse(n.String())
	return image, err == nil && n.isComplete()
}

// part says how much of a name a setting holds.
type part int

const (
	wholeImage part = iota
	repository
	registry // the host
	prefix   // all before the last slash
	tag
)

// choice is a slot, and the part of a name that it holds.
type choice struct {
	*slot
	part part
}

func (u use) settings(p part) []operators.Setting {
	return map[part][]operators.Setting{
		wholeImage: u.Set.Image,
		repository: u.Set.Repository,
		registry:   u.Set.Registry,
		prefix:     u.Set.Prefix,
		tag:        u.Set.Tag,
	}[p]
}

// slots returns those for a part that the inputs have an object for, the strongest first.
func (u use) slots(p part) []*slot {
	resource := u.resource
	if u.optional && p != registry && p != prefix {
		resource = nil
	}
	var slots []*slot
	for _, setting := range u.settings(p) {
		if found := u.in.slot(setting, resource); found != nil && !u.holdsOtherPart(found, p) {
			slots = append(slots, found)
		}
	}
	return slots
}

// holdsOtherPart is for a setting that takes either a tag or a whole image.
func (u use) holdsOtherPart(s *slot, p part) bool {
	takesBoth := slices.Contains(u.Set.Image, s.setting) && slices.Contains(u.Set.Tag, s.setting)
	return takesBoth && strings.ContainsAny(s.value, ":/@") != (p == wholeImage)
}

// given returns the slot that gives a part, or nil. Only the resource changes a whole image that is set elsewhere.
func (u use) given(p part, whole *slot) *slot {
	for _, s := range u.slots(p) {
		if s.value != "" && (whole == nil || s.setting.InResource()) {
			return s
		}
	}
	return nil
}

// name puts the default and the settings together, as the operator would.
func (u use) name() name {
	n := newName(u.defaultName())
	whole := u.given(wholeImage, nil)
	if whole != nil {
		n = newName(whole.value)
		n.whole = whole
		if whole.setting.InResource() {
			return n
		}
	}
	if s := u.given(repository, whole); s != nil {
		n.change(choice{s, repository})
	} else if s := u.given(prefix, nil); s != nil && whole == nil {
		n.change(choice{s, prefix})
	} else if s := u.given(registry, nil); s != nil && whole == nil {
		n.change(choice{s, registry})
	}
	if s := u.given(tag, whole); s != nil {
		n.change(choice{s, tag})
	}
	return n
}

func (n *name) change(c choice) {
	n.whole = nil
	n.inResource = n.inResource || c.setting.InResource()
	switch {
	case c.part == tag && strings.HasPrefix(c.value, "sha256:"):
		n.version = "@" + c.value
	case c.part == tag:
		n.version = ":" + c.value
	case c.part == repository && source.HasVersion(c.value):
		n.repository = source.Repository(c.value)
		n.version = c.value[len(n.repository):]
	case c.part == repository:
		n.repository = c.value
	case n.repository != "":
		n.repository = strings.TrimSuffix(c.value, "/") + c.part.restOf(n.repository)
	}
	if c.part != tag {
		n.start = &c
	}
}

// restOf returns the end of a repository that the part leaves as it is.
func (p part) restOf(repository string) string {
	repository = source.Repository(repository)
	switch p {
	case prefix:
		return "/" + path.Base(repository)
	case registry:
		image, _ := ref.Parse(repository) // it is a default, which a test has parsed
		return "/" + image.Path
	default:
		return ""
	}
}
