package runtimes

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/airgap-tools/airgap/internal/text"
)

// Files reads a runtime's files. For one that does not exist, the error matches fs.ErrNotExist.
type Files interface {
	// ReadText returns the decoded text of a file. Offsets and edits refer to it.
	ReadText(path string) (string, error)
	// ReadDir lists a folder in order of name, as os.ReadDir does.
	ReadDir(path string) ([]fs.DirEntry, error)
}

// Disk is the Files of this machine.
type Disk struct{}

// ReadText implements Files.
func (Disk) ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	content, _, err := text.Decode(data)
	return content, err
}

// ReadDir implements Files.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// rootedFiles is the Files below a folder, in which an absolute link starts at that folder.
type rootedFiles struct{ root string }

func (f rootedFiles) resolve(path string) (string, error) {
	if isFileSystemRoot(f.root) {
		return path, nil
	}
	below, err := filepath.Rel(f.root, path)
	if err != nil {
		return "", err
	}
	// SecureJoin refuses a root with ".." in it.
	root, err := physicalPath(f.root)
	if err != nil {
		return "", err
	}
	resolved, err := securejoin.SecureJoin(root, below)
	if err != nil {
		return "", err
	}
	return filepath.Join(f.root, strings.TrimPrefix(resolved, root)), nil
}

// physicalPath is filepath.Abs, but takes ".." as the system does where a link has led to the working folder.
func physicalPath(path string) (string, error) {
	if !strings.HasPrefix(filepath.Clean(path), "..") {
		return filepath.Abs(path)
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	working, err = filepath.EvalSymlinks(working)
	return filepath.Join(working, path), err
}

func (f rootedFiles) ReadText(path string) (string, error) {
	resolved, err := f.resolve(path)
	if err != nil {
		return "", err
	}
	return Disk{}.ReadText(resolved)
}

func (f rootedFiles) ReadDir(path string) ([]fs.DirEntry, error) {
	resolved, err := f.resolve(path)
	if err != nil {
		return nil, err
	}
	return Disk{}.ReadDir(resolved)
}

// withOptionalFile is a Files in which one file reads as empty if it does not exist.
type withOptionalFile struct {
	Files
	optional string
}

func (f withOptionalFile) ReadText(path string) (string, error) {
	content, err := f.Files.ReadText(path)
	if path == f.optional && errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return content, err
}

// pathUnder returns where a node's absolute path, Unix or Windows, lies when root stands for its top folder.
func pathUnder(root, name string) string {
	if hasDriveLetter(name) {
		name = strings.ReplaceAll(name[len("C:"):], `\`, "/")
	}
	return filepath.Join(root, filepath.FromSlash(path.Clean("/"+name)))
}

// isAbsolute reports whether a node's path is absolute, whatever system this machine runs.
func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || hasDriveLetter(name) }

func hasDriveLetter(name string) bool {
	return len(name) > len("C:") && name[1] == ':' && name[0] != '/'
}

func isFileSystemRoot(folder string) bool {
	if folder == "" {
		return false
	}
	absolute, err := filepath.Abs(folder)
	return err == nil && filepath.Dir(absolute) == absolute
}
