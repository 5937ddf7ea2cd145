package yamldoc

// This file writes out new values.

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// indentWidth is the usual one in Kubernetes manifests.
const indentWidth = 2

func (d *document) newlineAndIndent(indent int) string {
	return d.newline() + strings.Repeat(" ", indent)
}

// block returns value in block form, with every line but the first indented.
func (d *document) block(value *yaml.Node, indent int) string {
	return strings.ReplaceAll(marshal(value), "\n", d.newlineAndIndent(indent))
}

// blockAfterKey returns what follows the colon of a key that has this value, and stands at this indent.
func (d *document) blockAfterKey(value *yaml.Node, indent int) string {
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "k"}
	entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}}
	return strings.TrimPrefix(d.block(entry, indent), key.Value+":")
}

// inline returns value on one line, in a form that is valid in a flow or block context.
func (d *document) inline(value *yaml.Node) string {
	var parts []string
	switch value.Kind {
	case yaml.ScalarNode:
		return d.inlineScalar(value)
	case yaml.MappingNode:
		for entry := range slices.Chunk(value.Content, 2) {
			parts = append(parts, d.inline(entry[0])+": "+d.inline(entry[1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		for _, item := range value.Content {
			parts = append(parts, d.inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
}

func (d *document) inlineScalar(scalar *yaml.Node) string {
	s := scalar.Value
	if scalar.ShortTag() != stringTag {
		return s
	}
	unsafeInFlow := strings.ContainsAny(s, flowPunctuation+"?\n")
	if d.json || unsafeInFlow || !canStandPlain(s) {
		return doubleQuote(s)
	}
	return s
}

// canStandPlain reports whether s is the same string without quotes, as "true", "1.10" and "a: b" are not.
func canStandPlain(s string) bool {
	var encoded yaml.Node
	_ = encoded.Encode(s) // a string always encodes
	return marshal(&encoded) == s
}

func marshal(value *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(indentWidth)
	// What cannot be encoded comes out wrong, and the check of the result refuses it.
	_ = encoder.Encode(value)
	_ = encoder.Close()
	return strings.TrimSuffix(out.String(), "\n")
}

// doubleQuote returns s as a JSON string, which is a YAML string too.
func doubleQuote(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// withoutEnds drops the quotes or brackets around s.
func withoutEnds(s string) string { return s[1 : len(s)-1] }
