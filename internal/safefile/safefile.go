// Package safefile writes files so that nobody finds half of one, even after a crash.
//
// Write and WriteIn are for files that airgap makes. Apply is for files that belong to someone else: it changes
// several at once, and keeps their owners, modes and links. Output.Check says whether a file may be replaced at all.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// partialSuffix is the same in each run, so that a run takes over what a killed one has left.
const partialSuffix = ".partial"

// Write makes or replaces a file in one step. A new file gets perm, less the umask, and one that is replaced keeps its
// mode. A symbolic link stays, and its target changes. A device or a pipe is refused.
func Write(path string, data []byte, perm fs.FileMode) error {
	writing.RLock()
	defer writing.RUnlock()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it is not a plain file", path)
	}
	target := Target(path)
	temp, err := os.OpenFile(target+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	KeepAccess(temp, target)
	err = fillAndClose(temp, func() error {
		_, err := temp.Write(data)
		return err
	})
	if err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// fillAndClose calls fill and flushes the file to the disk. It closes the file whatever happens.
func fillAndClose(file *os.File, fill func() error) error {
	if err := fill(); err != nil {
		_ = file.Close()
		return err
	}
	if err := file.Sync(); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// SyncFolder makes a rename in the folder last through a power cut. Windows and some network file systems
// cannot, and need not.
func SyncFolder(path string) {
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	_ = folder.Sync()
	_ = folder.Close()
}

// Cause strips the system call and its paths from an error, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
