package runtimes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxFiles stops a loop of links among imports, which gives one file ever longer names. Nodes have a handful.
const maxFiles = 1000

// Config is what CRI-O or containerd makes of its files.
type Config struct {
	Runtime string
	// Files are those that the runtime reads, in its order.
	Files []*File
	// Version is that of containerd's root file: 1 to 4. It is 0 for CRI-O.
	Version int
	// Pause is the setting that decides the pause image, or nil if the built-in default applies.
	// Its value is empty only for CRI-O, which then starts no pod.
	Pause *Setting
	// MaybeDefault is set when Pause holds only for some releases of containerd, while others take their default,
	// and the caller could not say which of them runs.
	MaybeDefault bool
	// OtherPause is the setting that beats Pause from containerd 2.3 on, if that may be the one that runs; or nil.
	OtherPause *Setting
	Warnings   []Warning

	release version.Version // of the runtime
}

// File is one of a runtime's files.
type File struct {
	Path string
	Doc  *tomldoc.Document

	configVersion int  // of containerd's format
	converted     bool // containerd reads both its old and its new CRI table
}

// Setting is a string value and the file that gives it.
type Setting struct {
	File string
	tomldoc.String
}

// FileEdits are edits to the text of one file.
type FileEdits struct {
	Path  string
	Edits []text.Edit
}

// PauseName returns the name to give SetPause for an image.
func (c *Config) PauseName(image ref.Ref) ref.Ref {
	if c.Runtime == Containerd {
		return ContainerdPause(image, c.release)
	}
	return image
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

func (c *Config) warn(warning Warning) { c.Warnings = append(c.Warnings, warning) }

// addFile reads a file as the next one that the runtime reads.
func (c *Config) addFile(files Files, path string) (*File, error) {
	if len(c.Files) >= maxFiles {
		return nil, hint.Errorf("%s: the configuration is made of more than %d files", path, maxFiles).
			WithFix("look for a loop of symbolic links")
	}
	content, err := files.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, safefile.Cause(err))
	}
	doc, err := tomldoc.Parse(content)
	if err != nil {
		fix := "correct the TOML; the runtime does not start with this file"
		if c.Runtime == CRIO && len(c.Files) > 0 {
			fix += ", and CRI-O reads every file in crio.conf.d, whatever its name"
		}
		return nil, FileError(path, err, fix)
	}
	file := &File{Path: path, Doc: doc}
	c.Files = append(c.Files, file)
	return file, nil
}

// placeOf returns file:line for a key.
func (f *File) placeOf(path ...string) string { return place(f.Path, f.Doc.Line(path...)) }

// hasNonString reports whether a key is set to something other than a string.
func (f *File) hasNonString(path []string) bool {
	_, isString := f.Doc.Get(path...).(string)
	return f.Doc.Has(path...) && !isString
}

// misplaced returns the file's values that have one of these names, but not at the path that counts.
func (f *File) misplaced(rightPath []string, names ...string) []tomldoc.String {
	var found []tomldoc.String
	for _, setting := range f.Doc.Strings() {
		if slices.Contains(names, setting.Name()) && !slices.Equal(setting.Path, rightPath) {
			found = append(found, setting)
		}
	}
	return found
}
