package archive

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
)

const (
	partialSuffix = ".partial"
	// worthKeeping is the least progress for which a failed run leaves its files to be resumed.
	worthKeeping = mebibyte
)

// Writer writes a bundle in place, under a temporary name, in any order. After Create and Start, the caller fills
// the Pieces of each blob and calls Commit. It always calls Close.
type Writer struct {
	// Private, if it is set before Start, lets only the owner read the bundle.
	Private bool

	path      string
	out       *volumes
	journal   *os.File // also the lock
	layout    *Layout  // nil until Start has reserved the disk
	pieces    map[digest.Digest][]*Piece
	discarded bool
}

// Create takes the lock on a bundle that is to be written at path, in volumes of the given size unless that is 0.
func Create(path string, split int64) (*Writer, error) {
	if !mayBePlainFile(path) {
		return nil, hint.Errorf("%s is not a plain file, and a bundle is written in place", path).
			WithFix("give -o the name of a file, such as site.tar")
	}
	// A link keeps pointing at the bundle, which stays on the disk that the link leads to.
	path = safefile.Target(path)
	journal, err := lockJournal(path)
	if err != nil {
		return nil, err
	}
	out := &volumes{base: path + partialSuffix, size: unsplit}
	if split != 0 {
		out.size = split
		out.width = maxWidth // the number of volumes may still change
	}
	return &Writer{path: path, journal: journal, out: out}, nil
}

func mayBePlainFile(path string) bool {
	if strings.HasSuffix(filepath.ToSlash(path), "/") {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// partialFiles returns the names that the unfinished files of this or an earlier run may have.
func partialFiles(path string) []string {
	base := path + partialSuffix
	return append(listVolumes(base), base)
}

// Discard makes Close remove what earlier runs have left.
func (w *Writer) Discard() { w.discarded = true }

// Close gives up the lock. It reports whether it has left an unfinished bundle for the next run.
func (w *Writer) Close() (resumable bool) {
	_ = w.out.Close()
	if w.isWorthResuming() {
		_ = w.journal.Close()
		return true
	}
	_ = removeAll(partialFiles(w.path))
	safefile.RemoveLocked(w.journal)
	return false
}

func (w *Writer) isWorthResuming() bool {
	if w.discarded {
		return false
	}
	if w.layout == nil {
		// This run has not got as far as an earlier one may have.
		return fileSize(w.journal) > 0
	}
	return w.Done() >= worthKeeping
}

// WriteError is a failure of the disk, which no retry of a download can mend.
type WriteError struct{ error }

func (e WriteError) Unwrap() error { return e.error }

// writeError explains a failure of the disk.
func (w *Writer) writeError(err error) error {
	if errors.Is(err, syscall.EFBIG) {
		return WriteError{hint.Errorf("cannot write %s: it is larger than this file system allows", w.path).
			WithFix("add --split fat32")}
	}
	if errors.Is(err, syscall.ENOSPC) {
		return WriteError{hint.Errorf("cannot write %s: not enough space on the disk", w.path).
			WithFix("make room and run the same command again; it goes on where it stopped")}
	}
	return WriteError{fmt.Errorf("cannot write %s: %w", w.path, err)}
}
