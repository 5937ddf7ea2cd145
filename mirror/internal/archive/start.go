package archive

import (
	"os"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/safefile"
)

// NoSpace is the error for a disk that cannot hold the bundle.
type NoSpace struct {
	Dir        string
	Need, Free int64
}

func (e *NoSpace) Error() string { return "not enough space in " + e.Dir }

// CheckSpace fails if the disk cannot hold a bundle of the given size at path, beside what is there.
func CheckSpace(path string, size int64) error {
	need := size
	for _, name := range partialFiles(path) {
		if info, err := os.Stat(name); err == nil {
			need -= allocated(info)
		}
	}
	free, known := freeSpace(filepath.Dir(path))
	if !known || free >= need {
		return nil
	}
	dir, _ := filepath.Abs(filepath.Dir(path)) // only for the message
	return &NoSpace{Dir: dir, Need: need, Free: free}
}

// Start reserves the disk and writes all but the blobs that are still to come. It keeps what an earlier run or
// an earlier layout has fetched, moving it if need be.
func (w *Writer) Start(layout *Layout) error {
	if err := w.out.Close(); err != nil {
		return err
	}
	earlier, resumable := w.readJournal()
	if !resumable {
		if err := removeAll(partialFiles(w.path)); err != nil {
			return err
		}
	}
	if err := CheckSpace(w.path, layout.Size); err != nil {
		return err
	}
	// Until the blobs have been moved, the files must hold the earlier layout too.
	if err := w.openFiles(max(layout.Size, earlier.size)); err != nil {
		return err
	}
	w.layout = layout
	if err := w.resume(earlier); err != nil {
		return w.writeError(err)
	}
	if err := w.shrinkFiles(); err != nil {
		return err
	}
	if err := w.writeFrame(); err != nil {
		return w.writeError(err)
	}
	return nil
}

// openFiles opens the volumes for size bytes, and reserves the disk for them.
func (w *Writer) openFiles(size int64) error {
	for i := range w.out.count(size) {
		file, err := os.OpenFile(w.out.name(i), os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		w.out.files = append(w.out.files, file)
		w.setAccess(file)
		if err := reserve(file, w.out.sizeOf(i, size)); err != nil {
			return w.writeError(err)
		}
	}
	return nil
}

// setAccess keeps a file from being more open than the bundle that it replaces, whether that is split or not.
func (w *Writer) setAccess(file *os.File) {
	for _, earlier := range []string{volumeName(w.path, 0, maxWidth), volumeName(w.path, 0, minWidth), w.path} {
		safefile.KeepAccess(file, earlier)
	}
	if w.Private {
		_ = file.Chmod(0o600) // FAT has no modes
	}
}

// shrinkFiles drops what an earlier and larger layout had beyond the end of this one.
func (w *Writer) shrinkFiles() error {
	count := w.out.count(w.layout.Size)
	for len(w.out.files) > count {
		if err := w.removeLastVolume(); err != nil {
			return err
		}
	}
	last := count - 1
	if err := w.out.files[last].Truncate(w.out.sizeOf(last, w.layout.Size)); err != nil {
		return w.writeError(err)
	}
	return nil
}

func (w *Writer) removeLastVolume() error {
	last := len(w.out.files) - 1
	file := w.out.files[last]
	w.out.files = w.out.files[:last]
	if err := file.Close(); err != nil {
		return err
	}
	return os.Remove(file.Name())
}

// writeFrame writes the headers, the entries that are in memory and the trailer, in as few calls as it can. It writes
// the padding too, since an earlier layout may have had data there.
func (w *Writer) writeFrame() error {
	var pending []byte
	var pendingOffset int64
	for _, entry := range w.layout.Entries {
		header, err := entry.header()
		if err != nil {
			return err
		}
		pending = append(pending, header...)
		pending = append(pending, entry.Data...)
		// A blob that is still to come leaves a gap, which one write cannot span.
		if !entry.inMemory() || len(pending) > BufferSize {
			if _, err := w.out.WriteAt(pending, pendingOffset); err != nil {
				return err
			}
			pending = pending[:0]
			pendingOffset = entry.Offset + entry.Size
		}
		pending = append(pending, make([]byte, entry.padding())...)
	}
	pending = append(pending, make([]byte, trailerSize)...)
	_, err := w.out.WriteAt(pending, pendingOffset)
	return err
}
