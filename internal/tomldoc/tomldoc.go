// Package tomldoc reads TOML with byte positions, and changes it by splicing so that no other byte moves.
package tomldoc

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// Document is a parsed TOML text. It never changes.
type Document struct {
	text       string
	data       map[string]any
	lineStarts []int
	sections   []section
	pairs      []pair
	strings    []String
}

// section is a table header and the lines up to the next one.
type section struct {
	path       []string
	start, end int // from the header's line to the next header's
}

// topSection is the index of the section before the first header.
const topSection = 0

// pair is one "key = value".
type pair struct {
	path       []string
	section    int
	baseLength int // how much of path the header or the enclosing inline table gives

	start, valueStart, end int

	inBraces      bool // it is part of an inline table
	isInlineTable bool // its value is one
}

// String is a string value and its place.
type String struct {
	// Path is the full key. The elements of an array, or of an array of tables, share one.
	Path  []string
	Value string
	// Start and End enclose the text between the quotes. It is Value unless the string has escapes.
	Start, End int
	Line       int

	quote      string // one or three of " or '
	quoteStart int    // where the opening quote stands
}

// Name returns the last part of the string's key.
func (s String) Name() string { return s.Path[len(s.Path)-1] }

// Text returns the text that was parsed.
func (d *Document) Text() string { return d.text }

// Strings returns every string value, in the order of the text.
func (d *Document) Strings() []String { return d.strings }

// String returns the value at path, if it is a string.
func (d *Document) String(path ...string) (String, bool) {
	if _, ok := d.Get(path...).(string); !ok {
		return String{}, false
	}
	for _, s := range d.strings {
		if slices.Equal(s.Path, path) {
			return s, true
		}
	}
	return String{}, false
}

// Get returns the value at path, or nil: a string, bool, int64, []any, map[string]any and so on.
func (d *Document) Get(path ...string) any {
	var value any = d.data
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// Has reports whether there is a value or a table at path.
func (d *Document) Has(path ...string) bool { return d.Get(path...) != nil }

// IsTrue reports whether the value at path is the boolean true.
func (d *Document) IsTrue(path ...string) bool {
	value, _ := d.Get(path...).(bool)
	return value
}

// List returns the strings of the array at path. A lone string counts as an array of one.
func (d *Document) List(path ...string) []string {
	var list []string
	for _, s := range d.strings {
		if slices.Equal(s.Path, path) {
			list = append(list, s.Value)
		}
	}
	return list
}

// Keys returns the keys of the table at path, in the order of the text.
func (d *Document) Keys(path ...string) []string {
	var keys []string
	for defined := range d.definitions() {
		if !isBelow(defined, path) {
			continue
		}
		if key := defined[len(path)]; !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Line returns the first line that defines path or anything below it, or 0.
func (d *Document) Line(path ...string) int {
	for defined, offset := range d.definitions() {
		if hasPrefix(defined, path) {
			return d.lineNumber(offset)
		}
	}
	return 0
}

// definitions yields the path and the offset of each header and key, in the order of the text.
func (d *Document) definitions() iter.Seq2[[]string, int] {
	return func(yield func([]string, int) bool) {
		pairs := d.pairs
		for i, section := range d.sections {
			if i != topSection && !yield(section.path, section.start) {
				return
			}
			for len(pairs) > 0 && pairs[0].section == i {
				if !yield(pairs[0].path, pairs[0].start) {
					return
				}
				pairs = pairs[1:]
			}
		}
	}
}

// lineNumber returns the line that holds offset, counting from 1.
func (d *Document) lineNumber(offset int) int { return sort.SearchInts(d.lineStarts, offset+1) }

// lineStart returns where the line that holds offset starts.
func (d *Document) lineStart(offset int) int { return d.lineStarts[d.lineNumber(offset)-1] }

// nextLineStart returns where the line after the one that holds offset starts, or else the end of the text.
func (d *Document) nextLineStart(offset int) int {
	if line := d.lineNumber(offset); line < len(d.lineStarts) {
		return d.lineStarts[line]
	}
	return len(d.text)
}

// indent returns the white space that starts the line of offset.
func (d *Document) indent(offset int) string {
	line := d.text[d.lineStart(offset):]
	width := len(line) - len(strings.TrimLeft(line, " \t"))
	return line[:width]
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func isBelow(path, table []string) bool {
	return len(path) > len(table) && hasPrefix(path, table)
}
