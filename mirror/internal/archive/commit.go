package archive

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/safefile"
)

// Commit syncs the bundle and gives it its name. A set of volumes has its first only once it has all the others.
func (w *Writer) Commit() error {
	checksums, err := w.flush()
	if err != nil {
		return w.writeError(err)
	}
	names, err := w.finalNames()
	if err != nil {
		return err
	}
	if err := w.publish(names, checksums); err != nil {
		return w.writeError(err)
	}
	w.pieces = nil // so that Close finds nothing to resume
	safefile.SyncFolder(filepath.Dir(w.path))
	return nil
}

// flush syncs every file. If the bundle is split, it returns the checksum of each volume.
func (w *Writer) flush() ([]string, error) {
	checksums := make([]string, len(w.out.files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range w.out.files {
		group.Go(func() error {
			if w.out.isSplit() {
				checksum, err := hashFile(file)
				if err != nil {
					return err
				}
				checksums[i] = checksum
			}
			return file.Sync()
		})
	}
	return checksums, group.Wait()
}

func (w *Writer) finalNames() ([]string, error) {
	if !w.out.isSplit() {
		return []string{w.path}, nil
	}
	return Names(w.path, w.layout.Size, w.out.size)
}

// publish puts the files in the place of any earlier bundle.
func (w *Writer) publish(names, checksums []string) error {
	files := w.out.files
	if err := w.out.Close(); err != nil {
		return err
	}
	if err := removeAll(w.outdatedFiles()); err != nil {
		return err
	}
	if w.out.isSplit() {
		if err := safefile.Write(w.path+checksumsSuffix, formatChecksums(checksums, names), 0o666); err != nil {
			return err
		}
	}
	for i, file := range slices.Backward(files) {
		if err := os.Rename(file.Name(), names[i]); err != nil {
			return err
		}
	}
	return nil
}

// outdatedFiles returns the files of an earlier bundle that would still answer to this one's name.
func (w *Writer) outdatedFiles() []string {
	earlierSet := countedVolumes(w.path)
	if w.out.isSplit() {
		return append([]string{w.path}, earlierSet...)
	}
	checksumFile := w.path + checksumsSuffix
	if len(earlierSet) == 0 || !exists(checksumFile) {
		return nil
	}
	return append(earlierSet, checksumFile)
}

// countedVolumes returns the volumes of a set that count up from the first, so that a file such as site.tar.2025 is
// not taken for one.
func countedVolumes(base string) []string {
	var names []string
	for _, width := range []int{minWidth, maxWidth} {
		for i := 0; exists(volumeName(base, i, width)); i++ {
			names = append(names, volumeName(base, i, width))
		}
	}
	return names
}
