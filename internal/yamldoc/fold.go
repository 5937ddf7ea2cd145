package yamldoc

// This file lets go of a document's nodes, which take fifteen times the memory of its text, until they are needed.

import "strings"

// maxFolded is the size above which a document stays whole, such as the List of a cluster's pods. A second parse of
// it would take more memory, for a moment, than folding frees.
const maxFolded = 8 << 20

// Fold takes a root that was parsed, and frees the nodes of its document but for those that the caller still holds.
// These keep working: the document is parsed again when one of them is looked into or edited. The nodes that it
// then gives are new ones, so do not compare them with those from before.
func (n *Node) Fold() {
	d := n.doc
	// The values of a JSON stream share one document, which the caller may not have finished with.
	isLast := n == d.roots[len(d.roots)-1]
	wasFolded := n.folded || d.unfolded != nil
	if !isLast || wasFolded || len(d.text) > maxFolded {
		return
	}
	for i, node := range d.nodes() {
		node.folded = true
		node.index = int32(i)
		node.content = nil
	}
	d.hasPlainLines = !d.json && d.outer == nil && countBreaks(d.text) == strings.Count(d.text, "\n")
	d.scalarAliases = nil
	d.newlines = nil
	d.lineStarts = nil
	d.spans = nil
}

// Refolder folds documents again once a caller has looked into them, so that a pass over many keeps only one in
// memory. The caller must neither edit them nor keep their new nodes. The zero value is ready to use.
type Refolder struct {
	current *document
	folded  document
}

// MoveTo comes before a look into a node's document. If that is another than the last, the last is folded again.
func (r *Refolder) MoveTo(n *Node) {
	if n == nil || n.doc == r.current {
		return
	}
	r.End()
	if n.folded && n.doc.unfolded == nil {
		r.current = n.doc
		r.folded = *n.doc
	}
}

// End folds the last document again.
func (r *Refolder) End() {
	if r.current != nil {
		*r.current = r.folded
		r.current = nil
	}
}

// live returns the node that now stands for n, which is n itself unless its document has been folded.
func (n *Node) live() *Node {
	if n == nil || !n.folded {
		return n
	}
	if n.doc.unfolded == nil {
		n.doc.unfold()
	}
	return n.doc.unfolded[n.index]
}

// children returns a list's items, or a map's keys and values in turn.
func (n *Node) children() []*Node {
	if n.Kind == Scalar {
		return nil
	}
	return n.live().content
}

func (d *document) unfold() {
	d.roots = nil
	// The same text has been parsed before, so neither can fail.
	if d.json {
		_ = d.parseJSON()
	} else {
		_ = d.parseYAML()
	}
	d.unfolded = d.nodes()
}

// nodes returns each node of the document once, in the order of the text.
func (d *document) nodes() []*Node {
	var all []*Node
	for _, root := range d.roots {
		all = root.appendNodes(all)
	}
	return all
}

func (n *Node) appendNodes(all []*Node) []*Node {
	all = append(all, n)
	for _, child := range n.content[:n.written] {
		all = child.appendNodes(all)
	}
	return all
}
