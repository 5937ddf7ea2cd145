package helm

// This file takes what the renderings of features add to a scan, and leaves out what they repeat.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// objectKey and placeKey are the same for an object, or a place in one, in all the renderings of a release.
type (
	objectKey struct{ template, kind, name string }
	placeKey  struct {
		objectKey
		detail string
		image  ref.Ref
	}
)

func keyOf(file *source.File, object *source.Object) objectKey {
	if object == nil {
		return objectKey{template: file.Template}
	}
	return objectKey{file.Template, object.Kind, object.Name}
}

// adopted is what a release has added to the scan so far.
type adopted struct {
	objects map[objectKey]bool
	places  map[placeKey]*source.Finding
	// repeats gives, for a finding that was left out, the one at its place that was not. A rewrite moves both, since
	// they may come from different values.
	repeats map[*source.Finding]*source.Finding
}

func newAdopted() *adopted {
	return &adopted{
		objects: map[objectKey]bool{},
		places:  map[placeKey]*source.Finding{},
		repeats: map[*source.Finding]*source.Finding{},
	}
}

// add takes what a file holds. If it is a feature's, it drops from found what other renderings have had.
func (a *adopted) add(how *rendering, file *source.File, found *source.Found) {
	for _, finding := range found.Findings {
		a.addFinding(how, file, finding)
	}
	if how.plan != nil {
		a.dropRepeats(file, found)
	}
	for _, object := range found.Objects {
		a.objects[keyOf(file, object)] = true
	}
}

func (a *adopted) addFinding(how *rendering, file *source.File, finding *source.Finding) {
	key := placeKey{keyOf(file, finding.Object), finding.Origin.Detail, finding.Ref}
	if first := a.places[key]; first != nil && how.plan != nil {
		a.repeats[finding] = first
	} else {
		a.places[key] = finding
	}
}

// nameSwitches says in each finding of a feature what brings it out.
func (a *adopted) nameSwitches(how *rendering, file *source.File, findings []*source.Finding) {
	if how.plan == nil {
		return
	}
	for _, finding := range findings {
		finding.Optional = true
		switches := how.plan.SwitchesFor(file.Template, finding.Ref.String(), finding.Origin.Detail)
		finding.Origin.Detail = strings.TrimSpace(finding.Origin.Detail + " with " + switches)
	}
}

func (a *adopted) dropRepeats(file *source.File, found *source.Found) {
	found.Findings = slices.DeleteFunc(found.Findings, func(f *source.Finding) bool { return a.repeats[f] != nil })
	found.Objects = slices.DeleteFunc(found.Objects, func(o *source.Object) bool { return a.objects[keyOf(file, o)] })
	found.Pods = slices.DeleteFunc(found.Pods, func(pod *source.Pod) bool {
		return !slices.ContainsFunc(found.Findings, func(f *source.Finding) bool { return f.Pod == pod })
	})
}
