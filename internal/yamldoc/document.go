package yamldoc

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airgap-tools/airgap/internal/text"
)

// document is one YAML document or JSON stream, within a file or within a scalar of another document.
type document struct {
	text string
	// base is where text starts in the file or in outer's value, and linesBefore is how many lines precede it there.
	base, linesBefore int
	json              bool
	roots             []*Node
	// scalarAliases are the aliases that stand for scalars.
	scalarAliases []*Node

	// hasPlainLines is set for a folded document whose nodes' lines are those of the file. It then needs no tables.
	hasPlainLines bool
	// unfolded holds the nodes by their index, once the document has been folded and parsed again.
	unfolded []*Node

	// outer is the scalar that holds the document, or nil.
	outer *Node
	// encode gives outer's value from text. It is nil where the text stands in that value as it is.
	encode func(string) string

	// These are filled in when first needed, since most documents are never asked for a position.
	newlines   []int
	lineStarts []int
	spans      map[*Node][]span
}

// lineOf returns the line of the outermost text, from 1, that holds the byte at an offset of the document.
func (d *document) lineOf(offset int) int {
	if d.encode != nil {
		return d.outer.Line()
	}
	if d.outer != nil {
		return d.outer.LineAt(d.base + offset)
	}
	if d.newlines == nil {
		d.newlines = findNewlines(d.text)
	}
	before, _ := slices.BinarySearch(d.newlines, offset)
	return d.linesBefore + before + 1
}

// findNewlines returns the offset of each "\n". The result is never nil.
func findNewlines(s string) []int {
	offsets := []int{}
	end := 0
	for line := range strings.Lines(s) {
		end += len(line)
		if strings.HasSuffix(line, "\n") {
			offsets = append(offsets, end-1)
		}
	}
	return offsets
}

// offsetOf turns a position as the YAML parser gives it, from 0 and in characters, into an offset.
func (d *document) offsetOf(line, column int) int {
	if d.lineStarts == nil {
		d.lineStarts = findLineStarts(d.text)
	}
	if line >= len(d.lineStarts) {
		return len(d.text)
	}
	at := d.lineStarts[line]
	for range column {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

const byteOrderMark = "\ufeff"

// findLineStarts goes by the line breaks of YAML 1.1, by which the parser counts.
func findLineStarts(s string) []int {
	starts := []int{0}
	if strings.HasPrefix(s, byteOrderMark) {
		starts[0] = len(byteOrderMark)
	}
	for i, r := range s {
		isLoneReturn := r == '\r' && !strings.HasPrefix(s[i:], "\r\n")
		if r == '\n' || isLoneReturn || isUnicodeBreak(r) {
			starts = append(starts, i+utf8.RuneLen(r))
		}
	}
	return starts
}

// depth returns how many documents are around this one.
func (d *document) depth() int {
	if d.outer == nil {
		return 0
	}
	return d.outer.doc.depth() + 1
}

func (d *document) isRaw() bool { return len(d.roots) == 1 && d.roots[0].style == raw }

func (d *document) newline() string { return text.Newline(d.text) }
