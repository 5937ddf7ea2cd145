// Package text reads files as people save them and changes them by splicing, so that no other byte moves.
package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End with Text. Where they are equal it inserts.
type Edit struct {
	Start, End int
	Text       string
}

// Insert returns the edit that puts s before the byte at an offset.
func Insert(offset int, s string) Edit { return Edit{Start: offset, End: offset, Text: s} }

// Apply returns s with the edits made. Equal edits count once, insertions at one place keep their order,
// and edits that overlap are an error.
func Apply(s string, edits []Edit) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, comparePlaces)
	var out strings.Builder
	made := make(map[Edit]bool, len(edits))
	copied := 0 // how much of s is dealt with
	for _, edit := range edits {
		if made[edit] {
			continue
		}
		if edit.Start < copied {
			old := s[edit.Start:edit.End]
			return "", fmt.Errorf("line %d: %q would have to change in two ways at once", Line(s, edit.Start), old)
		}
		out.WriteString(s[copied:edit.Start])
		out.WriteString(edit.Text)
		copied = edit.End
		made[edit] = true
	}
	out.WriteString(s[copied:])
	return out.String(), nil
}

func comparePlaces(a, b Edit) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
}

// Line returns the number, from 1, of the line that holds the byte at offset.
func Line(s string, offset int) int { return strings.Count(s[:offset], "\n") + 1 }

// Newline returns the line end that s uses, for lines that are added to it.
func Newline(s string) string {
	firstLine, _, found := strings.Cut(s, "\n")
	if found && strings.HasSuffix(firstLine, "\r") {
		return "\r\n"
	}
	return "\n"
}
