package operator

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Halves returns the function for fields.Finder that keeps the search from the parts of names. Alone, a repository
// would be taken for an image with the tag "latest".
func (f *Finder) Halves() func(*source.Object) []*yamldoc.Node {
	catalogue := slices.Clone(f.catalogue)
	byKind := map[string][]*operators.Operator{}
	for _, operator := range catalogue {
		for _, kind := range operator.Kinds() {
			byKind[kind] = append(byKind[kind], operator)
		}
	}
	catalogue = slices.DeleteFunc(catalogue, func(o *operators.Operator) bool { return len(halvesOnContainer(o)) == 0 })
	return func(object *source.Object) []*yamldoc.Node {
		if podPaths[object.Kind] != "" {
			return halvesInWorkload(catalogue, object)
		}
		var halves []*yamldoc.Node
		for _, operator := range byKind[object.Kind] {
			if operator.IsResource(object.APIVersion, object.Node) && !f.users.NameImagesIn(object.Node) {
				halves = append(halves, halvesInResource(operator, object)...)
			}
		}
		return halves
	}
}

func halvesInResource(operator *operators.Operator, resource *source.Object) []*yamldoc.Node {
	var halves []*yamldoc.Node
	for _, image := range operator.Images {
		if !image.IsStartedBy(resource.Node) {
			continue
		}
		for _, setting := range image.Set.Parts() {
			if kind, path := setting.Field(); setting.InResource() || kind == resource.Kind {
				halves = append(halves, fields.Follow(resource.Node, path)...)
			}
		}
	}
	return halves
}

func halvesOnContainer(operator *operators.Operator) []operators.Setting {
	var settings []operators.Setting
	for _, image := range operator.Images {
		settings = append(settings, image.Set.Parts()...)
	}
	return slices.DeleteFunc(settings, func(setting operators.Setting) bool { return !setting.OnContainer() })
}

func halvesInWorkload(catalogue operators.Catalogue, workload *source.Object) []*yamldoc.Node {
	var halves []*yamldoc.Node
	for _, container := range containersOf(workload.Node) {
		image, _ := ref.Parse(container.Text("image")) // what is no name is no operator's
		for _, operator := range catalogue {
			if !operator.IsOwnImage(image.Repository()) {
				continue
			}
			in := &install{operator: operator, inputs: &inputs{}, workload: workload, container: container}
			for _, setting := range halvesOnContainer(operator) {
				halves = append(halves, in.slot(setting, nil).node)
			}
		}
	}
	return halves
}
