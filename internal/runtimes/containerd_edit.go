package runtimes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// With returns containerd's configuration with key set to a string, bool or []string.
func (c *Config) With(key Key, value any) (*Config, error) {
	changes, err := c.set(key, value)
	if err != nil {
		return nil, err
	}
	editsByPath := map[string][]text.Edit{}
	for _, change := range changes {
		editsByPath[change.Path] = change.Edits
	}
	return c.withDocuments(func(file *File) (*tomldoc.Document, error) {
		edits, ok := editsByPath[file.Path]
		if !ok {
			return file.Doc, nil
		}
		edited, err := text.Apply(file.Doc.Text(), edits)
		if err != nil {
			return nil, err
		}
		return tomldoc.Parse(edited)
	})
}

// Without returns containerd's configuration with key commented out wherever it may count.
func (c *Config) Without(key Key) (*Config, error) {
	defining := c.filesDefining(key)
	return c.withDocuments(func(file *File) (*tomldoc.Document, error) {
		if !slices.Contains(defining, file) {
			return file.Doc, nil
		}
		return file.Doc.Without(file.pathOf(key)...)
	})
}

// withDocuments returns the configuration in which each file holds what edit makes of it. It has no warnings.
func (c *Config) withDocuments(edit func(*File) (*tomldoc.Document, error)) (*Config, error) {
	after := &Config{Runtime: c.Runtime, release: c.release}
	for _, file := range c.Files {
		doc, err := edit(file)
		if err != nil {
			return nil, FileError(file.Path, err, "write that setting as an ordinary table")
		}
		after.Files = append(after.Files, &File{Path: file.Path, Doc: doc})
	}
	if err := after.interpret(); err != nil {
		return nil, err
	}
	return after, nil
}

// set returns the edits that give key a value on every containerd that may read the files.
func (c *Config) set(key Key, value any) ([]FileEdits, error) {
	var changes []FileEdits
	for _, file := range c.filesToSet(key) {
		edits, err := c.setIn(file, key, value)
		if err != nil {
			return nil, FileError(file.Path, err, "correct that line")
		}
		if len(edits) > 0 {
			changes = append(changes, FileEdits{Path: file.Path, Edits: edits})
		}
	}
	return changes, nil
}

func (c *Config) setIn(file *File, key Key, value any) ([]text.Edit, error) {
	var edits []text.Edit
	if missing := c.missingVersion(); missing > 0 {
		versionLine := fmt.Sprintf("version = %d%s", missing, text.Newline(file.Doc.Text()))
		edits = append(edits, text.Edit{Start: 0, End: 0, Text: versionLine})
		// The key goes where it counts once the file has that line.
		file = &File{Doc: file.Doc, configVersion: missing}
		file.converted = c.isConverted(file)
	}
	paths := [][]string{file.pathOf(key)}
	if slices.Equal(key(newTables), Sandbox(newTables)) {
		paths = append(paths, file.otherSandboxPaths()...)
	}
	for _, path := range paths {
		keyEdits, err := file.Doc.Set(path, value)
		if err != nil {
			return nil, err
		}
		edits = append(edits, keyEdits...)
	}
	return edits, nil
}

// filesToSet returns the file that decides key on containerd 2 and, if that is another, the one on containerd 1.
func (c *Config) filesToSet(key Key) []*File {
	forNewKeys := c.Files[0]
	if c.importsMayReplace() {
		// A new table in any later file would wipe this one's on containerd 1.
		forNewKeys = c.lastWithCRITable()
	}
	defining := c.filesDefining(key)
	if len(defining) == 0 {
		return []*File{forNewKeys}
	}
	deciding := defining[len(defining)-1]
	if c.importsMayReplace() && deciding != forNewKeys {
		return []*File{deciding, forNewKeys}
	}
	return []*File{deciding}
}

// missingVersion returns the version line to add to files that have none and use nothing of version 1; else 0.
// Version 1 is a poor home for a new setting, since containerd 2.0 to 2.2 do not convert its CRI table.
func (c *Config) missingVersion() int {
	if c.release.Before(firstContainerd[2]...) {
		return 0
	}
	missing := 2
	for _, file := range c.Files {
		if file.Doc.Has("version") {
			return 0
		}
		for _, plugin := range file.pluginNames() {
			isVersion1Name := !strings.Contains(plugin, ".")
			if isVersion1Name {
				return 0
			}
			if strings.HasPrefix(plugin, criPluginPrefix) && !c.release.Before(2) {
				missing = 3
			}
		}
	}
	return missing
}

func (f *File) pluginNames() []string {
	return slices.Concat(f.Doc.Keys("plugins"), f.Doc.List("disabled_plugins"), f.Doc.List("required_plugins"))
}
