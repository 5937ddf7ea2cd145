package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
)

// ParseJSON is Parse for a text that must be JSON.
func ParseJSON(s string) ([]*Node, error) {
	d := &document{text: s}
	if err := d.parseJSON(); err != nil {
		return nil, err
	}
	return d.roots, nil
}

// parseJSON reads a stream of JSON values. The YAML parser would refuse some: streams, surrogate pairs, long keys.
func (d *document) parseJSON() *Error {
	d.json = true
	decoder := json.NewDecoder(strings.NewReader(d.text))
	decoder.UseNumber()
	tree := jsonTree{doc: d}
	for {
		at := d.nextTokenAt(int(decoder.InputOffset()))
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			if len(tree.open) == 0 {
				return nil
			}
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return &Error{Line: d.linesBefore + text.Line(d.text, at), Message: err.Error()}
		}
		tree.add(token, at)
		if len(tree.open) > maxDepth {
			return d.tooDeep(text.Line(d.text, at))
		}
	}
}

// nextTokenAt passes over what the decoder gives no token for.
func (d *document) nextTokenAt(at int) int {
	for hasOneOf(d.text, at, " \t\r\n,:") {
		at++
	}
	return at
}

// jsonTree builds a document's nodes from its tokens.
type jsonTree struct {
	doc *document
	// open holds the maps and lists that have begun and not yet ended, the innermost last.
	open []*Node
}

func (t *jsonTree) add(token json.Token, offset int) {
	if token == json.Delim('}') || token == json.Delim(']') {
		t.open = t.open[:len(t.open)-1]
		return
	}
	n := jsonNode(token)
	n.doc = t.doc
	n.column = int32(offset)
	if len(t.open) == 0 {
		t.doc.roots = append(t.doc.roots, n)
	} else {
		parent := t.open[len(t.open)-1]
		parent.content = append(parent.content, n)
		parent.written++
	}
	if n.Kind != Scalar {
		t.open = append(t.open, n)
	}
}

// jsonNode returns the node that a token starts.
func jsonNode(token json.Token) *Node {
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			return &Node{Kind: List, style: flow}
		}
		return &Node{Kind: Map, style: flow}
	case string:
		return &Node{Kind: Scalar, Value: token, style: doubleQuoted}
	case nil:
		return &Node{Kind: Scalar, null: true}
	default:
		return &Node{Kind: Scalar, Value: fmt.Sprint(token)}
	}
}
