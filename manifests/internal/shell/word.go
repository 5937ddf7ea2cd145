package shell

import (
	"regexp"
	"slices"
	"strings"
)

// Word is a text that knows where each part of it is written.
type Word struct{ parts []part }

type part struct {
	text string
	// at is the offset of the text in the file, or nowhere.
	at      int
	unknown unknown
}

const nowhere = -1

// unknown says who decides an open part.
type unknown int

const (
	byCaller  unknown = iota + 1 // an argument, or a variable of the environment
	byProgram                    // the output of a command, and all else
)

// Literal returns the text that stands at an offset of a file.
func Literal(text string, offset int) Word {
	if text == "" {
		return Word{}
	}
	return Word{[]part{{text: text, at: offset}}}
}

// Piped stands for an argument that comes from standard input.
func Piped() Word { return open(computed, byProgram) }

func open(name string, by unknown) Word {
	return Word{[]part{{text: "${" + name + "}", at: nowhere, unknown: by}}}
}

// String returns the text, with ${NAME} for each part that is open.
func (w Word) String() string {
	if len(w.parts) == 1 {
		return w.parts[0].text
	}
	var joined strings.Builder
	for _, p := range w.parts {
		joined.WriteString(p.text)
	}
	return joined.String()
}

// IsOpen reports whether some of the text is known only when the script runs.
func (w Word) IsOpen() bool {
	return slices.ContainsFunc(w.parts, func(p part) bool { return p.unknown != 0 })
}

// IsWhollyOpen reports whether the word is one variable whose value is not known.
func (w Word) IsWhollyOpen() bool { return len(w.parts) == 1 && w.IsOpen() }

func (w Word) isEmpty() bool { return len(w.parts) == 0 }

func (w Word) isCallers() bool { return len(w.parts) == 1 && w.parts[0].unknown == byCaller }

func (w Word) equal(other Word) bool { return slices.Equal(w.parts, other.parts) }

func (w Word) then(more Word) Word { return Word{slices.Concat(w.parts, more.parts)} }

// Slice returns the bytes of the text from start up to end.
func (w Word) Slice(start, end int) Word {
	var sliced Word
	for _, p := range w.parts {
		from := max(start, 0)
		to := min(end, len(p.text))
		start -= len(p.text)
		end -= len(p.text)
		if from >= to {
			continue
		}
		p.text = p.text[from:to]
		if p.at != nowhere {
			p.at += from
		}
		sliced.parts = append(sliced.parts, p)
	}
	return sliced
}

// CutPrefix is strings.CutPrefix.
func (w Word) CutPrefix(prefix string) (Word, bool) {
	text := w.String()
	if !strings.HasPrefix(text, prefix) {
		return w, false
	}
	return w.Slice(len(prefix), len(text)), true
}

// Find returns each match of a pattern or, if that has groups, the first group of each.
func (w Word) Find(pattern *regexp.Regexp) []Word {
	group := 2 * min(pattern.NumSubexp(), 1)
	var found []Word
	for _, match := range pattern.FindAllStringSubmatchIndex(w.String(), -1) {
		found = append(found, w.Slice(match[group], match[group+1]))
	}
	return found
}

// Without drops each match of a pattern, such as the backslashes that protect other characters.
// If the pattern has a group, that is kept.
func (w Word) Without(pattern *regexp.Regexp) Word {
	text := w.String()
	var kept Word
	start := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		kept.parts = append(kept.parts, w.Slice(start, match[0]).parts...)
		start = match[1]
		if len(match) > 2 && match[2] >= 0 {
			start = match[2]
		}
	}
	return kept.then(w.Slice(start, len(text)))
}

var nonBlank = regexp.MustCompile(`\S+`)

// Fields is strings.Fields.
func (w Word) Fields() []Word { return w.Find(nonBlank) }

// Join puts a space between words.
func Join(words []Word) Word {
	var joined Word
	for i, word := range words {
		if i > 0 {
			joined.parts = append(joined.parts, part{text: " ", at: nowhere})
		}
		joined.parts = append(joined.parts, word.parts...)
	}
	return joined
}
