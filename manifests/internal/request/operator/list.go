package operator

import (
	"cmp"
	"path"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// listing is what makes a finding differ from the others.
type listing struct {
	image  ref.Ref
	object *source.Object
	place  source.Place
}

// list adds the findings of some uses, and a gap for those whose names are not known. resource may be nil.
func (s *survey) list(in *install, resource *source.Object, uses []use) {
	var unknown []use
	for _, u := range uses {
		n := u.name()
		switch {
		case u.isNamedInConfig(n):
		case n.whole != nil:
			s.listNamed(u, n.whole)
		case n.isComplete():
			s.add(u, n)
		case !u.optional || !u.needsTag():
			unknown = append(unknown, u)
		}
	}
	s.reportUnlisted(in, cmp.Or(resource, in.workload), unknown)
}

// listNamed is for an image that one value spells. The search of the object has nearly always found it.
func (s *survey) listNamed(u use, whole *slot) {
	if whole.value == unseen {
		s.reportUnseen(whole)
		return
	}
	image, err := ref.Parse(whole.value)
	isSearched := !slices.Contains(u.Set.Parts(), whole.setting)
	isImage := func(finding *source.Finding) bool { return finding.Ref.Repository() == image.Repository() }
	// The search has reported what is no name, and has added any tag that stands beside the value.
	if isSearched && (err != nil || slices.ContainsFunc(s.inputs.named[whole.object], isImage)) {
		return
	}
	n := newName(whole.value)
	n.start = &choice{whole, wholeImage}
	s.add(u, n)
}

func (s *survey) add(u use, n name) {
	object := u.resource
	if u.optional || object == nil {
		object = u.in.workload
	}
	origin := originOf(object, s.operator.Name, u.detail())
	image, err := ref.Parse(n.String())
	if err != nil {
		s.out.Gapf(record.GapPlaceholder, origin, "the image %q is no valid name, so it is not listed", n).
			WithFix("scan the file with its values filled in; or add the image with --image, and accept this gap")
		return
	}
	finding := &source.Finding{Ref: image, Origin: origin, Object: object}
	s.place(finding, u, n)
	key := listing{image, finding.Object, finding.Place}
	if !s.listed[key] {
		s.listed[key] = true
		s.out.Add(finding)
	}
}

func (u use) detail() string {
	if u.optional {
		return "optional " + u.Name
	}
	return "implied " + u.Name
}

// isNamedInConfig reports whether the operator's configuration names the image in a way that no setting describes.
func (u use) isNamedInConfig(n name) bool {
	if !u.InConfig || n.whole != nil || n.inResource {
		return false
	}
	isImage := func(finding *source.Finding) bool {
		name := path.Base(finding.Ref.Path)
		return finding.Pod == nil && (name == u.lastPart() || name == u.Variant)
	}
	return u.in.workload != nil && slices.ContainsFunc(u.in.inputs.namedAround(u.in.workload), isImage)
}
