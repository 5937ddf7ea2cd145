package runtimes

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// ContainerdOptions say what is known of the node.
type ContainerdOptions struct {
	// Release is containerd's version. Before 2.0 an import replaces each plugin's table whole.
	Release version.Version
	// Root is the folder that stands for the node's "/". Without one the files count as a copy: absolute
	// imports are looked for near the root file, and one that is not found is only a warning.
	Root string
}

// ContainerdFolder returns the folder of config.toml.
func (n Node) ContainerdFolder() string {
	if n.Windows {
		return "C:/Program Files/containerd"
	}
	return "/etc/containerd"
}

// Containerd loads containerd's files. An absent config.toml counts as an empty one, as it does for containerd.
func (n Node) Containerd() (*Config, error) {
	path := n.Path(n.ContainerdFolder() + "/config.toml")
	files := withOptionalFile{Files: n.Files, optional: path}
	return LoadContainerd(files, path, ContainerdOptions{Release: n.Release, Root: n.Root})
}

// LoadContainerd reads a config.toml and its imports.
func LoadContainerd(files Files, path string, options ContainerdOptions) (*Config, error) {
	c := &Config{Runtime: Containerd, release: options.Release}
	imports := importReader{config: c, files: files, rootFile: path, nodeRoot: options.Root}
	if err := imports.readAll(); err != nil {
		return nil, err
	}
	if err := c.interpret(); err != nil {
		return nil, err
	}
	c.addContainerdWarnings()
	c.addLeftoverPause()
	return c, nil
}

// interpret works out the files' versions and the pause image.
func (c *Config) interpret() error {
	if err := c.assignVersions(); err != nil {
		return err
	}
	for _, file := range c.Files {
		if path := file.pathOf(Sandbox); file.hasNonString(path) {
			return hint.Errorf("%s: the sandbox image is not a string", file.placeOf(path...)).
				WithFix("write its name in quotes")
		}
	}
	pause := c.Setting(Sandbox)
	if pause == nil || pause.Value == "" {
		return nil
	}
	c.Pause = pause
	c.MaybeDefault = c.importsMayReplace() && pause.File != c.lastWithCRITable().Path
	return nil
}

// assignVersions gives the configuration, and each file with no version line, the first version that is stated.
// That is because containerd 1 merges the files first and then reads the result by one version.
func (c *Config) assignVersions() error {
	for _, file := range c.Files {
		stated, err := file.statedVersion()
		if err != nil {
			return err
		}
		file.configVersion = stated
		if c.Version == 0 {
			c.Version = stated
		}
	}
	c.Version = max(c.Version, 1)
	for _, file := range c.Files {
		if file.configVersion == 0 {
			file.configVersion = c.Version
		}
		file.converted = c.isConverted(file)
	}
	return nil
}

// statedVersion returns the number in the file's version line, or 0.
func (f *File) statedVersion() (int, error) {
	value := f.Doc.Get("version")
	if value == nil {
		return 0, nil
	}
	number, isNumber := value.(int64)
	inRange := number >= 0 && number <= newestConfigVersion
	if !isNumber || !inRange {
		return 0, hint.Errorf(
			"%s: the version is %#v, and only the numbers 1 to %d are known",
			f.placeOf("version"), value, newestConfigVersion,
		).WithFix("correct it, or use a newer airgap")
	}
	return int(number), nil
}

// importsMayReplace reports whether the runtime may be containerd 1, where an import replaces a plugin's table
// whole. containerd 2 merges the two.
func (c *Config) importsMayReplace() bool { return c.Version < 3 && !c.release.AtLeast(2) }

// importsReplace reports whether the runtime is known to be containerd 1.
func (c *Config) importsReplace() bool { return c.Version < 3 && c.release.Before(2) }

// lastWithCRITable returns the last file that has the CRI plugin's table, or else the root file.
func (c *Config) lastWithCRITable() *File {
	for _, file := range slices.Backward(c.Files) {
		if file.Has(criTable) {
			return file
		}
	}
	return c.Files[0]
}

// filesDefining returns the files whose value for key counts or may count, in order.
func (c *Config) filesDefining(key Key) []*File {
	candidates := c.Files
	if c.importsReplace() {
		candidates = []*File{c.lastWithCRITable()}
	}
	var defining []*File
	for _, file := range candidates {
		if file.Has(key) {
			defining = append(defining, file)
		}
	}
	return defining
}

// Has reports whether key is set in a file that counts or may count.
func (c *Config) Has(key Key) bool { return len(c.filesDefining(key)) > 0 }

// Setting returns the string that containerd takes for key, or nil.
func (c *Config) Setting(key Key) *Setting {
	for _, file := range slices.Backward(c.filesDefining(key)) {
		if value, ok := file.Doc.String(file.pathOf(key)...); ok {
			return &Setting{File: file.Path, String: value}
		}
	}
	return nil
}

// valueOf returns the string that containerd takes for key, or "".
func (c *Config) valueOf(key Key) string {
	if setting := c.Setting(key); setting != nil {
		return setting.Value
	}
	return ""
}

// anyValue returns the value of any type that containerd takes for key, or nil.
func (c *Config) anyValue(key Key) any {
	files := c.filesDefining(key)
	if len(files) == 0 {
		return nil
	}
	deciding := files[len(files)-1]
	return deciding.Doc.Get(deciding.pathOf(key)...)
}

// Keys returns the keys of a table of containerd's, over the files that count, sorted.
func (c *Config) Keys(table Key) []string {
	var keys []string
	for _, file := range c.filesDefining(table) {
		keys = append(keys, file.keysOf(table)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
