package listing

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// formulaStarts make a spreadsheet run a cell, also in their full-width forms.
	formulaStarts = "=+-@＝＋－＠"
	// numberCharacters are those of what a spreadsheet turns into a number or a date.
	numberCharacters = "0123456789.,-/:eE "
)

// CSV writes one row for each image, attachment, chart and file.
func CSV(out io.Writer, rec *record.Record) error {
	table := [][]string{{"kind", "name", "digest", "size", "platforms", "source", "reason"}}
	for _, listed := range items(rec) {
		name := listed.name
		if listed.kind == kindChart {
			name += ":" + listed.version
		}
		table = append(table, []string{
			listed.kind,
			cell(name),
			listed.digest,
			strconv.FormatInt(listed.size, 10),
			cell(listed.platforms),
			cell(listed.source),
			cell(listed.reason),
		})
	}
	return csv.NewWriter(out).WriteAll(table)
}

// cell keeps a spreadsheet from taking text for a formula or a number, by putting an apostrophe before it.
func cell(text string) string {
	text = strings.Map(blankControl, text)
	if looksLikeNumber(text) {
		return "'" + text
	}
	// Where the list separator is a semicolon, what follows one starts a cell too.
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if looksLikeFormula(part) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func looksLikeNumber(text string) bool {
	text = significantPart(text)
	return text != "" && strings.Trim(text, numberCharacters) == ""
}

func looksLikeFormula(text string) bool {
	return strings.IndexAny(significantPart(text), formulaStarts) == 0
}

// significantPart drops the spaces and quotes that a spreadsheet passes over at the start of a cell.
func significantPart(text string) string { return strings.TrimLeft(text, ` "`) }
