package logs

import (
	"regexp"
	"strings"
)

const (
	// maxQuote is the length of a quotation: about four lines of a terminal.
	maxQuote = 300
	// longestWord bounds how far a quotation grows so as to start and end with a whole word.
	longestWord = 80
)

// Quote is a passage and the line on which it starts.
type Quote struct {
	Line int
	Text string
}

// quote returns the passage between two places, made up to whole words.
func (s *statement) quote(start, end int) Quote {
	last := min(end, len(s.rawOffsets)) - 1
	return s.quoteRaw(int(s.rawOffsets[start]), int(s.rawOffsets[last])+1)
}

// quoteRaw is quote for two raw places.
func (s *statement) quoteRaw(start, end int) Quote {
	earliest := max(0, start-longestWord)
	for start > earliest && s.raw[start-1] > ' ' {
		start--
	}
	latest := min(len(s.raw), end+longestWord)
	for end < latest && s.raw[end] > ' ' {
		end++
	}
	text := shorten(tidy(s.raw[start:end]))
	return Quote{
		Line: s.line + strings.Count(s.raw[:start], "\n"),
		Text: strings.ToValidUTF8(text, ""),
	}
}

// quoteNoise is a colour code, or an escaped quote. Its group is the quote itself.
var quoteNoise = regexp.MustCompile(colourCode + `|\\+(")`)

// tidy puts a passage on one line, with no colours and no backslashes before quotes.
func tidy(passage string) string {
	plain := quoteNoise.ReplaceAllString(passage, "$1")
	return strings.Join(strings.Fields(plain), " ")
}

// shorten leaves out the middle of a long passage, between words.
func shorten(text string) string {
	if len(text) <= maxQuote {
		return text
	}
	head := text[:maxQuote/2]
	if space := strings.LastIndexByte(head, ' '); space > 0 {
		head = head[:space]
	}
	tail := text[len(text)-maxQuote/2:]
	if _, wholeWords, ok := strings.Cut(tail, " "); ok {
		tail = wholeWords
	}
	return head + " ... " + tail
}

// lineStart returns the place from which to quote the line that holds i.
func (s *statement) lineStart(i int) int {
	earliest := max(0, i-maxQuote/2)
	for i > earliest && !s.startsLine(i) {
		i--
	}
	return i
}

// lineEnd returns the place up to which to quote the line that holds i.
func (s *statement) lineEnd(i int) int {
	latest := min(len(s.text), i+maxQuote/2)
	for i < latest && !s.startsLine(i) {
		i++
	}
	return i
}
