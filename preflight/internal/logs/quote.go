package logs

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

const (
	// maxQuote is the length of a quotation: about four lines of a terminal.
	maxQuote = 300
	// longestWord bounds how far a quotation grows so as to start and end with a whole word.
	longestWord = 80
	// secretReach is how much is kept on either side of a quotation, to show whether a word in it is a secret.
	secretReach = 400
)

// Quote is a passage and the line on which it starts.
type Quote struct {
	Line int

	passage      string
	surroundings string // the passage included
}

// Text returns the passage on one line, shortened, and with no secret in it.
func (q Quote) Text() string {
	surroundings := withoutSecrets(q.surroundings)
	words := strings.Fields(withoutSecrets(q.passage))
	for i, word := range words {
		// The passage may have been cut between a secret and what announces it.
		if !strings.Contains(surroundings, word) {
			words[i] = redact.Hidden
		}
	}
	return strings.ToValidUTF8(shorten(strings.Join(words, " ")), "")
}

// withoutSecrets looks twice: some secrets show by their lines, and others only once the lines are joined.
func withoutSecrets(raw string) string {
	return redact.Text(tidy(redact.Text(raw)))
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
	return Quote{
		Line:         s.line + strings.Count(s.raw[:start], "\n"),
		passage:      s.raw[start:end],
		surroundings: s.raw[max(0, start-secretReach):min(len(s.raw), end+secretReach)],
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
