package source

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Edits collects what a rewrite does to every file. The zero value is ready to use.
type Edits struct {
	Found   // for notes
	Created []Created

	files  []*fileEdits // in the order of their first edits
	byFile map[*File]*fileEdits
	later  []func() error
}

// Created is a file that a rewrite adds, such as a chart's values.
type Created struct {
	Input
	Text string
	// CopiedFrom are the files whose values it may repeat.
	CopiedFrom []string
	// Install is set for the values of a chart that the user installs with helm.
	Install *Install
}

// Install is what 'helm install' needs besides the values that a rewrite writes.
type Install struct {
	Name, Version string
	// Source is the name under which a fetched chart loads.
	Source    ref.Ref
	Namespace string
	// Values are the paths of the user's files. Set and SetString are as for helm.
	Values, Set, SetString []string
}

type fileEdits struct {
	file    *File
	roots   []*yamldoc.Node
	editor  yamldoc.Editor
	splices []text.Edit
	// edited is the text with the edits so far, unless more may have come since.
	edited *string
}

// YAML returns the editor for the nodes of a file. Ask for it anew after a call of Text or Texts.
func (e *Edits) YAML(file *File) *yamldoc.Editor {
	of := e.of(file)
	of.edited = nil
	return &of.editor
}

// Splice records edits of a file's text.
func (e *Edits) Splice(file *File, edits ...text.Edit) {
	of := e.of(file)
	of.edited = nil
	of.splices = append(of.splices, edits...)
}

// Documents returns the same nodes to all who edit a file, so that what they add to one map or list is joined.
func (e *Edits) Documents(file *File) []*yamldoc.Node {
	of := e.of(file)
	if of.roots == nil {
		of.roots, _ = file.Documents()
	}
	return of.roots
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

// Text returns the text of a file with the edits so far, whether or not the file is editable.
func (e *Edits) Text(file *File) (string, error) { return e.of(file).text() }

// Texts returns the new text of each editable file that changes. It may be called again after further edits
// to other nodes.
func (e *Edits) Texts() (map[*File]string, error) {
	texts := map[*File]string{}
	for _, edited := range e.files {
		if !edited.file.Editable() {
			continue
		}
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

// Changes reports whether there is anything to write, or would be if every file were editable.
func (e *Edits) Changes() bool {
	return slices.ContainsFunc(e.files, func(edited *fileEdits) bool {
		content, err := edited.text()
		return err != nil || content != edited.file.Text
	})
}

// Applied returns a reader of the files as they would be with the edits so far.
func (e *Edits) Applied(files *Files) (*Files, error) {
	texts, err := e.Texts()
	return files.With(texts, e.Created), err
}

func (f *fileEdits) text() (string, error) {
	if f.edited != nil {
		return *f.edited, nil
	}
	nodeEdits, err := f.editor.Edits()
	if err != nil {
		return "", fmt.Errorf("cannot rewrite %s: %w", f.file.Label(), err)
	}
	content, err := text.Apply(f.file.Text, slices.Concat(f.splices, nodeEdits))
	if err != nil {
		return "", fmt.Errorf("cannot rewrite %s: %w", f.file.Label(), err)
	}
	f.edited = &content
	return content, nil
}
