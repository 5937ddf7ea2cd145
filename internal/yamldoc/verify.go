package yamldoc

// This file checks that an edited text holds the values that were asked for, and no other change.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
)

// tryEdits returns the text that some edits give a document, and whether that is as intended.
func (e *Editor) tryEdits(d *document, edits []text.Edit) (after string, ok bool) {
	after, err := text.Apply(d.text, edits)
	if err != nil {
		return "", false
	}
	if d.isRaw() {
		return after, after == e.newValue(d.roots[0])
	}
	edited := &document{text: after}
	if edited.parse() != nil {
		return "", false
	}
	return after, e.areIntended(d.roots, edited.roots)
}

func (e *Editor) areIntended(before, after []*Node) bool {
	return slices.EqualFunc(before, after, e.isIntended)
}

// isIntended reports whether after is before with its changes made.
func (e *Editor) isIntended(before, after *Node) bool {
	c := e.changes[before]
	// The alias of a map or list follows its anchor. That of a scalar has to be changed itself.
	if c == nil && before.Kind != Scalar {
		c = e.changes[before.original()]
	}
	if c != nil && c.replacement != nil {
		return e.isIntended(fromYAML(c.replacement), after)
	}
	if before.Kind != after.Kind {
		return false
	}
	if before.Kind == Scalar {
		nullIsRight := c != nil || before.null == after.null
		return nullIsRight && after.Value == e.newValue(before)
	}
	if c == nil || c.added == nil {
		return e.areIntended(writtenContent(before), writtenContent(after))
	}
	added := fromYAML(c.added)
	if before.Kind == List {
		return e.areIntended(slices.Concat(before.content, added.content), after.content)
	}
	return e.isExtendedMap(writtenContent(before), added, writtenContent(after))
}

// writtenContent leaves out the entries that a map merges in, which are checked where they are written.
func writtenContent(n *Node) []*Node { return n.content[:n.original().written] }

// isExtendedMap reports whether after is the keys and values of before, with those of added anywhere among them.
func (e *Editor) isExtendedMap(before []*Node, added *Node, after []*Node) bool {
	if len(after) != len(before)+len(added.content) {
		return false
	}
	var kept []*Node
	for entry := range slices.Chunk(after, 2) {
		wanted := added.Get(entry[0].Value)
		if wanted == nil {
			kept = append(kept, entry...)
			continue
		}
		if !e.isIntended(wanted, entry[1]) {
			return false
		}
	}
	return e.areIntended(before, kept)
}
