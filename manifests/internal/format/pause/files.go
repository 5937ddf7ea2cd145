package pause

// This file gives the runtimes' loader its files, from the disk or from inside another file.

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// scanFiles are the files around one of a runtime's.
type scanFiles interface {
	read(path string) (*source.File, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

// filesAround returns those that a runtime finds beside a file. all are the runtimes' files among the inputs.
func filesAround(file *source.File, all []configFile, disk *source.Files) scanFiles {
	if file.DecodedFrom == nil {
		return diskFiles{files: disk, from: file.Input}
	}
	beside := decodedFiles{}
	for _, other := range all {
		if other.file.DecodedFrom == file.DecodedFrom {
			beside[other.file.Path] = other.file
		}
	}
	beside[file.Path] = file
	return beside
}

// loaderFiles implements runtimes.Files.
type loaderFiles struct{ scanFiles }

func (l loaderFiles) ReadText(path string) (string, error) {
	file, err := l.read(path)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

// diskFiles are the scan's own copies, named from the file that led to them.
type diskFiles struct {
	files *source.Files
	from  source.Input
}

func (d diskFiles) read(path string) (*source.File, error) {
	return d.files.Read(d.from.Relative(path))
}

func (diskFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// decodedFiles have come out of one file. They are kept by their paths.
type decodedFiles map[string]*source.File

func (d decodedFiles) read(path string) (*source.File, error) {
	if file := d[filepath.Clean(path)]; file != nil {
		return file, nil
	}
	return nil, fs.ErrNotExist
}

// ReadDir lists the files below a folder as if they lay in it, which keeps their order.
func (d decodedFiles) ReadDir(folder string) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	for _, path := range slices.Sorted(maps.Keys(d)) {
		if name, isBelow := strings.CutPrefix(path, folder+string(filepath.Separator)); isBelow {
			entries = append(entries, decodedEntry(name))
		}
	}
	if len(entries) == 0 {
		return nil, fs.ErrNotExist
	}
	return entries, nil
}

// decodedEntry implements fs.DirEntry.
type decodedEntry string

func (e decodedEntry) Name() string             { return string(e) }
func (decodedEntry) IsDir() bool                { return false }
func (decodedEntry) Type() fs.FileMode          { return 0 }
func (decodedEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
