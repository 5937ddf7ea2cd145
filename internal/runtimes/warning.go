package runtimes

import (
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// Warning is something in a runtime's files that does not do what it seems to.
type Warning struct {
	Kind          WarningKind
	File          string
	Line          int // or 0
	Message, Hint string
}

// WarningKind is the kind of a Warning.
type WarningKind string

// The kinds of warning.
const (
	Backup  WarningKind = "backup"  // a backup copy that the runtime reads
	Ignored WarningKind = "ignored" // a setting with no effect
	Broken  WarningKind = "broken"  // the runtime, or its CRI plugin, does not work with these files
	Unread  WarningKind = "unread"  // a file that may count, and was not read
)

// Place returns file:line, or the file alone.
func (w Warning) Place() string { return place(w.File, w.Line) }

// String returns the warning with its place and its hint, as the terminal shows it.
func (w Warning) String() string { return hint.Format(w.Place()+": "+w.Message, w.Hint) }

// FileError gives an error its file, its line if it comes from package tomldoc, and a next step.
func FileError(path string, err error, fix string) error {
	if located, ok := errors.AsType[*tomldoc.Error](err); ok {
		return hint.Errorf("%s: %s", place(path, located.Line), located.Message).WithFix("%s", fix)
	}
	// A next step of the cause's own is shown too.
	return hint.Errorf("%s: %s", path, hint.Text(err)).WithFix("%s", fix)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// describeKey returns a key as the manuals name it: pause_image under [crio.image].
func describeKey(path []string) string {
	name := path[len(path)-1]
	table := path[:len(path)-1]
	if len(table) == 0 {
		return name + " outside any table"
	}
	return fmt.Sprintf("%s under [%s]", name, tomldoc.Key(table...))
}
