package tomldoc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
)

// insertKey returns the edit that adds a key, in the style of the text around it.
func (d *Document) insertKey(path []string, value any) text.Edit {
	table := path[:len(path)-1]
	key := Key(path[len(table):]...)
	if inline, ok := d.enclosingInlineTable(table); ok {
		return d.insertInBraces(inline, Key(path[len(inline.path):]...)+" = "+Format(value))
	}

	formatted := d.formatInOwnStyle(value)
	for i, section := range d.sections {
		if slices.Equal(section.path, table) {
			place := d.placeInSection(i, key)
			return d.insertLines(place.offset, place.indent+key+" = "+formatted)
		}
	}
	// A table that dotted keys have made cannot be opened again with a header.
	if sibling, ok := d.lastDottedKeyOf(table); ok {
		place := d.placeAfter(sibling)
		return d.insertLines(place.offset, place.indent+Key(path[sibling.baseLength:]...)+" = "+formatted)
	}
	return d.appendSection(table, key+" = "+formatted)
}

// enclosingInlineTable returns the innermost inline table that is, or would hold, the given table.
func (d *Document) enclosingInlineTable(table []string) (pair, bool) {
	for _, pair := range slices.Backward(d.pairs) {
		if pair.isInlineTable && hasPrefix(table, pair.path) {
			return pair, true
		}
	}
	return pair{}, false
}

// lastDottedKeyOf returns the last pair whose own key, not a header, leads into the table.
func (d *Document) lastDottedKeyOf(table []string) (pair, bool) {
	for _, pair := range slices.Backward(d.pairs) {
		hasDeeperHeader := pair.baseLength > len(table)
		if pair.inBraces || hasDeeperHeader {
			continue
		}
		if isBelow(pair.path, table) {
			return pair, true
		}
	}
	return pair{}, false
}

func (d *Document) insertInBraces(inline pair, assignment string) text.Edit {
	lastEnd := 0
	for _, member := range d.pairs {
		if member.start > inline.valueStart && member.end < inline.end {
			lastEnd = max(lastEnd, member.end)
		}
	}
	if lastEnd == 0 {
		return insertion(inline.valueStart+len("{"), assignment)
	}
	return insertion(lastEnd, ", "+assignment)
}

// linePlace is where a new line goes, and how it is indented.
type linePlace struct {
	offset int
	indent string
}

func (d *Document) placeAfter(previous pair) linePlace {
	return linePlace{offset: d.nextLineStart(previous.end), indent: d.indent(previous.start)}
}

func (d *Document) placeInSection(index int, key string) linePlace {
	section := d.sections[index]
	var pairs []pair
	for _, pair := range d.pairs {
		if pair.section == index && !pair.inBraces {
			pairs = append(pairs, pair)
		}
	}
	// A reader looks for the setting where the template has it commented out.
	if comment, ok := d.findCommentedOut(key, section, pairs); ok {
		return linePlace{offset: d.nextLineStart(comment), indent: d.indent(comment)}
	}
	switch {
	case len(pairs) > 0:
		return d.placeAfter(pairs[len(pairs)-1])
	case index != topSection:
		return linePlace{offset: d.nextLineStart(section.start), indent: d.indent(section.start) + d.keyIndent()}
	case len(d.sections) == 1:
		return linePlace{offset: len(d.text)} // after the comments, which are all that the text has
	default:
		return linePlace{offset: 0}
	}
}

// findCommentedOut returns the offset of the section's last line of the form "# key = ...".
func (d *Document) findCommentedOut(key string, in section, pairs []pair) (int, bool) {
	pattern := regexp.MustCompile(`(?m)^[ \t]*#+[ \t]*` + regexp.QuoteMeta(key) + `[ \t]*=`)
	matches := pattern.FindAllStringIndex(d.text[in.start:in.end], -1)
	for _, match := range slices.Backward(matches) {
		// A line of a long string may look like a comment.
		if offset := in.start + match[0]; !isInsideAny(offset, pairs) {
			return offset, true
		}
	}
	return 0, false
}

func isInsideAny(offset int, pairs []pair) bool {
	for _, pair := range pairs {
		if pair.start < offset && offset < pair.end {
			return true
		}
	}
	return false
}

func (d *Document) appendSection(table []string, assignment string) text.Edit {
	header := Key(table...)
	if d.prefersSingleQuotes() && !strings.ContainsAny(header, `'\`) {
		header = strings.ReplaceAll(header, `"`, "'")
	}
	var lines []string
	isBlank := strings.TrimSpace(d.text) == ""
	endsInBlankLine := strings.HasSuffix(strings.ReplaceAll(d.text, "\r", ""), "\n\n")
	if !isBlank && !endsInBlankLine {
		lines = append(lines, "")
	}
	lines = append(lines, "["+header+"]", d.keyIndent()+assignment)
	return d.insertLines(len(d.text), lines...)
}

// insertLines inserts at the start of a line or at the end of the text, which keeps its lack of a final newline.
func (d *Document) insertLines(offset int, lines ...string) text.Edit {
	newline := text.Newline(d.text)
	added := strings.Join(lines, newline)
	if offset != d.lineStart(offset) {
		return insertion(offset, newline+added)
	}
	return insertion(offset, added+newline)
}

func insertion(offset int, added string) text.Edit {
	return text.Edit{Start: offset, End: offset, Text: added}
}

// keyIndent returns how much further than their header the document indents keys.
func (d *Document) keyIndent() string {
	for _, pair := range d.pairs {
		if pair.section != topSection {
			headerIndent := d.indent(d.sections[pair.section].start)
			return strings.TrimPrefix(d.indent(pair.start), headerIndent)
		}
	}
	return ""
}

// formatInOwnStyle is Format with the kind of quotes that the document has.
func (d *Document) formatInOwnStyle(value any) string {
	plain, isString := value.(string)
	if !isString || !fitsSingleQuotes(plain) {
		return Format(value)
	}
	if d.prefersSingleQuotes() {
		return "'" + plain + "'"
	}
	return Quote(plain)
}

// prefersSingleQuotes reports whether the document has only those, as containerd 2 writes them.
func (d *Document) prefersSingleQuotes() bool {
	if strings.Contains(d.text, `"`) {
		return false
	}
	// An apostrophe in a comment says nothing, so look for a string or a quoted header.
	return len(d.strings) > 0 || strings.Contains(d.text, "']")
}
