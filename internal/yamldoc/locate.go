package yamldoc

// This file finds where a node's text starts and ends. The YAML parser tells only the line and column of its start.

// offset returns where the node starts, at its anchor or tag if it has one.
func (n *Node) offset() int {
	if n.doc.json || n.style == raw {
		return int(n.column)
	}
	return n.doc.offsetOf(int(n.line), int(n.column))
}

// start returns where the node's own text starts, after its anchor and tag.
func (n *Node) start() int {
	at := n.offset()
	if n.style == raw {
		return at
	}
	s := n.doc.text
	for hasOneOf(s, at, "&!") {
		at = wordEnd(s, at)
		next := skipSpaceAndComments(s, at)
		// A null may have no text at all, and then the next word belongs to another node.
		if n.null && nullEnd(s, next) == next {
			break
		}
		at = next
	}
	return at
}

// end returns where the node's text ends, before any comment.
func (n *Node) end() int {
	switch {
	case n.isAlias():
		return wordEnd(n.doc.text, n.start())
	case n.null && n.style == plain:
		return nullEnd(n.doc.text, n.start())
	case n.Kind == Scalar:
		_, end := n.align()
		return end
	case n.style == flow:
		return n.flowEnd()
	default:
		return n.lastWritten().end()
	}
}

func (n *Node) flowEnd() int {
	s := n.doc.text
	start := n.start()
	at := start + 1
	if n.written > 0 {
		at = n.lastWritten().end()
	}
	// In "[key: value]" the map has no braces of its own.
	if !hasOneOf(s, start, "{[") {
		return at
	}
	// A comma and comments may stand before the closing bracket.
	at = skipSpaceAndComments(s, at)
	for at < len(s) && !hasOneOf(s, at, "}]") {
		at = skipSpaceAndComments(s, at+1)
	}
	return min(at+1, len(s))
}

// isUnderBlockKey reports whether the node is the value of a key in a block map.
func (n *Node) isUnderBlockKey() bool {
	for _, root := range n.doc.roots {
		if root.hasUnderBlockKey(n) {
			return true
		}
	}
	return false
}

func (n *Node) hasUnderBlockKey(wanted *Node) bool {
	if n.style == flow || n.isAlias() {
		return false
	}
	for _, child := range n.content[:n.written] {
		isOwn := child == wanted && n.Kind == Map
		if isOwn || child.hasUnderBlockKey(wanted) {
			return true
		}
	}
	return false
}

// finalBlockScalar returns the block scalar in which the node's text ends, or nil.
func (n *Node) finalBlockScalar() *Node {
	if n.written > 0 {
		return n.lastWritten().finalBlockScalar()
	}
	if n.isBlockScalar() {
		return n
	}
	return nil
}
