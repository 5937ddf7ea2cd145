package list

import (
	"encoding/csv"
	"regexp"
	"strings"
)

// separator is what stands between the cells of a row.
type separator string

const (
	noSeparator separator = ""
	// padding lines up the columns that kubectl and docker print.
	padding separator = "  "
)

// separators has first those that are least likely to stand inside a cell.
var separators = []separator{"\t", "|", ";", ",", padding}

func separatorIn(row line) separator {
	for _, candidate := range separators {
		if strings.Contains(row.text, string(candidate)) {
			return candidate
		}
	}
	return noSeparator
}

// cells returns a row's cells, of which some may be empty.
func (s separator) cells(row line) []line {
	switch s {
	case noSeparator:
		return []line{row}
	case padding:
		return paddedCells(row)
	default:
		return s.delimitedCells(row)
	}
}

var paddedCell = regexp.MustCompile(`\S+(?: \S+)*`)

func paddedCells(row line) []line {
	var cells []line
	for _, span := range paddedCell.FindAllStringIndex(row.text, -1) {
		cells = append(cells, newLine(row.text[span[0]:span[1]], row.start+span[0], row.number))
	}
	return cells
}

// delimitedCells keeps each cell as it is written, with its quotes, so that a rewrite finds its place.
func (s separator) delimitedCells(row line) []line {
	// The tabs that start a row stand for empty cells. A cell's line break only parts its words.
	text := row.indent + strings.NewReplacer("\r", " ", "\n", " ").Replace(row.text)
	start := row.start - len(row.indent)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = rune(s[0])
	reader.LazyQuotes = true
	values, err := reader.Read()
	if err != nil {
		return []line{row}
	}
	cells := make([]line, len(values))
	end := len(text)
	for i := len(values) - 1; i >= 0; i-- {
		_, column := reader.FieldPos(i)
		from := column - 1
		cells[i] = newLine(text[from:end], start+from, row.number)
		end = from - len(s)
	}
	return cells
}

// quotedLineBreak matches a row of CSV whose last cell so far has opened a quote and not closed it.
var quotedLineBreak = regexp.MustCompile(`(?:^|[,;\t])"(?:[^"]|"")*$`)

// mostLinesOfARow keeps a quote that is never closed from swallowing the list.
const mostLinesOfARow = 20

// rowLength returns the length of the first line of a text, or of its first lines if a cell in quotes runs over them.
func rowLength(text string) int {
	first := lineEnd.FindStringIndex(text)[0]
	hasOpenQuote := strings.Count(text[:first], `"`)%2 == 1
	if !hasOpenQuote || !quotedLineBreak.MatchString(text[:first]) {
		return first
	}
	end := first
	for range mostLinesOfARow {
		next := end + lineEnd.FindStringIndex(text[end:])[1]
		end = next + lineEnd.FindStringIndex(text[next:])[0]
		if strings.Count(text[:end], `"`)%2 == 0 {
			return end
		}
	}
	return first
}
