package runtimes

// This file follows containerd 2 as it converts an older config.toml in memory. It copies the settings of the old
// CRI table over those of the new one. From 2.3 on it does so for version 3 too, where they are leftovers.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/version"
)

// The versions of config.toml whose tables a conversion goes between.
const (
	oldTables = 2
	newTables = 3
)

// convertsVersion3 is the first containerd that converts a file of version 3, or one with no version.
var convertsVersion3 = version.Version{2, 3}

// isConverted reports whether containerd is known to read both the old and the new CRI table of a file.
func (c *Config) isConverted(file *File) bool {
	if c.release.AtLeast(convertsVersion3...) {
		return file.configVersion < newestConfigVersion
	}
	return c.release.AtLeast(2) && file.configVersion == oldTables
}

// pathOf returns where containerd looks for key in this file.
func (f *File) pathOf(key Key) []string {
	if !f.converted {
		return key(f.configVersion)
	}
	for _, tables := range []int{1, oldTables, newTables} {
		isRead := tables > 1 || f.configVersion == 1
		if path := key(tables); isRead && f.Doc.Has(copiedWhole(path)...) {
			return path
		}
	}
	return key(f.configVersion)
}

// copiedWhole returns the part of a path that a conversion copies as one value. The old registry table replaces
// all of the new one.
func copiedWhole(path []string) []string {
	registry := len(criTable(oldTables))
	if len(path) > registry && path[registry] == "registry" {
		return path[:registry+1]
	}
	return path
}

// otherSandboxPaths returns where else a file names a sandbox image that some containerd 2 would take.
func (f *File) otherSandboxPaths() [][]string {
	if !f.converted && f.configVersion != newTables {
		return nil
	}
	var paths [][]string
	for _, path := range [][]string{Sandbox(oldTables), Sandbox(newTables)} {
		if f.Doc.Has(path...) && !slices.Equal(path, f.pathOf(Sandbox)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// WithLeftovers returns the files as containerd 2.3 reads them, where the version that runs is not known and that
// would make a difference. Otherwise it returns nil.
func (c *Config) WithLeftovers() *Config {
	isKnown := c.release.AtLeast(convertsVersion3...) || c.release.Before(convertsVersion3...)
	if isKnown || !slices.ContainsFunc(c.Files, (*File).hasLeftovers) {
		return nil
	}
	newer := &Config{Runtime: c.Runtime, release: convertsVersion3}
	for _, file := range c.Files {
		newer.Files = append(newer.Files, &File{Path: file.Path, Doc: file.Doc})
	}
	if err := newer.interpret(); err != nil {
		return nil
	}
	return newer
}

func (f *File) hasLeftovers() bool {
	hasOldSetting := f.Doc.Has(Sandbox(oldTables)...) || f.Doc.Has(Registry()(oldTables)...)
	return f.configVersion == newTables && hasOldSetting
}

// addLeftoverPause notes the image that containerd 2.3 would pull, if it may be the one that runs.
func (c *Config) addLeftoverPause() {
	newer := c.WithLeftovers()
	switch {
	case newer == nil || newer.Pause == nil:
	case c.Pause == nil:
		c.Pause = newer.Pause
		c.MaybeDefault = true
	case c.Pause.Value != newer.Pause.Value:
		c.OtherPause = newer.Pause
	}
}
