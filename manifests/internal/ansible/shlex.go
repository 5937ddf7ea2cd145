package ansible

// This file splits a host's line as Python's shlex does. No library gives the offsets that an edit needs.

import (
	"errors"
	"strings"
)

// word is a word without its quotes and escapes, and where it stands in the line with them.
type word struct {
	text       string
	start, end int
}

// splitWords returns the words before any comment. The line starts with a word.
func splitWords(line string) ([]word, error) {
	var words []word
	at := 0
	for at < len(line) && line[at] != '#' {
		w, err := readWord(line, at)
		if err != nil {
			return nil, err
		}
		words = append(words, w)
		rest := strings.TrimLeft(line[w.end:], " \t")
		at = len(line) - len(rest)
	}
	return words, nil
}

const noQuote = byte(0)

func readWord(line string, start int) (word, error) {
	var content strings.Builder
	quote := noQuote // the mark that is open
	at := start
	for ; at < len(line); at++ {
		c := line[at]
		if quote == noQuote && endsWord(c) {
			break
		}
		switch {
		case c == quote:
			quote = noQuote
		case quote == noQuote && isQuote(c):
			quote = c
		case startsEscape(line[at:], quote):
			at++
			content.WriteByte(line[at])
		default:
			content.WriteByte(c)
		}
	}
	if quote != noQuote {
		return word{}, errors.New("a quotation mark is not closed")
	}
	return word{text: content.String(), start: start, end: at}, nil
}

func endsWord(c byte) bool { return c == ' ' || c == '\t' || c == '#' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

// startsEscape reports whether s starts with a backslash that stands for the character after it.
func startsEscape(s string, quote byte) bool {
	if len(s) < 2 || s[0] != '\\' {
		return false
	}
	if quote == '"' {
		return s[1] == '"' || s[1] == '\\'
	}
	return quote == noQuote
}
