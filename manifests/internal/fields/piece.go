package fields

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// piece is a stretch of a reference's text, and where it is written.
type piece struct {
	text string
	// node is nil for a separator, and for a value that must not change.
	node *yamldoc.Node
	// start is where text starts in the node's value.
	start int
	// shared is set for a value that other images may use too.
	shared bool
	// noDigest is set for a value that cannot take a digest after it.
	noDigest bool
}

// wholeValue returns a scalar's value without the white space around it.
func wholeValue(n *yamldoc.Node) piece {
	text := strings.TrimSpace(n.Value)
	return piece{text: text, node: n, start: strings.Index(n.Value, text)}
}

func (p piece) slice(start, end int) piece {
	p.text = p.text[start:end]
	p.start += start
	return p
}

// from returns the rest of the piece, from an index on.
func (p piece) from(start int) piece { return p.slice(start, len(p.text)) }

// last returns the piece's last n bytes.
func (p piece) last(n int) piece { return p.from(len(p.text) - n) }

func (p piece) asShared() *piece {
	p.shared = true
	return &p
}

func (p piece) line() int { return p.node.LineAt(p.start) }

// replace records the edit that puts s in place of the piece.
func (p piece) replace(editor *yamldoc.Editor, s string) {
	editor.Splice(p.node, p.start, p.start+len(p.text), s)
}

func spell(pieces []piece) string {
	if len(pieces) == 1 {
		return pieces[0].text // most values are one piece, and need no copy
	}
	var s strings.Builder
	for _, p := range pieces {
		s.WriteString(p.text)
	}
	return s.String()
}

func afterSeparator(separator string, pieces ...piece) []piece {
	return slices.Concat([]piece{{text: separator}}, pieces)
}

// joinPath returns prefix and rest with one slash between them.
func joinPath(prefix, rest []piece) []piece {
	joined := slices.Concat(prefix, []piece{{text: "/"}}, rest)
	end := &joined[len(prefix)-1]
	end.text = strings.TrimSuffix(end.text, "/")
	return joined
}
