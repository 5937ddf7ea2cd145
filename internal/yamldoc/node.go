// Package yamldoc reads YAML and JSON into nodes that know their bytes, and changes values by splicing the text.
//
// Parse gives the nodes. An Editor collects changes to them, and turns those into edits of the text that leave every
// other byte alone. It parses the result again, and refuses an edit that would change anything else.
package yamldoc

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// Kind is the shape of a node.
type Kind uint8

// The kinds of node.
const (
	Scalar Kind = iota + 1
	Map
	List
)

// style is the way in which a node is written.
type style uint8

const (
	plain style = iota // for a map or list, the block form
	singleQuoted
	doubleQuoted
	literal // after |
	folded  // after >
	flow    // in brackets or braces
	raw     // the whole text of a document that is not YAML
)

// The tags that the YAML library gives nodes.
const (
	stringTag = "!!str"
	nullTag   = "!!null"
	mergeTag  = "!!merge"
)

// Node is a value in a document. Aliases and merge keys are resolved. Its methods take nil for an absent node.
// The small fields stand together at the end, since a large file has millions of nodes.
type Node struct {
	// Value is a scalar's text as written, so 1.10 stays "1.10". It is empty for null.
	Value string
	// content is a list's items, or a map's keys and values in turn.
	content []*Node
	doc     *document
	// anchor is what an alias stands for. It is nil for any other node.
	anchor *Node
	// In YAML, these are the line and column in the document, from 0 and in characters.
	// In JSON, the line is 0 and the column is a byte offset.
	line, column int32
	// written is how much of the content stands in the node's own text. What a map merges in comes after that.
	written int32
	// index is a folded node's place among those of its document.
	index  int32
	Kind   Kind
	style  style
	null   bool
	folded bool
}

// Is reports whether the node is there and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Empty reports whether the node is absent, null, or an empty string, map or list.
func (n *Node) Empty() bool {
	if n == nil {
		return true
	}
	return n.Value == "" && len(n.children()) == 0
}

// Get returns the node at a path of keys, or nil. Of repeated keys the last counts, as it does for kubectl.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		n = n.field(key)
	}
	return n
}

func (n *Node) field(key string) *Node {
	if !n.Is(Map) {
		return nil
	}
	content := n.children()
	for i := len(content) - 2; i >= 0; i -= 2 {
		if content[i].Value == key {
			return content[i+1]
		}
	}
	return nil
}

// Text returns the value of the scalar at a path of keys, or "".
func (n *Node) Text(path ...string) string {
	found := n.Get(path...)
	if found == nil {
		return ""
	}
	return found.Value
}

// Items returns a list's items.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.children()
}

// Texts returns the values of a list's items.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Entries returns a map's keys and values, in the order written.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) {
		if !n.Is(Map) {
			return
		}
		content := n.children()
		for i := 0; i < len(content); i += 2 {
			if !yield(content[i], content[i+1]) {
				return
			}
		}
	}
}

// Line returns the line of the outermost text, from 1, on which the node starts.
func (n *Node) Line() int {
	if n.doc.hasPlainLines {
		return n.doc.linesBefore + int(n.line) + 1
	}
	return n.doc.lineOf(n.offset())
}

// LineAt returns the line of the outermost text that holds the byte of Value at index.
func (n *Node) LineAt(index int) int {
	if n.isAlias() || index >= len(n.Value) {
		return n.Line()
	}
	return n.doc.lineOf(n.spans()[index].start)
}

// Decode stores the node in v as go.yaml.in/yaml does, by the fields' yaml tags.
func (n *Node) Decode(v any) error {
	if n == nil {
		return nil
	}
	return n.YAML().Decode(v)
}

// Any returns the node as maps, lists and scalars, or nil if it is absent.
func (n *Node) Any() any {
	var value any
	_ = n.Decode(&value) // any takes every value
	return value
}

// String returns the node as a document of its own, or "" if it is absent.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	data, _ := yaml.Marshal(n.YAML()) // it has been parsed, so it can be written
	return string(data)
}

// YAML returns the node as go.yaml.in/yaml holds one, to be encoded elsewhere with its order and its types.
func (n *Node) YAML() *yaml.Node {
	out := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Value, Line: n.Line()}
	switch n.Kind {
	case Map:
		out.Kind = yaml.MappingNode
		// The library refuses repeated keys, so only the one that counts is passed on.
		last := map[string]*Node{}
		for key := range n.Entries() {
			last[key.Value] = key
		}
		for key, value := range n.Entries() {
			if last[key.Value] == key {
				out.Content = append(out.Content, key.YAML(), value.YAML())
			}
		}
	case List:
		out.Kind = yaml.SequenceNode
		for _, item := range n.Items() {
			out.Content = append(out.Content, item.YAML())
		}
	default:
		if n.original().style != plain {
			out.Tag = stringTag
		}
		// To the YAML 1.1 of Kubernetes and Helm, "yes" is a string only while it has its quotes.
		if n.original().isQuoted() {
			out.Style = yaml.DoubleQuotedStyle
		}
	}
	return out
}

func (n *Node) isAlias() bool       { return n.anchor != nil }
func (n *Node) isQuoted() bool      { return n.style == singleQuoted || n.style == doubleQuoted }
func (n *Node) isBlockScalar() bool { return n.style == literal || n.style == folded }

// original returns the node whose text an alias shares, or else n.
func (n *Node) original() *Node {
	if n.isAlias() {
		return n.anchor
	}
	return n
}

// lastWritten returns the last item or value in the text of a map or list that is not empty.
func (n *Node) lastWritten() *Node { return n.content[n.written-1] }

// Nested parses a scalar's value as YAML or JSON. Edits to the nodes reach the text around them.
func (n *Node) Nested() ([]*Node, error) { return parse(n.Value, n) }

// Decoded returns a scalar for text that n holds in another form, such as base64. Edits to it
// reach n through encode.
func (n *Node) Decoded(text string, encode func(string) string) *Node {
	inner := Raw(text)
	inner.doc.outer = n
	inner.doc.encode = encode
	return inner
}

// Raw returns a scalar for a whole text that is not YAML, so that it can be searched and edited in the same way.
func Raw(text string) *Node {
	n := &Node{Kind: Scalar, Value: text, style: raw, doc: &document{text: text}}
	n.doc.roots = []*Node{n}
	return n
}
