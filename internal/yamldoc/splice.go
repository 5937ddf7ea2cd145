package yamldoc

// This file changes a scalar within its own style, so that its quotes, escapes and folds stay.

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/text"
)

// editNode turns the change to one node into edits of its document's text.
func (e *Editor) editNode(n *Node) []text.Edit {
	c := e.changes[n]
	if c.replacement != nil {
		return []text.Edit{n.replace(c.replacement)}
	}
	if c.added != nil {
		return n.extend(c.added)
	}
	value := e.newValue(n)
	if n.isAlias() && e.newValue(n.anchor) == value {
		return nil // the edit of the anchor serves both
	}
	if !n.canSplice(c.splices, value) {
		return []text.Edit{n.rewriteScalar(value)}
	}
	var edits []text.Edit
	for _, splice := range c.splices {
		at := n.textOf(splice.Start, splice.End)
		edits = append(edits, text.Edit{Start: at.start, End: at.end, Text: n.escape(splice.Text)})
	}
	return edits
}

// canSplice reports whether the scalar's text can take the splices and then give value.
func (n *Node) canSplice(splices []text.Edit, value string) bool {
	if n.style == raw {
		return true
	}
	if n.isAlias() || n.Value == "" {
		return false // there is no text to splice into
	}
	switch n.style {
	case doubleQuoted, literal:
		return true
	case singleQuoted, folded:
		return !insertsAny(splices, "\n")
	}
	// In JSON, a plain scalar is a number or a constant.
	if n.doc.json || insertsAny(splices, "\n"+flowPunctuation) {
		return false
	}
	return canStandPlain(value)
}

func insertsAny(splices []text.Edit, chars string) bool {
	for _, splice := range splices {
		if strings.ContainsAny(splice.Text, chars) {
			return true
		}
	}
	return false
}

// rewriteScalar writes the scalar anew. An empty pair of quotes is filled, and so keeps its style.
func (n *Node) rewriteScalar(value string) text.Edit {
	if !n.isQuoted() || n.Value != "" {
		return n.replace(&yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag, Value: value})
	}
	start := n.start()
	quote := n.doc.text[start : start+1]
	return text.Edit{Start: start, End: n.end(), Text: quote + n.escape(value) + quote}
}

// textOf returns the text that gives the bytes of a scalar's value from start up to end.
func (n *Node) textOf(start, end int) span {
	if n.style == raw {
		return span{start, end}
	}
	spans := n.spans()
	if start < end {
		return span{spans[start].start, spans[end-1].end}
	}
	// An insertion stays with the word that it touches, since the white space beside it may be a fold.
	followsWord := start > 0 && !isSpace(n.Value[start-1])
	if followsWord || start == len(spans) {
		return emptySpan(spans[start-1].end)
	}
	return emptySpan(spans[start].start)
}

// escape returns s as it must be written within the scalar.
func (n *Node) escape(s string) string {
	switch n.style {
	case singleQuoted:
		return strings.ReplaceAll(s, "'", "''")
	case doubleQuoted:
		return withoutEnds(doubleQuote(s))
	case literal:
		return strings.ReplaceAll(s, "\n", n.doc.newline()+n.blockIndent())
	}
	return s
}

// blockIndent returns the indentation of a block scalar's first line that is not empty.
func (n *Node) blockIndent() string {
	s := n.doc.text
	emptyLines := len(n.Value) - len(strings.TrimLeft(n.Value, "\n"))
	firstChar := skipSpace(s, n.spans()[emptyLines].start)
	line := lineStart(s, firstChar)
	return s[line:skipSpace(s, line)]
}
