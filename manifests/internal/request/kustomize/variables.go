package kustomize

// This file writes a value back to a place whose text has variables that an installer fills in.

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
)

// newValue returns what to write for a difference, so that the build gives its new value. written may be nil.
func (m *mover) newValue(difference yamldoc.Difference, written *yamldoc.Node) any {
	if text, isText := difference.New.Any().(string); isText && written != nil {
		return install.WithVariables(written.Value, difference.Old.Value, text)
	}
	value := difference.New.YAML()
	if m.install != nil && m.install.Substitute != nil {
		escapeVariables(value)
	}
	return value
}

// escapeVariables keeps a text that is added, such as a patch, from being filled in too early.
func escapeVariables(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, "${", "$${")
	for _, child := range node.Content {
		escapeVariables(child)
	}
}
