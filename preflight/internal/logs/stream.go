package logs

// This file cuts a log into statements as it is read, so that the log is never in memory as a whole.

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"
)

const (
	// maxStatement bounds a run of text with no header. The longest real statements, described pods, are a
	// tenth of it.
	maxStatement = 256 << 10
	// lookAhead is what must be at hand to tell where a statement ends.
	lookAhead = maxStatement + headerSize
)

var mailQuote = regexp.MustCompile(`(?m)^(?:[ \t]*>)+`)

// stream is a log that is being read.
type stream struct {
	in   *bufio.Reader
	rest string // read, and not yet cut
	end  error  // why there is no more: io.EOF, or a fault
}

// eachStatement visits the parts of a log. Each is valid until the next. If the log breaks off, all that came
// before is still visited.
func eachStatement(log io.Reader, visit func(*statement)) error {
	text := &stream{in: bufio.NewReader(log)}
	s := &statement{line: 1}
	for text.fill() {
		s.raw = text.cut()
		s.squeeze()
		visit(s)
		s.line += strings.Count(s.raw, "\n")
	}
	if errors.Is(text.end, io.EOF) {
		return nil
	}
	return text.end
}

// fill reads on until the next statement is at hand. It reports whether there is one.
func (t *stream) fill() bool {
	for t.end == nil && len(t.rest) < lookAhead {
		lines := t.readLines()
		if strings.HasPrefix(lines, ">") || strings.Contains(lines, "\n>") {
			lines = mailQuote.ReplaceAllString(lines, "")
		}
		t.rest += lines
	}
	return t.rest != ""
}

// readLines returns the next lookAhead bytes or so. They end with a line, unless that is very long.
func (t *stream) readLines() string {
	var lines strings.Builder
	for t.end == nil && lines.Len() < lookAhead {
		line, err := t.in.ReadSlice('\n')
		lines.Write(line)
		if !errors.Is(err, bufio.ErrBufferFull) {
			t.end = err
		}
	}
	return lines.String()
}

// cut returns a copy of the next statement, so that what is kept of it keeps none of its neighbours.
func (t *stream) cut() string {
	length := statementLength(t.rest[:min(len(t.rest), lookAhead)])
	if length > maxStatement {
		length = lastBreak(t.rest[:maxStatement])
	}
	raw := strings.Clone(t.rest[:length])
	t.rest = t.rest[length:]
	return raw
}

// lastBreak returns the place at which cutting a text does the least harm.
func lastBreak(text string) int {
	for _, separator := range []string{"\n", `\n`, " "} {
		if i := strings.LastIndex(text, separator); i > len(text)/2 {
			return i + len(separator)
		}
	}
	return len(text)
}
