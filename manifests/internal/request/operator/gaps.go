package operator

// This file says what is not known of an operator that the catalogue has.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// reportUnlisted is for the images whose names lack a part. object is the resource, or else the workload.
func (s *survey) reportUnlisted(in *install, object *source.Object, uses []use) {
	var untagged, ofRelease []use
	for _, u := range uses {
		if u.needsTag() {
			untagged = append(untagged, u)
		} else {
			ofRelease = append(ofRelease, u)
		}
	}
	if len(untagged) > 0 {
		gap := s.out.Gapf(record.GapOperatorImages, originOf(object, "", ""),
			"%s pulls %s with a tag that no file gives", s.operator.Title, namesOf(untagged))
		s.closeWith(gap.WithFix("%s", howToName(untagged)), untagged)
	}
	if len(ofRelease) > 0 {
		s.closeWith(s.gapOfRelease(in, object, ofRelease), ofRelease)
	}
}

func (s *survey) gapOfRelease(in *install, object *source.Object, uses []use) *source.Gap {
	at := originOf(object, "", "")
	switch {
	case in.workload == nil && in.release == "":
		return s.out.Gapf(record.GapOperatorImages, at,
			"%s chooses the version of %s, and is not among the inputs", s.operator.Title, namesOf(uses)).
			WithFix("add the operator's manifests or chart as an input; or %s", howToName(uses))
	case in.release == "":
		return s.out.Gapf(record.GapUnknownVersion, at,
			"%s chooses the version of %s, and %s does not tell its release",
			s.operator.Title, namesOf(uses), in.image).
			WithFix("run the operator by the tag of a release; or %s", howToName(uses))
	case in.table.Has(in.release):
		return s.out.Gapf(record.GapUnknownVersion, at,
			"%s %s has no built-in version that matches %q", s.operator.Title, in.release, uses[0].productRange()).
			WithFix("change %s; or %s", s.operator.Product.Range, howToName(uses))
	default:
		return s.out.Gapf(record.GapUnknownVersion, at,
			"airgap does not know which version of %s is built into %s %s",
			namesOf(uses), s.operator.Title, in.release).
			WithFix("use a release from %s to %s, or a later airgap; or %s",
				in.table.Releases[0], in.table.Newest(), howToName(uses))
	}
}

// reportNoResource is for an operator that will get its resources later, and then pull images.
func (s *survey) reportNoResource(in *install, defaults []use) {
	defaults = slices.DeleteFunc(slices.Clone(defaults), func(u use) bool {
		n := u.name()
		return len(u.Kinds) == 0 || n.whole != nil || u.isNamedInConfig(n)
	})
	hasOwnTag := func(u use) bool { return !u.needsTag() }
	fix := "add --optional to list all of its defaults, or add the resources as inputs"
	if s.env.Optional || !slices.ContainsFunc(defaults, hasOwnTag) {
		defaults = slices.DeleteFunc(defaults, hasOwnTag)
		fix = "add the resources as inputs, since they give the tags"
	}
	if len(defaults) == 0 {
		return
	}
	gap := s.out.Gapf(record.GapOperatorImages, originOf(in.workload, "", ""),
		"%s pulls %s for its resources, and the inputs have none", s.operator.Title, namesOf(defaults))
	gap.WithFix("%s", fix)
	s.closeWith(gap, defaults)
	// --optional would not help with these.
	isListable := func(u use) bool { return u.needsTag() || u.name().isComplete() }
	s.reportUnlisted(in, in.workload, slices.DeleteFunc(defaults, isListable))
}

// closeWith lets the images close a gap: by their whole names where those are known, or else by their last parts.
// The latter is not done where objects name such images for ends of their own, which would close the gap by chance.
func (s *survey) closeWith(gap *source.Gap, uses []use) {
	var images []string
	byChance := true
	for _, u := range uses {
		if image, ok := u.name().parse(); ok {
			images = append(images, s.env.Source(image).String())
			byChance = false
			continue
		}
		images = append(images, "*/"+u.lastPart())
		byChance = byChance && s.inputs.lastParts[u.lastPart()]
	}
	if !byChance {
		slices.Sort(images)
		gap.Unless(slices.Compact(images)...)
	}
}

// reportUnfollowed looks at the settings of a resource or, if that is nil, at all the others.
func (s *survey) reportUnfollowed(in *install, resource *source.Object) {
	for _, condition := range s.operator.Unfollowed {
		setting, values := condition.Condition()
		found := in.slot(setting, resource)
		if found == nil || found.value == "false" || !glob.New(values).Match(found.value) {
			continue
		}
		s.out.Gapf(record.GapOperatorImages, originOf(found.object, "", ""),
			"%s of this %s changes the images of %s, and airgap lists only the usual ones",
			setting.Name(), found.object.Kind, s.operator.Title).
			WithFix("add the images that it leads to with --image, and accept this gap")
	}
}

// reportMissingObjects is for a resource that takes its image from an object which is not among the inputs.
func (s *survey) reportMissingObjects(resource *source.Object) {
	for _, path := range s.operator.Refers {
		for _, reference := range fields.Follow(resource.Node, path) {
			kind, name := reference.Text("kind"), reference.Text("name")
			if name == "" || s.inputs.object(kind, name, resource) != nil {
				continue
			}
			s.out.Gapf(record.GapOperatorImages, originOf(resource, "", ""),
				"this %s takes its image from the %s %s, which is not among the inputs", resource.Kind, kind, name).
				WithFix("add that object as an input; or add the image with --image, and accept this gap")
		}
	}
}

func (s *survey) reportMovingTag(in *install) {
	s.out.Gapf(record.GapUnknownVersion, originOf(in.workload, "", ""),
		"the tag of %s moves from release to release, and the images of %s are listed", in.image, in.release).
		WithFix("run the operator by the tag of a release")
}

func (s *survey) reportUnseen(variable *slot) {
	s.out.Gapf(record.GapOperatorImages, originOf(variable.object, "", ""),
		"%s takes an image from %s, whose value is not among the inputs", s.operator.Title, variable.setting.Name()).
		WithFix("add its ConfigMap as an input; or add the image with --image, and accept this gap")
}

// namesOf returns the first few names, for a message.
func namesOf(uses []use) string {
	const shown = 4
	var names []string
	for _, u := range uses {
		if !slices.Contains(names, u.lastPart()) {
			names = append(names, u.lastPart())
		}
	}
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// howToName returns a fix that has the setting for a single image.
func howToName(uses []use) string {
	if len(uses) > 1 {
		return "name the images in its settings, or add them with --image"
	}
	settings := slices.Concat(uses[0].Set.Tag, uses[0].Set.Image)
	if len(settings) == 0 {
		return "add the image with --image"
	}
	return "set " + settings[0].Name() + ", or add the image with --image"
}
