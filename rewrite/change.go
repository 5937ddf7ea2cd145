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
	Old, New []byte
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

// Changed reports whether writing c would alter anything.
func (c Change) Changed() bool {
	if c.Old == nil || !bytes.Equal(c.Old, c.New) {
		return true
	}
	if !c.Secret {
		return false
	}
	info, err := os.Stat(c.Path)
	return err == nil && safefile.OpenToOthers(info)
}

// Diff returns the change as a unified diff that `patch -p0` applies, or "" if the content stays.
// UTF-16 is shown as UTF-8.
func (c Change) Diff() string {
	from := c.Path
	switch {
	case c.Old == nil:
		from = "/dev/null"
	case bytes.Equal(c.Old, c.New):
		return ""
	}
	if c.Secret {
		return fmt.Sprintf("Files %s and %s differ (not shown: it holds a login)\n", from, c.Path)
	}
	return udiff.Unified(from, c.Path, readable(c.Old), readable(c.New))
}

func readable(data []byte) string {
	if bytes.IndexByte(data, 0) >= 0 {
		if s, _, err := text.Decode(data); err == nil {
			return s
		}
	}
	return string(data)
}
