package yamldoc

// This file finds the text behind each byte of a scalar's value, through quotes, escapes and folded lines.

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// span is a range of a document's text.
type span struct{ start, end int }

func emptySpan(at int) span { return span{at, at} }

// spans returns, for each byte of a scalar's value, the text that gives it.
func (n *Node) spans() []span {
	d := n.doc
	if spans, known := d.spans[n]; known {
		return spans
	}
	if d.spans == nil {
		d.spans = map[*Node][]span{}
	}
	spans, _ := n.align()
	d.spans[n] = spans
	return spans
}

// align walks a scalar's value and its text side by side. It returns the spans, and where the scalar's text ends.
// Every style keeps the order of the characters that are not white space, so only those have to be found.
func (n *Node) align() (spans []span, end int) {
	spans = make([]span, 0, len(n.Value))
	at := n.contentStart()
	end = at
	for len(spans) < len(n.Value) {
		char, size := utf8.DecodeRuneInString(n.Value[len(spans):])
		found := n.find(char, at)
		for range size {
			spans = append(spans, found)
		}
		at = found.end
		if !isFoldable(char) {
			end = at
		}
	}
	if n.isQuoted() {
		closingQuote := n.skipFoldable(at)
		end = min(closingQuote+1, len(n.doc.text))
	}
	return spans, end
}

// contentStart returns the offset after a scalar's opening quote, or after its | or > and the rest of that line.
func (n *Node) contentStart() int {
	switch {
	case n.isQuoted():
		return n.start() + 1
	case n.isBlockScalar():
		return lineEnd(n.doc.text, n.start())
	default:
		return n.start()
	}
}

// find returns the text, from an offset on, that gives the value's next character.
// White space that is not there as such was made by folding, and gets an empty span.
func (n *Node) find(char rune, at int) span {
	if !isFoldable(char) {
		at = n.skipFoldable(at)
	}
	written, width := n.charAt(at)
	if isFoldable(char) && written != char {
		return emptySpan(at)
	}
	return span{at, at + width}
}

func (n *Node) skipFoldable(at int) int {
	for {
		char, width := n.charAt(at)
		if width == 0 || !isFoldable(char) {
			return at
		}
		at += width
	}
}

// escapedBreak stands for a backslash at the end of a line, which gives no character.
const escapedBreak = -1

// isFoldable reports whether a character of the text may be dropped or changed on its way into the value.
func isFoldable(r rune) bool {
	switch r {
	case ' ', '\t', '\r', '\n', escapedBreak:
		return true
	}
	return isUnicodeBreak(r)
}

// charAt decodes the character of a scalar's text that stands at an offset. At the end, the width is 0.
func (n *Node) charAt(at int) (char rune, width int) {
	rest := n.doc.text[min(at, len(n.doc.text)):]
	if n.style == singleQuoted && strings.HasPrefix(rest, "''") {
		return '\'', len("''")
	}
	if n.style == doubleQuoted && startsWithEscape(rest) {
		return decodeEscape(rest)
	}
	return utf8.DecodeRuneInString(rest)
}

// escapeWidth is that of a backslash and the letter after it.
const escapeWidth = 2

var (
	// letterEscapes has the escapes that stand for something else than their letter.
	letterEscapes = map[byte]rune{
		'0': 0, 'a': '\a', 'b': '\b', 't': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r', 'e': '\x1b',
		'N': '\u0085', '_': '\u00a0', 'L': '\u2028', 'P': '\u2029',
		'\n': escapedBreak, '\r': escapedBreak,
	}
	// hexDigits has the escapes that go on with a number, and how long that is.
	hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}
)

func startsWithEscape(s string) bool { return len(s) >= escapeWidth && s[0] == '\\' }

func decodeEscape(s string) (char rune, width int) {
	char, width = decodeHexEscape(s)
	if width == 0 {
		return decodeLetterEscape(s[1]), escapeWidth
	}
	// JSON writes a character beyond 16 bits as two escapes.
	second, secondWidth := decodeHexEscape(s[width:])
	if pair := utf16.DecodeRune(char, second); pair != utf8.RuneError {
		return pair, width + secondWidth
	}
	return char, width
}

func decodeLetterEscape(letter byte) rune {
	if char, ok := letterEscapes[letter]; ok {
		return char
	}
	return rune(letter)
}

// decodeHexEscape returns a width of 0 if s starts with no such escape.
func decodeHexEscape(s string) (char rune, width int) {
	if !startsWithEscape(s) {
		return 0, 0
	}
	digits, isHex := hexDigits[s[1]]
	width = escapeWidth + digits
	if !isHex || len(s) < width {
		return 0, 0
	}
	code, _ := strconv.ParseInt(s[escapeWidth:width], 16, 32) // the parser has checked the digits
	return rune(code), width
}
