package yamldoc

// This file parses a long List, as kubectl prints one, in pieces. The YAML library holds the whole tree of a document
// in nodes that are twice the size of this package's, so that one call would take fifty times the memory of the text.

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// pieceSize is how much text is parsed at a time.
	pieceSize = 256 << 10
	// itemDepth is that of a List's items, below the root and the list.
	itemDepth = 2
)

// longList is the text of the items under a document's top key "items".
type longList struct {
	start, end int
	// dash is what each item starts with: the indent, and "- ".
	dash string
	// cuts are where the pieces start.
	cuts []int
}

// parseLongList returns the root, or nil if the document is no long List, or if its pieces cannot be read apart.
// A cut inside a quoted or bracketed value leaves a piece that does not parse, so no value is read wrongly.
func (d *document) parseLongList() *Node {
	list := findLongList(d.text)
	if len(list.cuts) < 2 {
		return nil
	}
	firstLine := countBreaks(d.text[:list.start])
	line := firstLine
	var items []*Node
	for i, end := range append(list.cuts[1:], list.end) {
		piece := d.text[list.cuts[i]:end]
		parsed := d.parsePiece(piece, line, itemDepth-1)
		if !parsed.Is(List) {
			return nil
		}
		items = append(items, parsed.content...)
		line += countBreaks(piece)
	}
	// One empty item holds the place of them all, and blank lines keep the rest where it is.
	frame := d.text[:list.start] + list.dash + strings.Repeat("\n", line-firstLine) + d.text[list.end:]
	root := d.parsePiece(frame, 0, 0)
	holder := root.Get("items")
	if len(holder.Items()) != 1 || int(holder.line) != firstLine || !holder.content[0].null {
		return nil
	}
	holder.content = items
	holder.written = int32(len(items))
	return root
}

func findLongList(s string) longList {
	var list longList
	if len(s) < pieceSize {
		return list
	}
	list.start = lineAfter(s, "items:")
	list.end = list.start
	rest := s[list.start:]
	indent := rest[:len(rest)-len(strings.TrimLeft(rest, " "))]
	list.dash = indent + "- "
	if !strings.HasPrefix(rest, list.dash) {
		return list
	}
	nextCut := list.start
	for line := range strings.Lines(rest) {
		startsItem := strings.HasPrefix(line, list.dash)
		if !startsItem && !hasOneOf(line, 0, " \t\r\n#") {
			break
		}
		if startsItem && list.end >= nextCut {
			list.cuts = append(list.cuts, list.end)
			nextCut = list.end + pieceSize
		}
		list.end += len(line)
	}
	return list
}

// lineAfter returns where the line starts that follows the first one equal to wanted, or the end of s.
func lineAfter(s, wanted string) int {
	at := 0
	for line := range strings.Lines(s) {
		at += len(line)
		if strings.TrimRight(line, " \r\n") == wanted {
			break
		}
	}
	return at
}

func countBreaks(s string) int { return len(findLineStarts(s)) - 1 }

// parsePiece returns nil unless the piece is one valid value that has no anchor for another piece to use.
func (d *document) parsePiece(piece string, linesBefore, depth int) *Node {
	decoder := yaml.NewDecoder(strings.NewReader(piece))
	var parsed yaml.Node
	if decoder.Decode(&parsed) != nil || !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF) {
		return nil
	}
	c := converter{doc: d, linesBefore: linesBefore}
	n := c.convert(parsed.Content[0], depth)
	if c.fault != nil || c.anchors != nil {
		d.scalarAliases = nil
		return nil
	}
	return n
}
