package kustomize

// This file writes a value back to a place whose text has variables that an installer fills in.

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// newValue returns what to write for a difference, so that the build gives its new value. written may be nil.
func (m *mover) newValue(difference yamldoc.Difference, written *yamldoc.Node) any {
	if text, isText := decoded(difference.New).(string); isText && written != nil {
		return withVariables(written.Value, difference.Old.Value, text)
	}
	value := difference.New.YAML()
	if m.install != nil && m.install.Substitute != nil {
		escapeVariables(value)
	}
	return value
}

// withVariables makes the change from before to after in the text that gave before, and keeps its variables if it can.
func withVariables(written, before, after string) string {
	if written == before {
		return after
	}
	if strings.Count(written, "\n") > 0 && strings.Count(written, "\n") == strings.Count(after, "\n") {
		return linesWithVariables(written, before, after)
	}
	if start, end, holdsIt := strings.Cut(after, before); holdsIt && before != "" {
		return start + written + end
	}
	// An image's name changes at its start.
	kept := 0
	for kept < min(len(before), len(after)) && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	if rest, startsAlike := strings.CutPrefix(written, before[:len(before)-kept]); startsAlike {
		return after[:len(after)-kept] + rest
	}
	return after
}

func linesWithVariables(written, before, after string) string {
	lines := strings.Split(written, "\n")
	linesBefore := strings.Split(before, "\n")
	if len(linesBefore) != len(lines) {
		return after
	}
	for i, line := range strings.Split(after, "\n") {
		lines[i] = withVariables(lines[i], linesBefore[i], line)
	}
	return strings.Join(lines, "\n")
}

// escapeVariables keeps a text that is added, such as a patch, from being filled in too early.
func escapeVariables(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, "${", "$${")
	for _, child := range node.Content {
		escapeVariables(child)
	}
}
