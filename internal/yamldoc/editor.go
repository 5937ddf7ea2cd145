package yamldoc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/text"
)

// Editor collects changes to the nodes of one text and turns them into edits of that text.
// The zero value is ready to use.
type Editor struct {
	changes map[*Node]*change
	// changed holds the keys of changes, in the order in which they came.
	changed []*Node
	// err is a change that could not be recorded. Edits returns it.
	err error
}

// change is what is to become of one node.
type change struct {
	// splices are edits of a scalar's value.
	splices []text.Edit
	// replacement takes the place of the whole value.
	replacement *yaml.Node
	// added is a map or list of what is to follow the node's own content.
	added *yaml.Node
}

func (e *Editor) changeOf(n *Node) *change {
	if c := e.changes[n]; c != nil {
		return c
	}
	if e.changes == nil {
		e.changes = map[*Node]*change{}
	}
	c := &change{}
	e.changes[n] = c
	e.changed = append(e.changed, n)
	return c
}

// Splice replaces the bytes of a scalar's Value from start up to end.
func (e *Editor) Splice(n *Node, start, end int, s string) {
	if n.Value[start:end] == s {
		return
	}
	c := e.changeOf(n.live())
	c.splices = append(c.splices, text.Edit{Start: start, End: end, Text: s})
}

// Set gives a node a new value: a string, or anything else that go.yaml.in/yaml encodes.
// A string keeps the quoting of the one that it replaces where it can.
func (e *Editor) Set(n *Node, value any) {
	if s, isString := value.(string); isString && canSpliceWhole(n, s) {
		e.Splice(n, 0, len(n.Value), s)
		return
	}
	n = n.live()
	encoded := e.encode(value)
	if !e.isIntended(n, fromYAML(encoded)) {
		e.changeOf(n).replacement = encoded
	}
}

func canSpliceWhole(n *Node, s string) bool {
	hasText := n.Kind == Scalar && !n.null
	return hasText && !isMultiline(n.Value) && !isMultiline(s)
}

func isMultiline(s string) bool { return strings.Contains(s, "\n") }

// Put sets the value at a path of keys below a map, adding the keys that are absent.
func (e *Editor) Put(m *Node, value any, path ...string) {
	existing, absent := descend(m.live(), path)
	if len(absent) == 0 {
		e.Set(existing, value)
		return
	}
	parent := e.additionsTo(existing, Map)
	last := len(absent) - 1
	for _, key := range absent[:last] {
		at := e.ensureKey(parent, key)
		parent = e.expect(existing, parent.Content[at], yaml.MappingNode)
	}
	at := e.ensureKey(parent, absent[last])
	parent.Content[at] = e.encode(value)
}

// Append adds an item to the list at a path of keys below n, making the list if it is absent.
func (e *Editor) Append(n *Node, item any, path ...string) {
	n = n.live()
	if list := n.Get(path...); list != nil {
		added := e.additionsTo(list, List)
		added.Content = append(added.Content, e.encode(item))
		return
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	if earlier := e.putEarlier(n, path); earlier != nil {
		list.Content = e.expect(n, earlier, yaml.SequenceNode).Content
	}
	list.Content = append(list.Content, e.encode(item))
	e.Put(n, list, path...)
}

// Include is Append for a list of strings that is to have each once.
func (e *Editor) Include(n *Node, item string, path ...string) {
	list := n.live().Get(path...)
	if slices.ContainsFunc(list.Items(), func(written *Node) bool { return written.Value == item }) {
		return
	}
	isIt := func(added *yaml.Node) bool { return added.Value == item }
	if earlier := e.putEarlier(n.live(), path); earlier == nil || !slices.ContainsFunc(earlier.Content, isIt) {
		e.Append(n, item, path...)
	}
}

// descend follows a path as far as the text has it. It returns the node there, and the keys that are left.
func descend(n *Node, path []string) (existing *Node, absent []string) {
	for i, key := range path {
		next := n.Get(key)
		if next == nil {
			return n, path[i:]
		}
		n = next
	}
	return n, nil
}

// additionsTo returns the map or list that collects what is added to n, which must be of that kind or null.
func (e *Editor) additionsTo(n *Node, kind Kind) *yaml.Node {
	empty := &yaml.Node{Kind: yaml.MappingNode}
	if kind == List {
		empty.Kind = yaml.SequenceNode
	}
	if n.null {
		c := e.changeOf(n)
		c.replacement = cmp.Or(c.replacement, empty)
		return e.expect(n, c.replacement, empty.Kind)
	}
	if n.Kind != kind {
		e.err = wrongKind(n, empty.Kind)
		return empty
	}
	c := e.changeOf(n.original())
	c.added = cmp.Or(c.added, empty)
	return c.added
}

// expect returns what an earlier call has put at or below n, if that is of the kind. Otherwise it records the
// failure, and returns an empty stand-in.
func (e *Editor) expect(n *Node, earlier *yaml.Node, kind yaml.Kind) *yaml.Node {
	if earlier.Kind == kind {
		return earlier
	}
	e.err = wrongKind(n, kind)
	return &yaml.Node{Kind: kind}
}

func wrongKind(n *Node, wanted yaml.Kind) error {
	if wanted == yaml.SequenceNode {
		return fmt.Errorf("line %d: expected a list here", n.Line())
	}
	return fmt.Errorf("line %d: expected a map here", n.Line())
}

// putEarlier returns what earlier calls have put at a path that the text lacks, or nil.
func (e *Editor) putEarlier(n *Node, path []string) *yaml.Node {
	existing, absent := descend(n, path)
	c := e.changes[existing.original()]
	if c == nil {
		return nil
	}
	value := cmp.Or(c.added, c.replacement)
	if value == nil {
		return nil
	}
	for _, key := range absent {
		at := valueIndex(value, key)
		if at < 0 {
			return nil
		}
		value = value.Content[at]
	}
	return value
}

// ensureKey returns the index of a key's value in a map's content. An absent key is added, with an empty map.
func (e *Editor) ensureKey(m *yaml.Node, key string) int {
	if at := valueIndex(m, key); at >= 0 {
		return at
	}
	m.Content = append(m.Content, e.encode(key), &yaml.Node{Kind: yaml.MappingNode})
	return len(m.Content) - 1
}

// valueIndex returns the index of a key's value in a map's content, or -1.
func valueIndex(m *yaml.Node, key string) int {
	for i := 1; i < len(m.Content); i += 2 {
		if m.Content[i-1].Value == key {
			return i
		}
	}
	return -1
}

func (e *Editor) encode(value any) *yaml.Node {
	if node, ok := value.(*yaml.Node); ok {
		return node
	}
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		e.err = err
	}
	return &node
}

// newValue returns what a scalar's value is to be.
func (e *Editor) newValue(n *Node) string {
	c := e.changes[n]
	if c == nil {
		return n.Value
	}
	s, _ := text.Apply(n.Value, c.splices) // checkChanges reports splices that disagree
	return s
}
