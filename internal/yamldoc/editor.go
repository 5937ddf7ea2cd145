package yamldoc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/text"
)

// Editor collects changes to the nodes of one text and turns them into edits of that text.
// The zero value is ready to use.
type Editor struct {
	changes map[*Node]*change
	order   []*Node
	err     error
}

// change is what is to become of one node.
type change struct {
	splices     []text.Edit // of a scalar's value
	replacement *yaml.Node  // of the whole value
	added       *yaml.Node  // a map or list of what is to follow the node's own content
}

func (e *Editor) change(n *Node) *change {
	if e.changes[n] == nil {
		if e.changes == nil {
			e.changes = map[*Node]*change{}
		}
		e.changes[n] = &change{}
		e.order = append(e.order, n)
	}
	return e.changes[n]
}

// Splice replaces the bytes of a scalar's Value from start up to end.
func (e *Editor) Splice(n *Node, start, end int, s string) {
	if n.Value[start:end] != s {
		c := e.change(n)
		c.splices = append(c.splices, text.Edit{Start: start, End: end, Text: s})
	}
}

// Set gives a node a new value: a string, or anything else that go.yaml.in/yaml encodes.
// A string keeps the quoting of the one that it replaces where it can.
func (e *Editor) Set(n *Node, value any) {
	if s, ok := value.(string); ok && n.Kind == Scalar && !n.null && !strings.Contains(n.Value+s, "\n") {
		e.Splice(n, 0, len(n.Value), s)
		return
	}
	if encoded := e.encode(value); !e.same(n, fromYAML(encoded)) {
		e.change(n).replacement = encoded
	}
}

// Put sets the value at a path of keys below a map, adding the keys that are absent.
func (e *Editor) Put(m *Node, value any, path ...string) {
	for len(path) > 0 && m.Get(path[0]) != nil {
		m, path = m.Get(path[0]), path[1:]
	}
	if len(path) == 0 {
		e.Set(m, value)
		return
	}
	pending := e.pending(m, Map, yaml.MappingNode)
	for i, key := range path {
		at := 0
		for at < len(pending.Content) && pending.Content[at].Value != key {
			at += 2
		}
		if at == len(pending.Content) {
			pending.Content = append(pending.Content, e.encode(key), &yaml.Node{Kind: yaml.MappingNode})
		}
		if i == len(path)-1 {
			pending.Content[at+1] = e.encode(value)
		}
		pending = pending.Content[at+1]
	}
}

// Append adds an item to the list at a path of keys below n, making the list if it is absent.
func (e *Editor) Append(n *Node, item any, path ...string) {
	list := n.Get(path...)
	if list == nil {
		var earlier []*yaml.Node
		if pending := e.pendingAt(n, path); pending != nil {
			earlier = pending.Content
		}
		e.Put(n, &yaml.Node{Kind: yaml.SequenceNode, Content: append(earlier, e.encode(item))}, path...)
		return
	}
	pending := e.pending(list, List, yaml.SequenceNode)
	pending.Content = append(pending.Content, e.encode(item))
}

// pending returns the map or list that collects what is added to n, which is of that kind or null.
func (e *Editor) pending(n *Node, kind Kind, as yaml.Kind) *yaml.Node {
	if n.Kind != kind && !n.null {
		e.err = fmt.Errorf("line %d: expected a %s here", n.Line(), map[Kind]string{Map: "map", List: "list"}[kind])
		return &yaml.Node{}
	}
	if n.null {
		c := e.change(n)
		c.replacement = cmp.Or(c.replacement, &yaml.Node{Kind: as})
		return c.replacement
	}
	c := e.change(n.original())
	c.added = cmp.Or(c.added, &yaml.Node{Kind: as})
	return c.added
}

// pendingAt returns what earlier calls have put at a path that the text lacks.
func (e *Editor) pendingAt(n *Node, path []string) *yaml.Node {
	for n.Get(path[0]) != nil {
		n, path = n.Get(path[0]), path[1:]
	}
	c := e.changes[n.original()]
	if c == nil {
		return nil
	}
	pending := cmp.Or(c.added, c.replacement)
	for _, key := range path {
		var next *yaml.Node
		for i := 0; pending != nil && i+1 < len(pending.Content); i += 2 {
			if pending.Content[i].Value == key {
				next = pending.Content[i+1]
			}
		}
		pending = next
	}
	return pending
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

// Edits returns the changes as edits of the text that was parsed. It parses each changed document
// again, and fails if anything but the intended values would differ. More changes may follow.
func (e *Editor) Edits() ([]text.Edit, error) {
	spare := &Editor{err: e.err}
	for _, n := range e.order {
		c := spare.change(n)
		*c = *e.changes[n]
		c.splices = slices.Clone(c.splices)
	}
	return spare.spend()
}

func (e *Editor) spend() ([]text.Edit, error) {
	var all []text.Edit
	for e.err == nil && len(e.order) > 0 {
		// Nested documents go first, since each becomes a change to the scalar that holds it.
		deepest := 0
		for _, n := range e.order {
			deepest = max(deepest, n.doc.depth())
		}
		byDoc := map[*document][]*Node{}
		e.order = slices.DeleteFunc(e.order, func(n *Node) bool {
			if n.doc.depth() == deepest {
				byDoc[n.doc] = append(byDoc[n.doc], n)
			}
			return n.doc.depth() == deepest
		})
		for _, d := range slices.SortedFunc(maps.Keys(byDoc), func(a, b *document) int { return a.base - b.base }) {
			edits, after, err := e.editDocument(d, byDoc[d])
			if err != nil {
				return nil, err
			}
			if d.encode != nil {
				e.Set(d.outer, d.encode(after))
				continue
			}
			for _, edit := range edits {
				if d.outer != nil {
					e.Splice(d.outer, d.base+edit.Start, d.base+edit.End, edit.Text)
				} else {
					all = append(all, text.Edit{Start: d.base + edit.Start, End: d.base + edit.End, Text: edit.Text})
				}
			}
		}
	}
	return all, e.err
}

func (e *Editor) editDocument(d *document, nodes []*Node) (edits []text.Edit, after string, err error) {
	for _, n := range nodes {
		if _, err := text.Apply(n.Value, e.changes[n].splices); err != nil {
			return nil, "", fmt.Errorf("line %d: %q serves several images and would have to change in two ways at once\n  hint: give each image a value of its own", n.Line(), firstLine(n.Value))
		}
	}
	for _, alias := range d.aliases {
		if e.changes[alias] == nil && e.changes[alias.anchor] != nil {
			return nil, "", fmt.Errorf("line %d: this alias shares the value on line %d, which has to change, but is no image itself\n  hint: write the value out in place of the alias", alias.Line(), alias.anchor.Line())
		}
	}
	// Where an inner and an outer map end at one place, the inner one's new entries come first.
	slices.SortStableFunc(nodes, func(a, b *Node) int { return b.offset() - a.offset() })
	for _, n := range nodes {
		edits = append(edits, e.edits(n)...)
	}
	// A block scalar that is added at the very end needs the line end that the text lacked.
	for _, edits := range [][]text.Edit{edits, append(edits, text.Edit{Start: len(d.text), End: len(d.text), Text: d.newline()})} {
		if after, err = text.Apply(d.text, edits); err == nil && e.intended(d, after) {
			return edits, after, nil
		}
	}
	return nil, "", fmt.Errorf("line %d: the edit would change more than the intended values\n  hint: write this value in a simpler form, such as on one line in double quotes", nodes[len(nodes)-1].Line())
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// value returns what a scalar's value is to be.
func (e *Editor) value(n *Node) string {
	c := e.changes[n]
	if c == nil {
		return n.Value
	}
	s, _ := text.Apply(n.Value, c.splices) // editDocument has checked them
	return s
}
