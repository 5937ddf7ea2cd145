package source

import (
	"context"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Place is what must be edited to move some findings. It is a pointer, since findings are grouped by it.
type Place interface {
	// Repoint records the edits. It is given every finding of the place, those that stay too.
	Repoint(moves []*Move, edits *Edits) error
}

// Owner is what rendered a file, such as a chart with its values. It moves the images that are found there.
type Owner interface {
	// Adopt is shown what each of its files holds, in the order of the files.
	Adopt(file *File, found *Found)
	// Repoint is that of a Place. It checks its own result, by rendering again.
	Repoint(ctx context.Context, moves []*Move, edits *Edits) error
}

// SitePlace names no image, and wants to know the site's registry itself, as an install-config does.
type SitePlace interface {
	// Label returns the path of its file, as messages show it.
	Label() string
	SetSite(site Site, edits *Edits) error
}

// Site is what an installer must know of the site's registry.
type Site struct {
	Registry string // HOST[:PORT][/PREFIX]
	// Releases are those that may be installed, and Mirrors cover their repositories.
	Releases []record.Release
	Mirrors  []Mirror
	CA       string // PEM, or ""
	Auth     string // USER:PASSWORD in base64, or ""
}

// Mirror says where a source repository is in the site's registry.
type Mirror struct{ Source, Mirror string }

// Span is the place of a whole reference in a file's text.
type Span struct {
	File       *File
	Start, End int
}

// Repoint implements Place.
func (s *Span) Repoint(moves []*Move, edits *Edits) error {
	move := moves[0]
	if !move.Stays() {
		edits.Splice(s.File, text.Edit{Start: s.Start, End: s.End, Text: Respell(move.Spelling, move.To)})
	}
	return nil
}

// Value is the place of a whole reference that is one YAML scalar.
type Value struct {
	File *File
	Node *yamldoc.Node
}

// Repoint implements Place.
func (v *Value) Repoint(moves []*Move, edits *Edits) error {
	move := moves[0]
	if !move.Stays() {
		edits.YAML(v.File).Set(v.Node, Respell(move.Spelling, move.To))
	}
	return nil
}

// Editable is the Owner of a file that is edited as any other is, since its Encode can take each edit back.
type Editable struct{}

// Adopt implements Owner.
func (Editable) Adopt(*File, *Found) {}

// Repoint implements Owner. It has the findings' own places make the moves.
func (Editable) Repoint(ctx context.Context, moves []*Move, edits *Edits) error {
	var byPlace []*Move
	for _, move := range moves {
		finding := *move.Finding
		finding.Owner = nil
		byPlace = append(byPlace, &Move{Finding: &finding, To: move.To})
	}
	err := Repoint(ctx, byPlace, edits)
	for i, move := range byPlace {
		moves[i].To = move.To // the place may have given up a pin
	}
	return err
}

// Program is the Owner of what a program has computed, which no edit can change.
type Program struct{ Language string }

// Adopt implements Owner.
func (p *Program) Adopt(*File, *Found) {}

// Repoint implements Owner.
func (p *Program) Repoint(_ context.Context, moves []*Move, edits *Edits) error {
	for _, move := range moves {
		if !move.Stays() {
			edits.Gapf(record.GapNotRepointed, move.Origin, "%s comes out of %s, which airgap does not edit",
				move.Ref, p.Language).
				WithFix("give it the name %s by hand; or point the nodes at the mirror with 'airgap config', "+
					"and accept this gap", move.To)
			move.To = move.Ref
		}
	}
	return nil
}
