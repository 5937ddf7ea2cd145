package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// patch is an item of a kustomization's "patches".
type patch struct {
	Target patchTarget `yaml:"target"`
	Patch  string      `yaml:"patch"`
}

type patchTarget struct {
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name"` // a regular expression
	Namespace string `yaml:"namespace,omitempty"`
}

// operation is a step of a JSON patch.
type operation struct {
	Op    string `yaml:"op"`
	Path  string `yaml:"path"`
	Value any    `yaml:"value"`
}

// patchWhatIsLeft builds again, and adds a patch for each object that is not yet as it is to be.
func (m *mover) patchWhatIsLeft() error {
	changed := m.changed
	m.changed = nil
	list := m.installer
	if !list.editable() && m.built.root != nil {
		list = m.ownFields(m.built.root)
	}
	built, err := m.rebuild()
	if err != nil || !list.editable() || len(built.objects) != len(m.built.objects) {
		return err // the scan of the result reports what has not moved
	}
	for _, object := range changed {
		current := built.objects[object.index]
		written := yamldoc.First(current.written)
		var operations []operation
		for _, difference := range object.missingIn(yamldoc.First(current.file.Text)) {
			old := written.At(difference.Path)
			operations = append(operations, operationsFor(difference.Path, old, m.newValue(difference, old))...)
		}
		if len(operations) == 0 {
			continue
		}
		p, err := newPatch(targetFor(written, built.fields), operations)
		if err != nil {
			return err
		}
		list.addPatch(p, m.edits)
	}
	return nil
}

// missingIn returns what is still to be changed in the object as it now builds. The rest of it is as other edits want.
func (c changedObject) missingIn(current *yamldoc.Node) []yamldoc.Difference {
	return slices.DeleteFunc(yamldoc.Differences(current, c.wanted), func(missing yamldoc.Difference) bool {
		return !slices.ContainsFunc(c.differences, func(own yamldoc.Difference) bool {
			return own.Path.Overlaps(missing.Path)
		})
	})
}

// operationsFor tests a value before it replaces it, so that the build fails if the base moves on.
func operationsFor(path yamldoc.Path, old *yamldoc.Node, value any) []operation {
	if !old.Is(yamldoc.Scalar) || old.Empty() {
		return []operation{{Op: "add", Path: path.Pointer(), Value: value}}
	}
	return []operation{
		{Op: "test", Path: path.Pointer(), Value: old.Any()},
		{Op: "replace", Path: path.Pointer(), Value: value},
	}
}

func newPatch(target patchTarget, operations []operation) (patch, error) {
	body, err := yaml.Marshal(operations)
	return patch{Target: target, Patch: string(body)}, err
}

// hashSuffix is what a generator appends to a name, after the patches have run.
var hashSuffix = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// targetFor names an object as patches see it, which is before their kustomization changes names and namespaces.
func targetFor(object *yamldoc.Node, kustomization map[string]any) patchTarget {
	name := hashSuffix.ReplaceAllString(object.Text("metadata", "name"), "")
	name = strings.TrimPrefix(name, textOf(kustomization, "namePrefix"))
	name = strings.TrimSuffix(name, textOf(kustomization, "nameSuffix"))
	target := patchTarget{Kind: object.Text("kind"), Name: regexp.QuoteMeta(name)}
	if textOf(kustomization, "namespace") == "" {
		target.Namespace = regexp.QuoteMeta(object.Text("metadata", "namespace"))
	}
	return target
}
