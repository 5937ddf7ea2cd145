package safefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Watched is a folder whose files a running program reads, and which a temporary file should stay out of.
type Watched struct {
	Folder string
	// ReadsHidden means that the program reads hidden files too, so that the folder is not even a last resort.
	ReadsHidden bool
}

// WatchedFunc returns the watched folders among the parents of a file, whose path is absolute.
type WatchedFunc func(file string) []Watched

var errOtherFileSystem = errors.New("on another file system")

// stage writes a copy that can be renamed over the target. Where there can be none, it checks that the target
// can be overwritten.
func (f *pendingFile) stage(watched WatchedFunc) error {
	if f.exists() && isHardLinked(f.existing) {
		return f.checkWritable() // a rename would part the file from its other names
	}
	for _, folder := range f.stagingFolders(watched) {
		err := f.stageIn(folder)
		if err == nil {
			return nil
		}
		f.removeTemp()
		// On a full disk, overwriting would leave half a file.
		if !isUnsuitableFolder(err) {
			return err
		}
	}
	return f.checkWritable()
}

// isUnsuitableFolder tells a folder that cannot take the staged copy from a failure of the disk.
func isUnsuitableFolder(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errOtherFileSystem) || isReadOnlyError(err)
}

// stagingFolders returns where the staged copy may go, best first.
func (f *pendingFile) stagingFolders(watched WatchedFunc) []string {
	own := f.folder()
	outside := own // the nearest folder that is outside every watched one
	ownIsSafe := true
	given, _ := filepath.Abs(f.Path)
	// A program may reach the file by either of its paths.
	for _, watch := range slices.Concat(watched(given), watched(f.target)) {
		folder, err := resolve(watch.Folder)
		if err != nil || !IsWithin(own, folder) {
			continue
		}
		if watch.ReadsHidden {
			ownIsSafe = false
		}
		if IsWithin(outside, folder) {
			outside = filepath.Dir(folder)
		}
	}
	if ownIsSafe && outside != own {
		return []string{outside, own}
	}
	return []string{outside}
}

func (f *pendingFile) stageIn(folder string) error {
	if !onSameDevice(folder, f.folder()) {
		return errOtherFileSystem
	}
	if err := checkFolderWritable(f.folder()); err != nil {
		return err
	}
	// The name is the same in each run, so that a run takes away what a killed one has left.
	hash := sha256.Sum256([]byte(f.target))
	name := filepath.Join(folder, fmt.Sprintf(".airgap-%x.tmp", hash[:8]))
	_ = os.Remove(name)
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, secretMode)
	if err != nil {
		return err
	}
	f.temp = name
	f.staged, _ = temp.Stat() // without it, commit refuses
	return fillAndClose(temp, func() error { return f.fillTemp(temp) })
}

func (f *pendingFile) fillTemp(temp *os.File) error {
	if _, err := temp.Write(f.New); err != nil {
		return err
	}
	if f.exists() {
		if err := inheritMetadata(temp, f.target, f.existing); err != nil {
			return err
		}
	}
	return temp.Chmod(f.mode())
}

func (f *pendingFile) checkWritable() error {
	if !f.exists() {
		return checkFolderWritable(f.folder())
	}
	file, err := os.OpenFile(f.target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func (f *pendingFile) removeTemp() {
	if f.temp != "" {
		_ = os.Remove(f.temp)
		f.temp = ""
	}
}
