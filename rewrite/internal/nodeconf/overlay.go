package nodeconf

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

// overlay is a node's files as they will be once the planned ones are written. It implements runtimes.Files.
type overlay struct {
	disk    runtimes.Files // nil for an empty node
	planned []File
}

// put plans a file. If it is planned already, it stays secret and keeps the greater action.
func (o *overlay) put(file File) {
	earlier := o.find(file.Path)
	if earlier == nil {
		o.planned = append(o.planned, file)
		return
	}
	earlier.Text = file.Text
	earlier.Secret = earlier.Secret || file.Secret
	earlier.Action = max(earlier.Action, file.Action)
}

func (o *overlay) find(path string) *File {
	for i := range o.planned {
		if o.planned[i].Path == path {
			return &o.planned[i]
		}
	}
	return nil
}

func (o *overlay) ReadText(path string) (string, error) {
	if file := o.find(path); file != nil {
		return file.Text, nil
	}
	if o.disk == nil {
		return "", fs.ErrNotExist
	}
	return o.disk.ReadText(path)
}

func (o *overlay) ReadDir(folder string) ([]fs.DirEntry, error) {
	const separator = string(filepath.Separator)
	entries, err := o.readDiskDir(folder)
	for _, file := range o.planned {
		relative, isBelow := strings.CutPrefix(file.Path, folder+separator)
		name, _, isFolder := strings.Cut(relative, separator)
		if isBelow && !hasEntry(entries, name) {
			entries = append(entries, plannedEntry{name: name, isFolder: isFolder})
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	if len(entries) > 0 && errors.Is(err, fs.ErrNotExist) {
		return entries, nil // the folder is still to be made
	}
	return entries, err
}

func (o *overlay) readDiskDir(folder string) ([]fs.DirEntry, error) {
	if o.disk == nil {
		return nil, fs.ErrNotExist
	}
	return o.disk.ReadDir(folder)
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
}

// plannedEntry is a folder entry that is not on the disk yet. Package runtimes asks for only its name and kind.
type plannedEntry struct {
	fs.DirEntry
	name     string
	isFolder bool
}

func (e plannedEntry) Name() string { return e.name }
func (e plannedEntry) IsDir() bool  { return e.isFolder }
