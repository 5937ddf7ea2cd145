package yamldoc

// This file replaces whole values and adds to maps and lists, in the layout of the text around them.

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/text"
)

// replace writes value in place of the node, on the same line if the node stands there.
func (n *Node) replace(value *yaml.Node) text.Edit {
	s := n.doc.text
	start := n.start()
	end := n.end()
	hasNoText := start == end
	needsLines := value.Kind != yaml.ScalarNode || isMultiline(value.Value)
	mayTakeLines := hasNoText || n.isBlockScalar()
	if needsLines && mayTakeLines && n.isUnderBlockKey() {
		return n.replaceWithBlock(value)
	}
	inline := n.doc.inline(value)
	touchesColon := hasNoText && start > 0 && !isSpace(s[start-1])
	isBlockList := n.Kind == List && n.style == plain
	switch {
	case touchesColon:
		inline = " " + inline
	case isBlockList && n.textBefore() == "":
		inline = "  " + inline // a block list may stand as far left as its key, and nothing else may
	}
	return text.Edit{Start: start, End: end, Text: inline}
}

// textBefore returns what stands before the node on its line, without the white space at its end.
func (n *Node) textBefore() string {
	s := n.doc.text
	start := n.start()
	return strings.TrimRight(s[lineStart(s, start):start], " \t")
}

// replaceWithBlock writes value over several lines, for a key whose value is absent or a block scalar.
func (n *Node) replaceWithBlock(value *yaml.Node) text.Edit {
	before := n.textBefore()
	keyIndent := len(before) - len(strings.TrimLeft(before, " -"))
	lines := n.doc.blockAfterKey(value, keyIndent)
	switch {
	case n.isBlockScalar():
		return text.Edit{Start: n.start(), End: n.end(), Text: strings.TrimPrefix(lines, " ")}
	case value.Kind == yaml.ScalarNode:
		return text.Insert(n.start(), lines)
	default:
		// A comment after the key stays on the key's line.
		return text.Insert(lineEnd(n.doc.text, n.start()), lines)
	}
}

// extend adds the entries or items of more to a map or list.
func (n *Node) extend(more *yaml.Node) []text.Edit {
	if n.style == flow {
		return []text.Edit{n.extendFlow(more)}
	}
	s := n.doc.text
	last := n.valueToAddAfter()
	at := lineEnd(s, last.end())
	indent := n.contentIndent()
	edits := []text.Edit{text.Insert(at, n.doc.newlineAndIndent(indent)+n.doc.block(more, indent))}
	if at < len(s) {
		return edits
	}
	// A block scalar that ends the text has no line end, and must be told to drop the one that it now gets.
	if scalar := last.finalBlockScalar(); scalar != nil && scalar.wouldGainLineEnd() {
		edits = append(edits, text.Insert(scalar.start()+1, "-"))
	}
	return edits
}

// valueToAddAfter returns the last item of a block list, or the last value of a block map.
// In a map it passes over those that end in a block scalar, since a line after one could change how it ends.
func (n *Node) valueToAddAfter() *Node {
	if n.Kind == List {
		return n.lastWritten()
	}
	const firstValue = 1
	i := n.written - 1
	for i > firstValue && n.content[i].finalBlockScalar() != nil {
		i -= 2
	}
	return n.content[i]
}

// contentIndent returns the column of a block map's keys, or of a block list's dashes.
func (n *Node) contentIndent() int {
	s := n.doc.text
	first := n.content[0].offset()
	if n.Kind == List {
		first = max(0, strings.LastIndexByte(s[:first], '-'))
	}
	return first - lineStart(s, first)
}

// wouldGainLineEnd reports whether a line end after a block scalar's text would be added to its value.
func (n *Node) wouldGainLineEnd() bool {
	start := n.start()
	header := n.doc.text[start:wordEnd(n.doc.text, start)]
	return !strings.HasSuffix(n.Value, "\n") && !strings.Contains(header, "-")
}

func (n *Node) extendFlow(more *yaml.Node) text.Edit {
	content := withoutEnds(n.doc.inline(more))
	if n.written == 0 {
		return text.Insert(n.start()+1, content)
	}
	s := n.doc.text
	first := n.content[0].offset()
	separator := ", "
	// Where the content starts on a line of its own, so does what is added.
	if indent := s[lineStart(s, first):first]; strings.TrimSpace(indent) == "" {
		separator = "," + n.doc.newline() + indent
	}
	if n.Kind == Map {
		// At the front, the new entry brings its own comma and no other line changes.
		return text.Insert(first, content+separator)
	}
	return text.Insert(n.lastWritten().end(), separator+content)
}
