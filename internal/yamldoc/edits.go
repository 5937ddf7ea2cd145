package yamldoc

// This file turns an editor's changes into edits of the outermost text, one document at a time.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

// Edits returns the changes as edits of the text that was parsed. It parses each changed document
// again, and fails if anything but the intended values would differ. More changes may follow.
func (e *Editor) Edits() ([]text.Edit, error) {
	// Editing a nested document adds changes to the one around it, which a later call must not find here.
	work := e.clone()
	var all []text.Edit
	for work.err == nil && len(work.changed) > 0 {
		for _, changed := range work.takeDeepest() {
			edits, err := work.editDocument(changed.doc, changed.nodes)
			if err != nil {
				return nil, err
			}
			all = append(all, edits...)
		}
	}
	return all, work.err
}

func (e *Editor) clone() *Editor {
	clone := &Editor{err: e.err}
	for _, n := range e.changed {
		c := clone.changeOf(n)
		*c = *e.changes[n]
		c.splices = slices.Clone(c.splices)
	}
	return clone
}

// changedDocument is a document and those of its nodes that change.
type changedDocument struct {
	doc   *document
	nodes []*Node
}

// takeDeepest removes from e.changed the nodes of the most deeply nested documents, and returns them in the order of
// the text. Those go first, since each becomes a change to the scalar that holds it.
func (e *Editor) takeDeepest() []*changedDocument {
	deepest := 0
	for _, n := range e.changed {
		deepest = max(deepest, n.doc.depth())
	}
	var left []*Node
	var taken []*changedDocument
	byDocument := map[*document]*changedDocument{}
	for _, n := range e.changed {
		if n.doc.depth() < deepest {
			left = append(left, n)
			continue
		}
		changed := byDocument[n.doc]
		if changed == nil {
			changed = &changedDocument{doc: n.doc}
			byDocument[n.doc] = changed
			taken = append(taken, changed)
		}
		changed.nodes = append(changed.nodes, n)
	}
	e.changed = left
	slices.SortStableFunc(taken, func(a, b *changedDocument) int { return cmp.Compare(a.doc.base, b.doc.base) })
	return taken
}

// editDocument returns the edits of the outermost text for the changed nodes of one document.
// For a nested document there are none yet: its edits become changes to the scalar that holds it.
func (e *Editor) editDocument(d *document, nodes []*Node) ([]text.Edit, error) {
	if err := e.checkChanges(d, nodes); err != nil {
		return nil, err
	}
	edits, after, err := e.verifiedEdits(d, nodes)
	if err != nil {
		return nil, err
	}
	if d.encode != nil {
		e.Set(d.outer, d.encode(after))
		return nil, nil
	}
	for i := range edits {
		edits[i].Start += d.base
		edits[i].End += d.base
	}
	if d.outer == nil {
		return edits, nil
	}
	for _, edit := range edits {
		e.Splice(d.outer, edit.Start, edit.End, edit.Text)
	}
	return nil, nil
}

// checkChanges refuses the changes that no edit can make.
func (e *Editor) checkChanges(d *document, nodes []*Node) error {
	for _, n := range nodes {
		if _, err := text.Apply(n.Value, e.changes[n].splices); err != nil {
			return conflictingSplices(n)
		}
	}
	for _, alias := range d.scalarAliases {
		if e.changes[alias] == nil && e.changes[alias.anchor] != nil {
			return aliasWouldChange(alias)
		}
	}
	return nil
}

// verifiedEdits returns the edits of a document's own text, and the text that they give.
func (e *Editor) verifiedEdits(d *document, nodes []*Node) (edits []text.Edit, after string, err error) {
	// Where an inner and an outer map end at one place, the inner one's new entries come first.
	slices.SortStableFunc(nodes, func(a, b *Node) int { return cmp.Compare(b.offset(), a.offset()) })
	for _, n := range nodes {
		edits = append(edits, e.editNode(n)...)
	}
	if after, ok := e.tryEdits(d, edits); ok {
		return edits, after, nil
	}
	// A block scalar that is added at the very end needs the line end that the text lacked.
	edits = append(edits, text.Insert(len(d.text), d.newline()))
	if after, ok := e.tryEdits(d, edits); ok {
		return edits, after, nil
	}
	firstInText := nodes[len(nodes)-1]
	return nil, "", unintendedChange(firstInText)
}

func conflictingSplices(n *Node) error {
	firstLine, _, _ := strings.Cut(n.Value, "\n")
	return hint.Errorf("line %d: %q serves several images and would have to change in two ways at once",
		n.Line(), firstLine,
	).WithFix("give each image a value of its own")
}

func aliasWouldChange(alias *Node) error {
	return hint.Errorf("line %d: this alias shares the value on line %d, which has to change, but is no image itself",
		alias.Line(), alias.anchor.Line(),
	).WithFix("write the value out in place of the alias")
}

func unintendedChange(n *Node) error {
	return hint.Errorf("line %d: the edit would change more than the intended values", n.Line()).
		WithFix("write this value in a simpler form, such as on one line in double quotes")
}
