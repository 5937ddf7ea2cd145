package runtimes

// This file warns of settings that stand in the table of another version of config.toml.

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/tomldoc"
)

func (c *Config) checkMisplacedSandbox(file *File) {
	rightPath := file.pathOf(Sandbox)
	for _, setting := range file.misplaced(rightPath, "sandbox_image", "sandbox") {
		meantAsPause := setting.Name() == "sandbox_image" || slices.Contains(setting.Path, "pinned_images")
		// containerd 2's default config repeats the name, empty, in the tables of other plugins.
		isHarmless := setting.Value == "" || setting.Value == file.Doc.Get(rightPath...)
		if meantAsPause && !isHarmless {
			c.warnOfMisplaced(file, setting, rightPath)
		}
	}
}

func (c *Config) checkMisplacedConfigPath(file *File) {
	if file.Has(ConfigPath) {
		c.checkLeftoverRegistry(file)
		return
	}
	rightPath := file.pathOf(ConfigPath)
	for _, setting := range file.misplaced(rightPath, "config_path") {
		if setting.Value != "" && slices.Contains(setting.Path, "registry") {
			c.warnOfMisplaced(file, setting, rightPath)
		}
	}
}

// checkLeftoverRegistry warns of an old registry table that would hide config_path from a containerd 2.3.
func (c *Config) checkLeftoverRegistry(file *File) {
	line := file.Doc.Line(Registry()(oldTables)...)
	if line == 0 || file.Doc.Has(ConfigPath(oldTables)...) || c.WithLeftovers() == nil {
		return
	}
	c.warn(Warning{
		Kind: Ignored, File: file.Path, Line: line,
		Message: "containerd before 2.3 ignores this older table, and later ones take it in place of config_path",
		Hint:    "move its settings to [" + tomldoc.Key(Registry()(newTables)...) + "]",
	})
}

func (c *Config) warnOfMisplaced(file *File, setting tomldoc.String, rightPath []string) {
	key := describeKey(setting.Path)
	warning := Warning{
		Kind: Ignored, File: file.Path, Line: setting.Line,
		Message: fmt.Sprintf("containerd ignores %s in a version %d file", key, file.configVersion),
		Hint:    "the setting is " + describeKey(rightPath),
	}
	if file.converted && slices.Contains(rightPath, criPluginV2) {
		warning.Message = fmt.Sprintf("containerd %s ignores %s, since the older table [%s] replaces it",
			c.release, key, tomldoc.Key(criTable(oldTables)...))
		warning.Hint = "move the older table's settings to the new one"
	} else if file.hasLeftovers() && c.WithLeftovers() != nil {
		warning.Message = fmt.Sprintf("containerd before 2.3 ignores %s in a version 3 file, "+
			"and later ones prefer it", key)
	} else if missing := c.missingVersion(); missing > 0 && !file.converted {
		warning.Message = fmt.Sprintf("containerd ignores %s, because the file has no version line", key)
		warning.Hint = fmt.Sprintf("start the file with 'version = %d'; "+
			"airgap does so when it changes the file, and all its tables then apply", missing)
	}
	c.warn(warning)
}
