// Package operator lists the images that operators start by themselves, from the catalogue in package operators.
//
// It works when all else is found, since an operator, its settings and its resources may be in any of the inputs.
// Each copy of an operator is an install. Each image that an install starts for a resource is a use, whose name comes
// from the catalogue's default and from the slots that change it. A rewrite fills in one of those slots.
package operator

import (
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Finder applies a catalogue to what a scan has found.
type Finder struct {
	env       *source.Env
	catalogue operators.Catalogue
	users     fields.Rules
}

// New returns a finder for which the user's rules go before the catalogue.
func New(env *source.Env, catalogue operators.Catalogue, users fields.Rules) *Finder {
	return &Finder{env: env, catalogue: catalogue.Without(users.Has), users: users}
}

// Format takes no file, and makes one request.
func (f *Finder) Format() source.Format {
	run := func(out *source.Found) {
		all := newInputs(f.env, f.env.SoFar)
		f.survey(all, out)
		f.reportUnknown(all, out)
	}
	return source.Format{Requests: []source.Request{source.Task{Name: "operators", At: source.Implied, Run: run}}}
}

// Implied is source.Env.Implied. It returns the findings that are the owner's to move.
func (f *Finder) Implied(owner source.Owner, rendered *source.Found) []*source.Finding {
	isReplaced := func(object *source.Object) bool { return object != nil && object.File.Owner == owner }
	isOutdated := func(finding *source.Finding) bool { return finding.Spelling == "" || isReplaced(finding.Object) }
	found := &source.Found{
		Objects:  append(slices.DeleteFunc(slices.Clone(f.env.SoFar.Objects), isReplaced), rendered.Objects...),
		Findings: append(slices.DeleteFunc(slices.Clone(f.env.SoFar.Findings), isOutdated), rendered.Findings...),
		Charts:   f.env.SoFar.Charts,
	}
	out := &source.Found{}
	f.survey(newInputs(f.env, found), out)
	return slices.DeleteFunc(out.Findings, func(finding *source.Finding) bool { return finding.Owner != owner })
}

func (f *Finder) survey(all *inputs, out *source.Found) {
	for _, operator := range f.catalogue {
		s := &survey{
			Finder:   f,
			inputs:   all,
			operator: operator,
			out:      out,
			places:   map[slotKey]*place{},
			nowhere:  &nowhere{operator.Title},
			listed:   map[listing]bool{},
		}
		s.run()
	}
}

// survey works out the images of one operator.
type survey struct {
	*Finder
	inputs   *inputs
	operator *operators.Operator
	out      *source.Found

	places  map[slotKey]*place
	nowhere *nowhere
	listed  map[listing]bool
}

func (s *survey) run() {
	installs := s.installs()
	resources := s.resources()
	for _, resource := range resources {
		if s.users.NameImagesIn(resource.Node) {
			continue
		}
		s.reportMissingObjects(resource)
		for _, in := range s.installsFor(resource, installs) {
			s.reportUnfollowed(in, resource)
			s.list(in, resource, in.usesFor(resource))
		}
	}
	for _, in := range installs {
		s.reportUnfollowed(in, nil)
		s.list(in, nil, in.usesOfItsOwn())
		s.considerDefaults(in, resources)
	}
}

// resources returns the objects of the kinds for which the operator may start an image.
func (s *survey) resources() []*source.Object {
	var resources []*source.Object
	for _, kind := range s.operator.Kinds() {
		for _, object := range s.inputs.byKind[kind] {
			if s.operator.IsResource(object.APIVersion, object.Node) {
				resources = append(resources, object)
			}
		}
	}
	return resources
}

// considerDefaults deals with the images that the operator would start for other resources than these.
func (s *survey) considerDefaults(in *install, resources []*source.Object) {
	defaults := in.optionalUses(resources)
	hasResource := len(resources) > 0
	if s.env.Optional {
		// Where the tag comes from a resource, those among the inputs have had their say.
		if hasResource {
			defaults = slices.DeleteFunc(defaults, use.needsTag)
		}
		s.list(in, nil, defaults)
	}
	if !hasResource {
		s.reportNoResource(in, defaults)
	}
}
