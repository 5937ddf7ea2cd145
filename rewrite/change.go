package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aymanbagabas/go-udiff"

	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/text"
)

// Change is the new content of one file.
type Change struct {
	Path string
	// Old is what the file held when it was read, or nil if there was none.
	Old []byte
	New []byte
	// Mode is that of a file that did not exist; zero means 0644. An existing file keeps its own.
	Mode fs.FileMode
	// Secret marks content that holds a login. The file is closed to all but its owner, and no diff shows it.
	Secret bool
}

// Replace returns the change that gives the file at path this content, whatever it holds now.
func Replace(path string, content []byte) (Change, error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, fmt.Errorf("cannot read %s: %w", path, safefile.Cause(err))
	}
	return Change{Path: path, Old: old, New: content}, nil
}

// Changed reports whether writing c would alter anything: the content, or the mode of a secret.
func (c Change) Changed() bool {
	if c.changesContent() {
		return true
	}
	if !c.Secret {
		return false
	}
	info, err := os.Stat(c.Path)
	return err == nil && safefile.OpenToOthers(info)
}

func (c Change) createsFile() bool { return c.Old == nil }

func (c Change) changesContent() bool { return c.createsFile() || !bytes.Equal(c.Old, c.New) }

// Diff returns the change as a unified diff that `patch -p0` applies, or "" if the content stays.
// UTF-16 is shown as UTF-8.
func (c Change) Diff() string { return c.diffWithContext(udiff.DefaultContextLines) }

func (c Change) diffWithContext(lines int) string {
	if !c.changesContent() {
		return ""
	}
	oldPath := c.Path
	if c.createsFile() {
		oldPath = "/dev/null"
	}
	if c.Secret {
		return fmt.Sprintf("Files %s and %s differ (not shown: it holds a login)\n", oldPath, c.Path)
	}
	before := readable(c.Old)
	// This fails only for edits that do not fit the text.
	diff, _ := udiff.ToUnified(oldPath, c.Path, before, udiff.Lines(before, readable(c.New)), lines)
	return diff
}

// readable decodes UTF-16, which it knows by its zero bytes. Other text stays as it is, byte order mark and all.
func readable(data []byte) string {
	if bytes.IndexByte(data, 0) < 0 {
		return string(data)
	}
	decoded, _, err := text.Decode(data)
	if err != nil {
		return string(data)
	}
	return decoded
}
