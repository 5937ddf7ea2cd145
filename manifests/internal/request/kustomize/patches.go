package kustomize

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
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

// addPatches rewrites the build's output as any other file, and adds the differences as JSON patches.
func (m *mover) addPatches(ctx context.Context) error {
	rewritten, err := m.rewriteOutput(ctx)
	if err != nil {
		return err
	}
	before, _ := yamldoc.Parse(m.built.output.Text) // both have been parsed already
	after, _ := yamldoc.Parse(rewritten)
	for i, object := range after {
		operations := differences(before[i], object, "")
		if len(operations) == 0 {
			continue
		}
		body, err := yaml.Marshal(operations)
		if err != nil {
			return err
		}
		m.edits.YAML(m.text).Append(m.root, patch{Target: m.targetFor(object), Patch: string(body)}, "patches")
	}
	return nil
}

// rewriteOutput returns the build's output with the moves that are left, or "" if none of them can be made.
func (m *mover) rewriteOutput(ctx context.Context) (string, error) {
	var moves []*source.Move
	for _, move := range m.left {
		inOutput := *move.Finding
		inOutput.Owner = nil
		moves = append(moves, &source.Move{Finding: &inOutput, To: move.To})
	}
	var edits source.Edits
	if err := source.Repoint(ctx, moves, &edits); err != nil {
		return "", err
	}
	for i, move := range moves {
		m.left[i].To = move.To // the place may have given up a pin
	}
	m.edits.Merge(&edits.Found)
	texts, err := edits.Texts()
	return texts[m.built.output], err
}

// hashSuffix is what a generator appends to a name, after the patches have run.
var hashSuffix = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

// targetFor names an object as patches see it, which is before this kustomization changes names and namespaces.
func (m *mover) targetFor(object *yamldoc.Node) patchTarget {
	name := hashSuffix.ReplaceAllString(object.Text("metadata", "name"), "")
	name = strings.TrimPrefix(name, m.root.Text("namePrefix"))
	name = strings.TrimSuffix(name, m.root.Text("nameSuffix"))
	target := patchTarget{Kind: object.Text("kind"), Name: regexp.QuoteMeta(name)}
	if m.root.Text("namespace") == "" {
		target.Namespace = object.Text("metadata", "namespace")
	}
	return target
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// differences tests each value before it replaces it, so that the build fails if the base moves on.
func differences(before, after *yamldoc.Node, pointer string) []operation {
	if before == nil || before.Kind != after.Kind {
		return []operation{{Op: "add", Path: pointer, Value: decoded(after)}}
	}
	if before.Value != after.Value {
		return []operation{
			{Op: "test", Path: pointer, Value: before.Value},
			{Op: "replace", Path: pointer, Value: after.Value},
		}
	}
	var operations []operation
	for key, value := range after.Entries() {
		below := pointer + "/" + pointerEscapes.Replace(key.Value)
		operations = append(operations, differences(before.Get(key.Value), value, below)...)
	}
	for i, item := range after.Items() {
		below := pointer + "/" + strconv.Itoa(i)
		operations = append(operations, differences(before.Items()[i], item, below)...)
	}
	return operations
}
