package shell

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"mvdan.cc/sh/v3/syntax"

	"github.com/airgap-tools/airgap/internal/text"
)

// Document is a here-document, or a word that serves as one.
type Document struct {
	// Line is that of its first line.
	Line int
	// Editable is false for a word, and in a script that another gives to a shell as text.
	Editable bool

	pieces []piece
}

// piece is a run of literal text or one expansion, and the bytes of the script that it stands for.
type piece struct {
	Word
	start, end int
}

var (
	leadingTabs    = regexp.MustCompile(`(?m)^\t+`)
	documentEscape = regexp.MustCompile(`\\\r?\n|\\([$\\\x60])`) // \x60 is the backtick
)

// NewDocument returns the document that a word is, such as a here-string.
func NewDocument(word Word, line int) *Document {
	return &Document{Line: line, pieces: []piece{{Word: word}}}
}

func (r *reader) document(redirect *syntax.Redirect) *Document {
	d := &Document{Line: r.lineOf(redirect.Hdoc), Editable: r.outerLine == 0}
	isVerbatim := strings.ContainsAny(r.written(redirect.Word).String(), `'"\`)
	for i, p := range redirect.Hdoc.Parts {
		literal, isLiteral := p.(*syntax.Lit)
		if !isLiteral {
			expanded := Join(r.expandPart(p, documentEscape))
			d.pieces = append(d.pieces, piece{expanded, int(p.Pos().Offset()), int(p.End().Offset())})
			continue
		}
		body := r.written(literal)
		if i == len(redirect.Hdoc.Parts)-1 {
			body = body.Slice(0, strings.LastIndexByte(body.String(), '\n')+1) // the parser's range has the end mark
		}
		if redirect.Op == syntax.DashHdoc {
			body = body.Without(leadingTabs)
		}
		if !isVerbatim {
			body = body.Without(documentEscape)
		}
		for _, run := range body.parts {
			d.pieces = append(d.pieces, piece{Word{[]part{run}}, run.at, run.at + len(run.text)})
		}
	}
	return d
}

// Text returns what the command reads.
func (d *Document) Text() Word {
	var whole Word
	for _, p := range d.pieces {
		whole.parts = append(whole.parts, p.parts...)
	}
	return whole
}

// Edits returns the edits of the script after which the document reads as edited. A variable whose value would have
// to change gives way to the new text.
func (d *Document) Edits(edited string) []text.Edit {
	changes := udiff.Strings(d.Text().String(), edited)
	var edits []text.Edit
	start := 0
	for i, p := range d.pieces {
		old := p.String()
		if changed := applyWithin(old, start, changes, i == len(d.pieces)-1); changed != old {
			edits = append(edits, text.Edit{Start: p.start, End: p.end, Text: changed})
		}
		start += len(old)
	}
	return edits
}

// applyWithin returns a part of a text, which begins at start, with the changes that fall in it.
// New text goes into the part in which its change begins.
func applyWithin(old string, start int, changes []udiff.Edit, isLast bool) string {
	var changed strings.Builder
	done := 0
	for _, change := range changes {
		from, to := change.Start-start, change.End-start
		if to < 0 || from >= len(old) && !isLast {
			continue
		}
		if from >= 0 {
			changed.WriteString(old[done:from] + change.New)
		}
		done = min(to, len(old))
	}
	return changed.String() + old[done:]
}
