package tomldoc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Error is a text that is not TOML, or that cannot take a change.
type Error struct {
	Line    int // 0 if unknown
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// decodeError converts an error of the TOML library, which offers its message only with its own name in front.
func decodeError(err error) *Error {
	converted := &Error{Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		converted.Line, _ = located.Position()
	}
	return converted
}

// Parse reads a TOML text. Its error is an *Error.
func Parse(content string) (*Document, error) {
	d := &Document{
		text:       content,
		data:       map[string]any{},
		lineStarts: findLineStarts(content),
		sections:   []section{{end: len(content)}},
	}
	// The decoder finds what the parser leaves: keys and tables that are defined twice.
	if err := toml.Unmarshal([]byte(content), &d.data); err != nil {
		return nil, decodeError(err)
	}

	var parser unstable.Parser
	parser.Reset([]byte(content))
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			d.recordPair(node, d.lastSection().path, false)
		} else {
			d.recordHeader(node)
		}
	}
	if err := parser.Error(); err != nil {
		return nil, &Error{Message: err.Error()}
	}
	return d, nil
}

// Decode stores the document in v, by the "toml" tags of its fields. A value that does not fit gives an *Error.
func (d *Document) Decode(v any) error {
	err := toml.Unmarshal([]byte(d.text), v)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		return decodeError(located)
	}
	return err
}

func findLineStarts(content string) []int {
	starts := []int{0}
	for i := range len(content) {
		if content[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return starts
}

func (d *Document) lastSection() *section { return &d.sections[len(d.sections)-1] }

func (d *Document) recordHeader(node *unstable.Node) {
	key := readKey(node)
	start := d.lineStart(key.start)
	d.lastSection().end = start
	d.sections = append(d.sections, section{path: key.parts, start: start, end: len(d.text)})
}

// recordPair records a "key = value" of the table at base, and all that its value holds.
func (d *Document) recordPair(node *unstable.Node, base []string, inBraces bool) {
	key := readKey(node)
	// Callers get this path, and an append of theirs must not write into it.
	path := slices.Clip(slices.Concat(base, key.parts))
	fromValue := strings.TrimLeft(d.text[key.end:], " \t=")
	_, end := span(node)
	d.pairs = append(d.pairs, pair{
		path:          path,
		section:       len(d.sections) - 1,
		baseLength:    len(base),
		start:         key.start,
		valueStart:    len(d.text) - len(fromValue),
		end:           end,
		inBraces:      inBraces,
		isInlineTable: node.Value().Kind == unstable.InlineTable,
	})
	d.recordValue(node.Value(), path)
}

func (d *Document) recordValue(node *unstable.Node, path []string) {
	if node.Kind == unstable.String {
		d.recordString(node, path)
	}
	for children := node.Children(); children.Next(); {
		child := children.Node()
		if child.Kind == unstable.KeyValue {
			d.recordPair(child, path, true)
		} else {
			d.recordValue(child, path)
		}
	}
}

func (d *Document) recordString(node *unstable.Node, path []string) {
	quoteStart, quoteEnd := span(node)
	quote := openingQuote(d.text[quoteStart:quoteEnd])
	end := quoteEnd - len(quote)
	content := trimLeadingNewline(d.text[quoteStart+len(quote) : end])
	start := end - len(content)
	d.strings = append(d.strings, String{
		Path:       path,
		Value:      string(node.Data),
		Start:      start,
		End:        end,
		Line:       d.lineNumber(start),
		quote:      quote,
		quoteStart: quoteStart,
	})
}

func openingQuote(quoted string) string {
	single := quoted[:1]
	if triple := strings.Repeat(single, 3); strings.HasPrefix(quoted, triple) {
		return triple
	}
	return single
}

// trimLeadingNewline drops a line end straight after the opening quotes, which is no part of the value.
func trimLeadingNewline(content string) string {
	if rest, ok := strings.CutPrefix(content, "\r\n"); ok {
		return rest
	}
	return strings.TrimPrefix(content, "\n")
}

// dottedKey is the key of a header or a pair, as it is written.
type dottedKey struct {
	parts      []string
	start, end int
}

func readKey(node *unstable.Node) dottedKey {
	var key dottedKey
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		start, end := span(part)
		if len(key.parts) == 0 {
			key.start = start
		}
		key.end = end
		key.parts = append(key.parts, string(part.Data))
	}
	return key
}

func span(node *unstable.Node) (start, end int) {
	return int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)
}
