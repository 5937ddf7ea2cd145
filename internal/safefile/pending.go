package safefile

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/hint"
)

const (
	defaultMode fs.FileMode = 0o644
	secretMode  fs.FileMode = 0o600
)

// pendingFile is a change on its way to the disk.
type pendingFile struct {
	Change
	target   string      // Path with its symbolic links followed
	existing fs.FileInfo // nil if the file is new
	temp     string      // the staged copy; without one, the target is overwritten
	staged   fs.FileInfo // tells that copy from another run's
	touched  bool        // whether the target may differ from Old
}

// locate finds the file that a change names, and checks that it is as it was read.
func locate(change Change) (*pendingFile, error) {
	file := &pendingFile{Change: change}
	target, err := resolve(change.Path)
	if err != nil {
		return nil, file.cannotWrite(err)
	}
	file.target = target
	if info, err := os.Stat(target); err == nil {
		file.existing = info
	}
	if file.exists() && !file.existing.Mode().IsRegular() {
		return nil, hint.Errorf("cannot write %s: it is not a regular file", change.Path).
			WithFix("write the result to another place")
	}
	return file, file.checkUnchanged()
}

func (f *pendingFile) exists() bool { return f.existing != nil }

func (f *pendingFile) folder() string { return filepath.Dir(f.target) }

// mode returns the mode that the file is to have.
func (f *pendingFile) mode() fs.FileMode {
	switch {
	case f.Secret:
		return secretMode
	case f.exists():
		return f.existing.Mode()
	default:
		return cmp.Or(f.Mode, defaultMode)
	}
}

func (f *pendingFile) checkUnchanged() error {
	current, err := os.ReadFile(f.target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.cannotWrite(err)
	}
	exists := err == nil
	existed := f.Old != nil
	if exists != existed || !bytes.Equal(current, f.Old) {
		return hint.Errorf("%s has changed since it was read, so nothing was written", f.Path).
			WithFix("run the command again")
	}
	return nil
}

func (f *pendingFile) cannotWrite(err error) error {
	failure := hint.Errorf("cannot write %s: %w", f.Path, Cause(err))
	if errors.Is(err, fs.ErrPermission) {
		return failure.WithFix("no file was changed; run the command as the file's owner or as root")
	}
	return failure.WithFix("no file was changed; mend that and run the command again")
}

// commit renames the staged copy over the target, or else overwrites the target.
func (f *pendingFile) commit() error {
	if f.temp == "" {
		return f.overwriteWithNew()
	}
	if !isFile(f.temp, f.staged) {
		f.temp = ""
		return errors.New("another run is writing it")
	}
	err := os.Rename(f.temp, f.target)
	if isMountPointError(err) {
		// A bind mount cannot be told from its surroundings until the rename fails.
		defer f.removeTemp()
		return f.overwriteWithNew()
	}
	if err != nil {
		return err
	}
	f.temp = ""
	f.touched = true
	SyncFolder(f.folder())
	return nil
}

func (f *pendingFile) overwriteWithNew() error {
	file, err := os.OpenFile(f.target, os.O_WRONLY|os.O_CREATE, f.mode().Perm())
	if err != nil {
		return err
	}
	f.touched = true
	return fillAndClose(file, func() error {
		if f.Secret || !f.exists() {
			if err := file.Chmod(f.mode()); err != nil {
				return err
			}
		}
		return overwrite(file, f.New)
	})
}

// rollBack undoes a commit, whether or not that got to its end.
func (f *pendingFile) rollBack() error {
	if !f.touched {
		return nil
	}
	if f.Old == nil {
		return os.Remove(f.target)
	}
	oldMode := f.existing.Mode()
	file, err := os.OpenFile(f.target, os.O_WRONLY|os.O_CREATE, oldMode.Perm())
	if err != nil {
		return err
	}
	if err := fillAndClose(file, func() error { return overwrite(file, f.Old) }); err != nil {
		return err
	}
	_ = os.Chmod(f.target, oldMode)
	return nil
}

// overwrite truncates last, so that a reader never finds the file empty.
func overwrite(file *os.File, content []byte) error {
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Truncate(int64(len(content)))
}
