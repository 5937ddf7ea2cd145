package mirror

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// This file tells airgap's own files from other inputs. It reads no pipe.

// IsBundle reports whether a path is that of a bundle, even a damaged one, or of a file that belongs to one.
func IsBundle(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false
	}
	bundle, err := Open(path)
	if err != nil {
		isUnread := errors.Is(err, os.ErrPermission) || errors.Is(err, os.ErrNotExist)
		return !isUnread && !errors.Is(err, archive.ErrNotBundle)
	}
	_ = bundle.Close() // it was only read
	return true
}

// IsRecord reports whether a path is that of a bundle, or of the output of `inspect --json`.
func IsRecord(path string) bool {
	marks := marksOf(path)
	return marks.Format > 0 && marks.Images != nil || IsBundle(path)
}

// IsLockOrInventory reports whether a path is that of either.
func IsLockOrInventory(path string) bool {
	marks := marksOf(path)
	return marks.Lock > 0 || marks.Inventory > 0
}

// jsonMarks are the keys by which airgap's JSON files are told apart.
type jsonMarks struct {
	Format, Lock, Inventory int
	Images                  json.RawMessage
}

// marksOf returns none for a file that cannot be read. Whoever reads it as something else reports that.
func marksOf(path string) (marks jsonMarks) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		data, _ := readJSON(path)
		_ = json.Unmarshal(data, &marks)
	}
	return marks
}
