package source

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// Edits collects what a rewrite does to every file. The zero value is ready to use.
type Edits struct {
	Found   // for notes
	Created []Created

	files  []*fileEdits // in the order of their first edits
	byFile map[*File]*fileEdits
}

// Created is a file that a rewrite adds, such as a chart's values.
type Created struct {
	Input
	Text string
	// CopiedFrom are the files whose values it may repeat.
	CopiedFrom []string
}

type fileEdits struct {
	file    *File
	editor  yamldoc.Editor
	splices []text.Edit
}

// YAML returns the editor for the nodes of a file.
func (e *Edits) YAML(file *File) *yamldoc.Editor { return &e.of(file).editor }

// Splice records edits of a file's text.
func (e *Edits) Splice(file *File, edits ...text.Edit) {
	of := e.of(file)
	of.splices = append(of.splices, edits...)
}

func (e *Edits) of(file *File) *fileEdits {
	if e.byFile == nil {
		e.byFile = map[*File]*fileEdits{}
	}
	if e.byFile[file] == nil {
		e.byFile[file] = &fileEdits{file: file}
		e.files = append(e.files, e.byFile[file])
	}
	return e.byFile[file]
}

// Texts returns the new text of each file that changes. It may be called again after further edits
// to other nodes.
func (e *Edits) Texts() (map[*File]string, error) {
	texts := map[*File]string{}
	for _, edited := range e.files {
		content, err := edited.text()
		if err != nil {
			return nil, err
		}
		if content != edited.file.Text {
			texts[edited.file] = content
		}
	}
	return texts, nil
}

func (f *fileEdits) text() (string, error) {
	nodeEdits, err := f.editor.Edits()
	if err != nil {
		return "", fmt.Errorf("cannot rewrite %s: %w", f.file.Label(), err)
	}
	content, err := text.Apply(f.file.Text, slices.Concat(f.splices, nodeEdits))
	if err != nil {
		return "", fmt.Errorf("cannot rewrite %s: %w", f.file.Label(), err)
	}
	return content, nil
}

// EncodeChildren puts each decoded file that has changed back into its parent. Call it once, after all other edits.
func (e *Edits) EncodeChildren() error {
	deepest := 0
	for _, edited := range e.files {
		deepest = max(deepest, edited.file.depth())
	}
	// Encoding a file edits its parent, so the deepest go first.
	for depth := deepest; depth > 0; depth-- {
		if err := e.encodeAt(depth); err != nil {
			return err
		}
	}
	return nil
}

func (e *Edits) encodeAt(depth int) error {
	for _, edited := range e.files {
		if edited.file.depth() != depth {
			continue
		}
		content, err := edited.text()
		if err != nil {
			return err
		}
		if content == edited.file.Text {
			continue
		}
		if err := edited.file.Encode(content, e); err != nil {
			return err
		}
	}
	return nil
}

// depth counts the files that f was decoded from.
func (f *File) depth() int {
	if f.DecodedFrom == nil {
		return 0
	}
	return f.DecodedFrom.depth() + 1
}
