package list

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// table says how the rows of a list are cut into cells, and which cells make up an image.
type table struct {
	separator separator
	// images are the columns that have names. A table may also have a column of registries, and one of tags.
	images        []int
	registry, tag int
}

const noColumn = -1

// noName is what docker lists for an image that has lost its name or its tag.
const noName = "<none>"

func newTable(row line) *table {
	return &table{separator: separatorIn(row), registry: noColumn, tag: noColumn}
}

var imageTitle = regexp.MustCompile(`^(?:(?:container|docker|source|init|sidecar)[ _-]?)?` +
	`(?:images?|repository)(?:[ _-]?(?:name|ref|reference|url|list))?$`)

// readHeader returns the table that a line is the header of, or nil.
func readHeader(header line) *table {
	if header.countImages() > 0 {
		return nil
	}
	t := newTable(header)
	nameColumn := noColumn
	for i, cell := range t.separator.cells(header) {
		switch title := strings.ToLower(strings.Trim(cell.text, quotes)); {
		case imageTitle.MatchString(title):
			t.images = append(t.images, i)
		case title == "name":
			nameColumn = i
		case title == "registry":
			t.registry = i
		case title == "tag", title == "version" && t.tag == noColumn:
			t.tag = i
		}
	}
	if len(t.images) == 0 && nameColumn != noColumn && t.tag != noColumn {
		t.images = []int{nameColumn}
	}
	if len(t.images) == 0 {
		return nil
	}
	return t
}

// guessTable recognises a table with no header that airgap knows: each row has an image with its tag in one
// column, and none in the others.
func guessTable(lines []line) *table {
	rows := slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.countImages() == 0 })
	if len(rows) == 0 || len(rows[0].words) < 2 {
		return nil
	}
	t := newTable(rows[0])
	column := slices.IndexFunc(t.separator.cells(rows[0]), isWholeImage)
	if t.separator == noSeparator || column == noColumn {
		return nil
	}
	for _, row := range rows {
		cells := t.separator.cells(row)
		if len(cells) <= max(column, 1) || !isWholeImage(cells[column]) || row.countImages() > 1 {
			return nil
		}
	}
	t.images = []int{column}
	return t
}

func isWholeImage(cell line) bool {
	return len(cell.words) == 1 && cell.words[0].isImage() && source.HasVersion(cell.words[0].text)
}

// hasRow reports false for a line that is not part of the table, such as a heading or a header of other words.
func (t *table) hasRow(row line) bool {
	cells := t.separator.cells(row)
	if t.separator == noSeparator || len(cells) <= max(slices.Max(t.images), 1) {
		return false
	}
	name := cells[t.images[0]]
	return row.countImages() > 0 || name.couldBeNames() || name.text == noName
}

func (r *reader) readRow(row line) {
	cells := r.table.separator.cells(row)
	textAt := func(column int) string {
		if column == noColumn || column >= len(cells) || len(cells[column].words) == 0 {
			return ""
		}
		return cells[column].words[0].text
	}
	listed := 0
	for _, column := range r.table.images {
		for _, name := range cells[column].words {
			r.addFromCells(row, textAt(r.table.registry), name, textAt(r.table.tag))
			listed++
		}
	}
	if row.countImages() > listed {
		r.failUnclear(row)
	}
}

// addFromCells joins a name to the registry and the tag in its row, if it has none of its own.
func (r *reader) addFromCells(row line, registry string, name word, tag string) {
	if name.text == noName || tag == noName {
		return
	}
	spelling := name.text
	if registry != "" && !strings.HasPrefix(spelling, registry+"/") {
		spelling = registry + "/" + spelling
	}
	if tag != "" && !source.HasVersion(name.text) {
		spelling += ":" + tag
	}
	if spelling == name.text {
		r.addWord(row, name)
		return
	}
	// Nothing pulls from such a table, so a rewrite leaves it.
	add(&source.Finding{Spelling: spelling, Origin: r.file.Origin(row.number, "list", "")}, r.out)
}
