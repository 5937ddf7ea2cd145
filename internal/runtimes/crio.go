package runtimes

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// Where CRI-O's files are on a node.
const (
	CRIOFile    = "/etc/crio/crio.conf"
	CRIODropIns = "/etc/crio/crio.conf.d"
)

// CRIOImage returns the path of a key in CRI-O's [crio.image] table.
func CRIOImage(key string) []string { return []string{"crio", "image", key} }

var crioPause = CRIOImage("pause_image")

// CRIOPaths returns the main file and the drop-in folder that belong with path: one of the two, or a
// file below the folder. Neither need exist.
func CRIOPaths(path string) (main, dropIns string) {
	for folder := path; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "crio.conf.d" {
			return filepath.Join(filepath.Dir(folder), "crio.conf"), folder
		}
	}
	return path, path + ".d"
}

// CRIO loads CRI-O's files.
func (n Node) CRIO() (*Config, error) {
	return LoadCRIO(n.Files, n.Path(CRIOFile), n.Path(CRIODropIns), n.Release)
}

// LoadCRIO reads the main file and then every file below the drop-in folder. Either may be "" or absent.
// release is CRI-O's version, if known.
func LoadCRIO(files Files, main, dropIns string, release version.Version) (*Config, error) {
	c := &Config{Runtime: CRIO, release: release}
	if main != "" {
		_, err := c.addFile(files, main)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if dropIns != "" {
		if err := c.addDropIns(files, dropIns); err != nil {
			return nil, err
		}
	}
	for _, file := range c.Files {
		if file.hasNonString(crioPause) {
			return nil, hint.Errorf("%s: pause_image is not a string", file.placeOf(crioPause...)).
				WithFix("write the image's name in quotes")
		}
	}
	c.Pause = c.CRIOSetting("pause_image")
	c.addCRIOWarnings(main, dropIns)
	return c, nil
}

// addDropIns walks as CRI-O does: by name, into folders, and through no link to a folder.
func (c *Config) addDropIns(files Files, folder string) error {
	entries, err := files.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot list CRI-O's drop-ins: %w", err)
	}
	if len(entries) > 0 && !c.ReadsDropIns() {
		c.warn(Warning{
			Kind: Ignored, File: folder,
			Message: fmt.Sprintf("CRI-O %s reads no drop-ins; they came with 1.17", c.release),
			Hint:    "put the settings in crio.conf",
		})
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			err = c.addDropIns(files, path)
		} else {
			_, err = c.addFile(files, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) addCRIOWarnings(main, dropIns string) {
	for _, file := range c.Files {
		if file.Path != main && IsBackup(file.Path) {
			c.warnOfBackup(file, dropIns)
		}
		for _, setting := range file.misplaced(crioPause, "pause_image") {
			c.warn(Warning{
				Kind: Ignored, File: file.Path, Line: setting.Line,
				Message: "CRI-O ignores " + describeKey(setting.Path),
				Hint:    "it belongs under [crio.image]",
			})
		}
	}
	if c.Pause != nil && c.Pause.Value == "" {
		c.warn(Warning{
			Kind: Broken, File: c.Pause.File, Line: c.Pause.Line,
			Message: "an empty pause_image does not mean the default: CRI-O starts no pod with it",
			Hint:    "name an image, or remove the line",
		})
	}
}

func (c *Config) warnOfBackup(file *File, dropIns string) {
	warning := Warning{
		Kind: Backup, File: file.Path,
		Message: "CRI-O reads every file in its drop-in folder, this backup too",
		Hint:    "move it out of " + dropIns,
	}
	if c.Pause != nil && c.Pause.File == file.Path {
		warning.Message += ", and takes the pause image from it"
		warning.Line = c.Pause.Line
	}
	c.warn(warning)
}

// ReadsDropIns reports whether this CRI-O may be new enough to read crio.conf.d.
func (c *Config) ReadsDropIns() bool { return !c.release.Before(1, 17) }

// CRIOSetting returns the value that CRI-O takes for a key of [crio.image], or nil.
func (c *Config) CRIOSetting(key string) *Setting {
	for _, file := range slices.Backward(c.Files) {
		if value, ok := file.Doc.String(CRIOImage(key)...); ok {
			return &Setting{File: file.Path, String: value}
		}
	}
	return nil
}

// AllowsInsecure reports whether insecure_registries lists a host, and CRI-O may be old enough to heed it.
func (c *Config) AllowsInsecure(host string) bool {
	if c.release.AtLeast(1, 35) {
		return false
	}
	key := CRIOImage("insecure_registries")
	for _, file := range slices.Backward(c.Files) {
		if file.Doc.Has(key...) {
			return slices.Contains(file.Doc.List(key...), host)
		}
	}
	return false
}

// CRIOPauseOption returns the pause image that CRI-O's service gives it as a flag or variable, which beats
// every file; or nil.
func (n Node) CRIOPauseOption() *Setting { return n.crioOption("pause-image") }

// crioOption returns the value that CRI-O's service gives a flag or its variable, on a line that is no comment.
func (n Node) crioOption(flag string) *Setting {
	variable := "CONTAINER_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
	pattern := regexp.MustCompile(`(?m)^[^#\n]*(?:--` + flag + `[= ]|` + variable + `=)["']?([^\s"'\\]+)`)
	const unit = "/etc/systemd/system/crio.service"
	names := []string{"/etc/sysconfig/crio", "/etc/default/crio", unit}
	names = append(names, n.dropIns(unit+".d", ".conf")...)
	for _, name := range slices.Backward(names) {
		content, _, _ := n.Read(name)
		match := pattern.FindStringSubmatchIndex(content)
		if match == nil {
			continue
		}
		start := match[2]
		end := match[3]
		setting := &Setting{File: n.Path(name)}
		setting.Value = content[start:end]
		setting.Line = strings.Count(content[:start], "\n") + 1
		return setting
	}
	return nil
}
