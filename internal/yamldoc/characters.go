package yamldoc

// This file moves about in a document's text. Each function takes an offset and returns one.

import "strings"

// flowPunctuation has a meaning within brackets and braces, so it ends a word and cannot stand in a plain scalar there.
const flowPunctuation = ",[]{}"

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// isUnicodeBreak reports whether r is one of the line breaks that YAML 1.1 has beyond ASCII.
func isUnicodeBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

// hasOneOf reports whether the byte at an offset is one of chars. Beyond the end there is none.
func hasOneOf(s string, at int, chars string) bool {
	return at < len(s) && strings.IndexByte(chars, s[at]) >= 0
}

func skipSpace(s string, at int) int {
	for at < len(s) && isSpace(s[at]) {
		at++
	}
	return at
}

func skipSpaceAndComments(s string, at int) int {
	at = skipSpace(s, at)
	for hasOneOf(s, at, "#") {
		at = skipSpace(s, lineEnd(s, at))
	}
	return at
}

func wordEnd(s string, at int) int {
	for at < len(s) && !hasOneOf(s, at, " \t\r\n"+flowPunctuation) {
		at++
	}
	return at
}

// nullEnd returns where a word for null ends, or at itself if none starts there.
func nullEnd(s string, at int) int {
	end := wordEnd(s, at)
	switch s[at:end] {
	case "null", "Null", "NULL", "~":
		return end
	}
	return at
}

func lineStart(s string, at int) int { return strings.LastIndexAny(s[:at], "\r\n") + 1 }

func lineEnd(s string, at int) int {
	if i := strings.IndexAny(s[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(s)
}
