package runtimes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/version"
)

// Key is a setting of containerd's CRI plugin. It returns the setting's path in each version of config.toml.
type Key func(version int) []string

// Sandbox is the pause image.
func Sandbox(version int) []string {
	if version >= 3 {
		return append(criTable(version), "pinned_images", "sandbox")
	}
	return append(criTable(version), "sandbox_image")
}

// Registry is a setting in or below the registry table.
func Registry(path ...string) Key {
	return func(version int) []string { return slices.Concat(criTable(version), []string{"registry"}, path) }
}

func criTable(version int) []string {
	switch version {
	case 1:
		return []string{"plugins", "cri"}
	case 2:
		return []string{"plugins", "io.containerd.grpc.v1.cri"}
	}
	return []string{"plugins", "io.containerd.cri.v1.images"}
}

// Key returns where containerd looks for key in this file.
func (f *File) Key(key Key) []string { return key(f.version) }

// ContainerdOptions say what is known of the node.
type ContainerdOptions struct {
	// Release is containerd's version. Before 2.0 an import replaces each plugin's table whole.
	Release version.Version
	// Root is the folder that stands for the node's "/". Without one the files count as a copy: absolute
	// imports are looked for near the root file, and one that is not found is only a warning.
	Root string
}

// LoadContainerd reads a config.toml and its imports.
func LoadContainerd(files Files, path string, options ContainerdOptions) (*Config, error) {
	c := &Config{Runtime: Containerd, release: options.Release}
	if err := c.readImports(files, path, options.Root); err != nil {
		return nil, err
	}
	if err := c.resolve(); err != nil {
		return nil, err
	}
	for _, file := range c.Files {
		c.examine(file)
	}
	c.examineRegistry()
	return c, nil
}

// resolve works out the files' versions and the pause image.
func (c *Config) resolve() error {
	c.Version = 0
	for _, file := range c.Files {
		value := file.Doc.Get("version")
		version, ok := value.(int64)
		if value != nil && (!ok || version < 0 || int(version) > len(firstContainerd)) {
			return fmt.Errorf("%s: the version is %#v, and only the numbers 1 to %d are known\n  hint: correct it, or use a newer airgap",
				place(file.Path, file.Doc.Line("version")), value, len(firstContainerd))
		}
		if file.version = int(version); c.Version == 0 {
			c.Version = file.version
		}
	}
	c.Version = max(c.Version, 1)
	for _, file := range c.Files {
		// containerd 1 merges the files first and then reads the result by one version.
		if file.version == 0 {
			file.version = c.Version
		}
		if value := file.Doc.Get(file.Key(Sandbox)...); value != nil {
			if _, ok := value.(string); !ok {
				return fmt.Errorf("%s: the sandbox image is not a string\n  hint: write its name in quotes", place(file.Path, file.Doc.Line(file.Key(Sandbox)...)))
			}
		}
	}
	c.Pause = c.Setting(Sandbox)
	if c.Pause != nil && c.Pause.Value == "" {
		c.Pause = nil
	}
	c.MaybeDefault = c.Pause != nil && c.mayReplace() && c.Pause.File != c.lastWithTable().Path
	return nil
}

// mayReplace reports whether the runtime may be containerd 1, where an import replaces whole tables.
func (c *Config) mayReplace() bool { return c.Version < 3 && !c.release.AtLeast(2) }

func (c *Config) replaces() bool { return c.Version < 3 && c.release.Before(2) }

// lastWithTable returns the last file that has the CRI plugin's table, or else the root file.
func (c *Config) lastWithTable() *File {
	for _, file := range slices.Backward(c.Files) {
		if file.Doc.Get(criTable(file.version)...) != nil {
			return file
		}
	}
	return c.Files[0]
}

// Defining returns the files whose value for key counts or may count, in order.
func (c *Config) Defining(key Key) []*File {
	files := slices.Clone(c.Files)
	if c.replaces() {
		files = []*File{c.lastWithTable()}
	}
	return slices.DeleteFunc(files, func(f *File) bool { return f.Doc.Get(f.Key(key)...) == nil })
}

// Setting returns the string that containerd takes for key, or nil.
func (c *Config) Setting(key Key) *Setting {
	for _, file := range slices.Backward(c.Defining(key)) {
		if s, ok := file.Doc.String(file.Key(key)...); ok {
			return &Setting{file.Path, s}
		}
	}
	return nil
}

// set returns the edits that give key a value on every containerd that may read the files.
func (c *Config) set(key Key, value any) ([]FileEdits, error) {
	var targets []*File
	if defining := c.Defining(key); len(defining) > 0 {
		targets = defining[len(defining)-1:]
	}
	// A new table in a later file would wipe the earlier one on containerd 1.
	home := c.Files[0]
	if c.mayReplace() {
		home = c.lastWithTable()
	}
	if len(targets) == 0 || c.mayReplace() && targets[0] != home {
		targets = append(targets, home)
	}
	var all []FileEdits
	for _, file := range targets {
		var edits []text.Edit
		version := file.version
		if meant := c.meantVersion(); meant > 0 {
			version = meant
			edits = []text.Edit{{Text: fmt.Sprintf("version = %d%s", meant, text.Newline(file.Doc.Text()))}}
		}
		more, err := file.Doc.Set(key(version), value)
		if err != nil {
			return nil, Located(file.Path, err, "correct that line")
		}
		if edits = append(edits, more...); len(edits) > 0 {
			all = append(all, FileEdits{file.Path, edits})
		}
	}
	return all, nil
}

// meantVersion returns the version line to add to files that have none and use nothing of version 1; else 0.
// Version 1 is a poor home for a new setting, since containerd 2.0 to 2.2 do not convert its CRI table.
func (c *Config) meantVersion() int {
	meant := 2
	for _, file := range c.Files {
		plugins := slices.Concat(file.Doc.Keys("plugins"), file.Doc.List("disabled_plugins"), file.Doc.List("required_plugins"))
		short := slices.ContainsFunc(plugins, func(name string) bool { return !strings.Contains(name, ".") })
		if short || file.Doc.Get("version") != nil || c.release.Before(1, 3) {
			return 0
		}
		if slices.ContainsFunc(plugins, func(name string) bool { return strings.HasPrefix(name, "io.containerd.cri.v1.") }) && !c.release.Before(2) {
			meant = 3
		}
	}
	return meant
}

// With returns containerd's configuration with key set to a string, bool or []string.
func (c *Config) With(key Key, value any) (*Config, error) {
	all, err := c.set(key, value)
	if err != nil {
		return nil, err
	}
	return c.changed(func(file *File) (*tomldoc.Document, error) {
		i := slices.IndexFunc(all, func(e FileEdits) bool { return e.Path == file.Path })
		if i < 0 {
			return file.Doc, nil
		}
		s, err := text.Apply(file.Doc.Text(), all[i].Edits)
		if err != nil {
			return nil, err
		}
		return tomldoc.Parse(s)
	})
}

// Without returns containerd's configuration with key commented out wherever it may count.
func (c *Config) Without(key Key) (*Config, error) {
	return c.changed(func(file *File) (*tomldoc.Document, error) {
		if !slices.Contains(c.Defining(key), file) {
			return file.Doc, nil
		}
		return file.Doc.Without(file.Key(key)...)
	})
}

func (c *Config) changed(change func(*File) (*tomldoc.Document, error)) (*Config, error) {
	after := &Config{Runtime: c.Runtime, release: c.release}
	for _, file := range c.Files {
		doc, err := change(file)
		if err != nil {
			return nil, Located(file.Path, err, "write that setting as an ordinary table")
		}
		after.Files = append(after.Files, &File{Path: file.Path, Doc: doc})
	}
	return after, after.resolve()
}
