package logs

import (
	"strings"
	"unicode/utf8"
)

const (
	// escape starts a terminal's control sequence.
	escape = 0x1b
	// longestEncoding is room for any of encodedCharacter's matches, a colour's sequence being the longest.
	longestEncoding = 16
)

// encodedCharacter is what JSON, HTML, terminals and word processors make of quotes and white space.
// Its group is set for a quote.
var encodedCharacter = startsWithAny(
	`(\\u0022|&quot;|&#34;|&#x22;|[“”„])`,
	`\\u00[0-9a-f]{2}`,
	`\\[nrt]`,
	`&\w{2,4};`,
	colourCode,
)

const colourCode = `\x1b\[[0-9;]*[A-Za-z]`

// squeeze sets the statement's squeezed forms from its raw text.
func (s *statement) squeeze() {
	exact := make([]byte, 0, len(s.raw))
	offsets := s.rawOffsets[:0]
	for i := 0; i < len(s.raw); {
		if isPlain(s.raw[i]) {
			exact = append(exact, s.raw[i])
			offsets = append(offsets, int32(i))
			i++
			continue
		}
		isQuote, size := readSpecial(s.raw[i:])
		if isQuote {
			exact = append(exact, '"')
			offsets = append(offsets, int32(i))
		}
		i += size
	}
	s.exact = string(exact)
	s.text = strings.ToLower(s.exact)
	s.rawOffsets = offsets
}

// isPlain reports whether a byte stands for itself: it is visible ASCII, and is used for no escape or markup.
func isPlain(c byte) bool {
	switch c {
	case '\\', '&', '`':
		return false
	}
	return ' ' < c && c < utf8.RuneSelf
}

// readSpecial measures the character or escape at the start of raw. It is dropped, unless it stands for a quote.
func readSpecial(raw string) (isQuote bool, size int) {
	if raw[0] <= ' ' && raw[0] != escape {
		return false, 1
	}
	head := raw[:min(len(raw), longestEncoding)]
	if match := encodedCharacter.FindStringSubmatch(head); match != nil {
		return match[1] != "", len(match[0])
	}
	_, size = utf8.DecodeRuneInString(head)
	return false, size
}

// gap returns what was squeezed out before the byte at i.
func (s *statement) gap(i int) string {
	if i == 0 || i >= len(s.rawOffsets) {
		return ""
	}
	return s.raw[s.rawOffsets[i-1]+1 : s.rawOffsets[i]]
}

// startsLine reports whether a line break was squeezed out before the byte at i.
func (s *statement) startsLine(i int) bool {
	return strings.Contains(s.gap(i), "\n")
}
