package runtimes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/version"
)

// maxFiles stops a loop of links among imports, which gives one file ever longer names. Nodes have a handful.
const maxFiles = 1000

// Files reads a runtime's files. For one that does not exist, the error matches fs.ErrNotExist.
type Files interface {
	// ReadText returns the decoded text of a file. Offsets and edits refer to it.
	ReadText(path string) (string, error)
	// ReadDir lists a folder in order of name, as os.ReadDir does.
	ReadDir(path string) ([]fs.DirEntry, error)
}

// Disk is the Files of this machine.
type Disk struct{}

// ReadText implements Files.
func (Disk) ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	s, _, err := text.Decode(data)
	return s, err
}

// ReadDir implements Files.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Config is what a runtime makes of its files.
type Config struct {
	Runtime string
	// Files are those that the runtime reads, in its order.
	Files []*File
	// Version is that of containerd's root file: 1 to 4. It is 0 for CRI-O.
	Version int
	// Pause is the setting that decides the pause image, or nil if the built-in default applies.
	// Its value is empty only for CRI-O, which then starts no pod.
	Pause *Setting
	// MaybeDefault is set when Pause holds for containerd 2 but an import wipes it on containerd 1,
	// and the caller could not say which of them runs.
	MaybeDefault bool
	Warnings     []Warning

	release version.Version // of the runtime
}

// File is one of a runtime's files.
type File struct {
	Path    string
	Doc     *tomldoc.Document
	version int // of containerd's format
}

// Setting is a string value and the file that gives it.
type Setting struct {
	File string
	tomldoc.String
}

// Warning is a trap that the files fall into.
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
func (w Warning) String() string {
	return fmt.Sprintf("%s: %s\n  hint: %s", w.Place(), w.Message, w.Hint)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// FileEdits are edits to the text of one file.
type FileEdits struct {
	Path  string
	Edits []text.Edit
}

// SetPause returns the edits that make the runtime pull image for its sandboxes; none if it does so already.
func (c *Config) SetPause(image string) ([]FileEdits, error) {
	if len(c.Files) == 0 {
		return nil, errors.New("there is no configuration file in which to set the pause image")
	}
	if c.Runtime == CRIO {
		return c.setCRIOPause(image)
	}
	return c.set(Sandbox, image)
}

func (c *Config) warn(kind WarningKind, file string, line int, message, hint string) {
	c.Warnings = append(c.Warnings, Warning{kind, file, line, message, hint})
}

func (c *Config) read(files Files, path string) (*File, error) {
	if len(c.Files) >= maxFiles {
		return nil, fmt.Errorf("%s: the configuration is made of more than %d files\n  hint: look for a loop of symbolic links", path, maxFiles)
	}
	s, err := files.ReadText(path)
	if err != nil {
		if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	doc, err := tomldoc.Parse(s)
	if err != nil {
		hint := "correct the TOML; the runtime does not start with this file"
		if c.Runtime == CRIO && len(c.Files) > 0 {
			hint += ", and CRI-O reads every file in crio.conf.d, whatever its name"
		}
		return nil, Located(path, err, hint)
	}
	file := &File{Path: path, Doc: doc}
	c.Files = append(c.Files, file)
	return file, nil
}

// Located gives an error of package tomldoc its file and a next step.
func Located(path string, err error, hint string) error {
	if failure := new(tomldoc.Error); errors.As(err, &failure) {
		return fmt.Errorf("%s: %s\n  hint: %s", place(path, failure.Line), failure.Message, hint)
	}
	return fmt.Errorf("%s: %w\n  hint: %s", path, err, hint)
}

// misplaced returns the file's values that have one of these names, but not at the path that counts.
func (f *File) misplaced(right []string, names ...string) []tomldoc.String {
	return slices.DeleteFunc(slices.Clone(f.Doc.Strings()), func(s tomldoc.String) bool {
		return !slices.Contains(names, s.Path[len(s.Path)-1]) || slices.Equal(s.Path, right)
	})
}

// describe returns a key as the manuals name it: pause_image under [crio.image].
func describe(path []string) string {
	if len(path) == 1 {
		return path[0] + " outside any table"
	}
	return fmt.Sprintf("%s under [%s]", path[len(path)-1], tomldoc.Key(path[:len(path)-1]...))
}
