package kustomize

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

type patch struct {
	Target struct {
		Kind      string `yaml:"kind"`
		Name      string `yaml:"name"`
		Namespace string `yaml:"namespace,omitempty"`
	} `yaml:"target"`
	Patch string `yaml:"patch"`
}

type operation struct {
	Op    string `yaml:"op"`
	Path  string `yaml:"path"`
	Value any    `yaml:"value"`
}

// hashSuffix is what a generator appends to a name, after the patches have run.
var hashSuffix = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// addPatches rewrites the build's output as any other file, and adds the differences as JSON patches.
func (m *mover) addPatches(left []*source.Move) error {
	var moves []*source.Move
	for _, move := range left {
		inOutput := *move.Finding
		inOutput.Place = m.built.places[slices.Index(m.built.found.Findings, move.Finding)]
		moves = append(moves, &source.Move{Finding: &inOutput, To: move.To})
	}
	var edits source.Edits
	if err := errors.Join(source.Repoint(moves, &edits)...); err != nil {
		return err
	}
	for i, move := range moves {
		left[i].To = move.To
	}
	m.edits.Merge(&edits.Found)
	texts, err := edits.Texts()
	if err != nil {
		return err
	}
	before, _ := yamldoc.Parse(m.built.output.Text) // both have been parsed already
	after, _ := yamldoc.Parse(texts[m.built.output])
	for i, object := range after {
		operations := differences(before[i], object, "")
		if len(operations) == 0 {
			continue
		}
		body, err := yaml.Marshal(operations)
		if err != nil {
			return err
		}
		p := patch{Patch: string(body)}
		// Patches run before this kustomization changes names and namespaces.
		name := hashSuffix.ReplaceAllString(object.Text("metadata", "name"), "")
		p.Target.Kind = object.Text("kind")
		p.Target.Name = regexp.QuoteMeta(strings.TrimSuffix(strings.TrimPrefix(name, m.node.Text("namePrefix")), m.node.Text("nameSuffix")))
		if m.node.Text("namespace") == "" {
			p.Target.Namespace = object.Text("metadata", "namespace")
		}
		m.edits.YAML(m.file).Append(m.node, p, "patches")
	}
	return nil
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// differences tests each value before it replaces it, so that the build fails if the base moves on.
func differences(before, after *yamldoc.Node, path string) []operation {
	if before == nil || before.Kind != after.Kind {
		var value any
		_ = after.Decode(&value) // any takes every value
		return []operation{{"add", path, value}}
	}
	if before.Value != after.Value {
		return []operation{{"test", path, before.Value}, {"replace", path, after.Value}}
	}
	var operations []operation
	for key, value := range after.Entries() {
		operations = append(operations, differences(before.Get(key.Value), value, path+"/"+pointerEscapes.Replace(key.Value))...)
	}
	for i, item := range after.Items() {
		operations = append(operations, differences(before.Items()[i], item, path+"/"+strconv.Itoa(i))...)
	}
	return operations
}
