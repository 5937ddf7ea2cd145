package runtimes

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/airgap-tools/airgap/internal/version"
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

// LoadCRIO reads the main file and then every file below the drop-in folder. Either may be "" or absent.
// release is CRI-O's version, if known.
func LoadCRIO(files Files, main, dropIns string, release version.Version) (*Config, error) {
	c := &Config{Runtime: CRIO, release: release}
	if main != "" {
		if _, err := c.read(files, main); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if dropIns != "" {
		if err := c.readDropIns(files, dropIns); err != nil {
			return nil, err
		}
	}
	c.Pause = c.CRIOSetting("pause_image")
	for _, file := range c.Files {
		if file.Path != main && IsBackup(file.Path) {
			message, line := "CRI-O reads every file in its drop-in folder, this backup too", 0
			if c.Pause != nil && c.Pause.File == file.Path {
				message, line = message+", and takes the pause image from it", c.Pause.Line
			}
			c.warn(Backup, file.Path, line, message, "move it out of "+dropIns)
		}
		for _, s := range file.misplaced(crioPause, "pause_image") {
			c.warn(Ignored, file.Path, s.Line, "CRI-O ignores "+describe(s.Path), "it belongs under [crio.image]")
		}
		if value := file.Doc.Get(crioPause...); value != nil {
			if _, ok := value.(string); !ok {
				return nil, fmt.Errorf("%s: pause_image is not a string\n  hint: write the image's name in quotes", place(file.Path, file.Doc.Line(crioPause...)))
			}
		}
	}
	if c.Pause != nil && c.Pause.Value == "" {
		c.warn(Broken, c.Pause.File, c.Pause.Line, "an empty pause_image does not mean the default: CRI-O starts no pod with it", "name an image, or remove the line")
	}
	return c, nil
}

// readDropIns walks as CRI-O does: by name, into folders, and through no link to a folder.
func (c *Config) readDropIns(files Files, folder string) error {
	entries, err := files.ReadDir(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot list CRI-O's drop-ins: %w", err)
	case len(entries) > 0 && !c.ReadsDropIns():
		c.warn(Ignored, folder, 0, fmt.Sprintf("CRI-O %s reads no drop-ins; they came with 1.17", c.release), "put the settings in crio.conf")
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			err = c.readDropIns(files, path)
		} else {
			_, err = c.read(files, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadsDropIns reports whether this CRI-O may be new enough to read crio.conf.d.
func (c *Config) ReadsDropIns() bool { return !c.release.Before(1, 17) }

// CRIOSetting returns the value that CRI-O takes for a key of [crio.image], or nil.
func (c *Config) CRIOSetting(key string) *Setting {
	for _, file := range slices.Backward(c.Files) {
		if s, ok := file.Doc.String(CRIOImage(key)...); ok {
			return &Setting{file.Path, s}
		}
	}
	return nil
}

// AllowsInsecure reports whether insecure_registries lists a host, and CRI-O may be old enough to heed it.
func (c *Config) AllowsInsecure(host string) bool {
	for _, file := range slices.Backward(c.Files) {
		if key := CRIOImage("insecure_registries"); file.Doc.Get(key...) != nil {
			return slices.Contains(file.Doc.List(key...), host) && !c.release.AtLeast(1, 35)
		}
	}
	return false
}

// setCRIOPause edits the file that decides. If that is a backup it also edits the one that will decide
// once the backup is gone.
func (c *Config) setCRIOPause(image string) ([]FileEdits, error) {
	var targets []*File
	settled := false
	for _, file := range slices.Backward(c.Files) {
		if _, sets := file.Doc.String(crioPause...); sets && !settled {
			if settled = !IsBackup(file.Path); settled || len(targets) == 0 {
				targets = append(targets, file)
			}
		}
	}
	if home := c.crioHome(); !settled && !slices.Contains(targets, home) {
		targets = append(targets, home)
	}
	var all []FileEdits
	for _, file := range targets {
		edits, err := file.Doc.Set(crioPause, image)
		if err != nil {
			return nil, Located(file.Path, err, "make crio.image a table")
		}
		if len(edits) > 0 {
			all = append(all, FileEdits{file.Path, edits})
		}
	}
	return all, nil
}

// crioHome returns the file for a new setting: the last that has the table, else the first.
func (c *Config) crioHome() *File {
	home := c.Files[0]
	for _, file := range c.Files {
		if !IsBackup(file.Path) && (IsBackup(home.Path) || file.Doc.Get("crio", "image") != nil) {
			home = file
		}
	}
	return home
}

// Ansible's copies end in "~"; the others come from editors, package managers, patch and people.
var backupPattern = regexp.MustCompile(`(?i)~$|^#.*#$|[._-](?:bak|bkp|bk|backup|old|orig|save|saved|copy|sw[op]|tmp|disabled|rpmsave|rpmnew|rpmorig|dpkg-\w+|ucf-\w+)(?:[._-]?\d[\d._:T-]*)?$|\.(?:conf|ya?ml|json)[._-]\d[\d._:T-]*$`)

// IsBackup reports whether a file's name is that of a backup copy.
func IsBackup(path string) bool { return backupPattern.MatchString(filepath.Base(path)) }
