package safefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Change is new content for a file.
type Change struct {
	Path string
	// Old is what the file held when it was read, or nil if it did not exist.
	Old []byte
	New []byte
	// Mode is for a file that does not exist yet. Zero means 0644.
	Mode fs.FileMode
	// Secret makes the file private to its owner, whatever mode it had.
	Secret bool
}

// Apply makes all of the changes or none. It refuses if a file no longer holds what was read.
//
// Each file is replaced in one step, and keeps its mode, owner and extended attributes; a symbolic link
// stays, and its target changes. Where a replacement would lose something or cannot be made (hard links,
// a mount point, an owner that this user cannot give) the file is overwritten instead.
//
// watched says which folders above a file must be kept free of temporary files.
func Apply(changes []Change, watched WatchedFunc) error {
	files, err := locateAll(changes)
	if err != nil {
		return err
	}
	writing.RLock()
	defer writing.RUnlock()
	t := &transaction{files: files, watched: watched}
	if err := t.stage(); err != nil {
		t.cleanUp()
		return err
	}
	if err := t.commit(); err != nil {
		t.cleanUp()
		return err
	}
	return nil
}

// locateAll finds the file of each change. Changes that name one file count once, and must agree.
func locateAll(changes []Change) ([]*pendingFile, error) {
	var files []*pendingFile
	var located Set[*pendingFile]
	var errs []error
	for _, change := range changes {
		file, err := locate(change)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		other, isNamedTwice := located.Find(file.target)
		if !isNamedTwice {
			located.Add(file.target, file)
			files = append(files, file)
			continue
		}
		if !bytes.Equal(other.New, file.New) {
			conflict := hint.Errorf(
				"%s and %s are one file, which would have to change in two ways", other.Path, file.Path)
			errs = append(errs, conflict.WithFix("name only one of them"))
		}
	}
	return files, errors.Join(errs...)
}

// transaction is a set of files that change together.
type transaction struct {
	files      []*pendingFile
	watched    WatchedFunc
	newFolders []string // parents first
}

// stage does all that can fail without touching a file.
func (t *transaction) stage() error {
	var errs []error
	for _, file := range t.files {
		if err := checkNotStopping(); err != nil {
			return err
		}
		if err := t.makeFolder(file.folder()); err != nil {
			errs = append(errs, file.cannotWrite(err))
			continue
		}
		if err := file.stage(t.watched); err != nil {
			errs = append(errs, file.cannotWrite(err))
		}
	}
	return errors.Join(errs...)
}

// makeFolder is os.MkdirAll, but remembers what it has made.
func (t *transaction) makeFolder(folder string) error {
	_, err := os.Stat(folder)
	if !errors.Is(err, fs.ErrNotExist) || isTop(folder) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(folder)); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	t.newFolders = append(t.newFolders, folder)
	return nil
}

// commit puts each file in its place, and the old contents back if one fails.
func (t *transaction) commit() error {
	for _, file := range t.files {
		if err := file.checkUnchanged(); err != nil {
			return err
		}
	}
	for _, file := range t.files {
		if err := file.commit(); err != nil {
			return errors.Join(file.cannotWrite(err), t.rollBack())
		}
	}
	return nil
}

func (t *transaction) rollBack() error {
	var errs []error
	for _, file := range t.files {
		if err := file.rollBack(); err != nil {
			failure := hint.Errorf("cannot put %s back as it was: %w", file.Path, Cause(err))
			errs = append(errs, failure.WithFix("look at the file before anything reads it"))
		}
	}
	return errors.Join(errs...)
}

// cleanUp removes the temporary files and the new folders of a transaction that has failed.
func (t *transaction) cleanUp() {
	for _, file := range t.files {
		file.removeTemp()
	}
	for _, folder := range slices.Backward(t.newFolders) {
		_ = os.Remove(folder)
	}
}
