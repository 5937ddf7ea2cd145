package yamldoc

import "slices"

// Parts is a set of nodes, with all that lies within them. The zero value is empty.
type Parts struct {
	byDocument map[*document][]span
}

// Add puts a node in the set. It ignores nil.
func (p *Parts) Add(n *Node) {
	if n == nil {
		return
	}
	if p.byDocument == nil {
		p.byDocument = map[*document][]span{}
	}
	n = n.live().original()
	p.byDocument[n.doc] = append(p.byDocument[n.doc], span{start: n.offset(), end: n.end()})
}

// Has reports whether a node is in the set or within one that is, also as part of a document in a string.
func (p *Parts) Has(n *Node) bool {
	for ; n != nil; n = n.doc.outer {
		holds := func(part span) bool { return part.start <= n.offset() && n.offset() < part.end }
		if slices.ContainsFunc(p.byDocument[n.doc], holds) {
			return true
		}
	}
	return false
}
