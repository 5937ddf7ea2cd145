package shell

// This file lists the images that words name, and moves them where the start of each name is written.

import (
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Images are those of one file, and their place. Each is only likely, since a line of a script may never run.
type Images struct {
	File *source.File
	// Rule names the format, for the findings' origins.
	Rule string
	Out  *source.Found

	names map[*source.Finding]Word
	// mentions use an image that is there already. fixed is the text that has some other use.
	mentions []Word
	fixed    []part
}

// Add lists an image that is pulled on a line. A name that is open is a gap.
func (i *Images) Add(name Word, line int, detail string) {
	image, err := ref.Parse(name.String())
	if err != nil || name.IsOpen() {
		i.gapOpen(name, line)
		return
	}
	for _, listed := range i.names {
		if listed.equal(name) {
			return
		}
	}
	if at := name.parts[0].at; at != nowhere {
		line = text.Line(i.File.Text, at)
	}
	finding := &source.Finding{
		Ref:      image,
		Spelling: name.String(),
		Origin:   i.File.Origin(line, i.Rule, detail),
		Likely:   true,
		Place:    i,
	}
	if i.names == nil {
		i.names = map[*source.Finding]Word{}
	}
	i.names[finding] = name
	i.fixed = append(i.fixed, name.parts[1:]...)
	i.Out.Add(finding)
}

func (i *Images) gapOpen(name Word, line int) {
	host, _, hasPath := strings.Cut(name.String(), "/")
	if hasPath && (ref.Ref{Host: host}).Internal() {
		return
	}
	i.Out.Gapf(record.GapPlaceholder, i.File.Origin(line, "", ""),
		"the name of the image %q is known only when this file is run, so it is not listed", name).
		WithFix("add the image with --image, and accept this gap; " +
			"if the site never runs the file, leave it out with --skip")
}

// Mention records a word that must change with an image of the same name, as in 'docker save NAME'.
func (i *Images) Mention(name Word) { i.mentions = append(i.mentions, name) }

// Fix records words that are no images, and that a rewrite must not change.
func (i *Images) Fix(words ...Word) {
	for _, word := range words {
		i.fixed = append(i.fixed, word.parts...)
	}
}

// Repoint implements source.Place.
func (i *Images) Repoint(moves []*source.Move, edits *source.Edits) error {
	var made []text.Edit
	for _, move := range moves {
		if move.Stays() {
			continue
		}
		names := i.namesOf(move.Ref)
		if slices.ContainsFunc(names, func(name Word) bool { return len(name.parts) > 1 }) {
			move.Unpinned(edits)
		}
		if more, possible := i.editsFor(names, move.To, made); possible {
			made = append(made, more...)
			continue
		}
		edits.Gapf(record.GapNotRepointed, move.Origin,
			"%s is left alone, since its name is put together from parts that have other uses", move.Ref).
			WithFix("give it the name %s by hand; or point the nodes at the mirror with 'airgap config', "+
				"and accept this gap", move.To)
		move.To = move.Ref
	}
	edits.Splice(i.File, made...)
	return nil
}

// namesOf returns every word that names an image.
func (i *Images) namesOf(image ref.Ref) []Word {
	isOther := func(name Word) bool {
		named, err := ref.Parse(name.String())
		return err != nil || named != image
	}
	return slices.DeleteFunc(slices.AppendSeq(slices.Clone(i.mentions), maps.Values(i.names)), isOther)
}

// editsFor returns the edits that give some words a new name, if they spoil neither those made nor any fixed text.
func (i *Images) editsFor(names []Word, to ref.Ref, made []text.Edit) ([]text.Edit, bool) {
	var edits []text.Edit
	for _, name := range names {
		head := name.parts[0]
		rest := name.String()[len(head.text):]
		newHead, endsAlike := strings.CutSuffix(source.Respell(name.String(), to), rest)
		edit := text.Edit{Start: head.at, End: head.at + len(head.text), Text: newHead}
		overlaps := func(start, end int) bool { return start < edit.End && edit.Start < end }
		isSpoilt := func(p part) bool { return p.at != nowhere && overlaps(p.at, p.at+len(p.text)) }
		conflicts := func(other text.Edit) bool { return other != edit && overlaps(other.Start, other.End) }
		isShared := slices.ContainsFunc(i.fixed, isSpoilt) || slices.ContainsFunc(slices.Concat(made, edits), conflicts)
		if head.at == nowhere || !endsAlike || isShared {
			return nil, false
		}
		edits = append(edits, edit)
	}
	return edits, true
}
