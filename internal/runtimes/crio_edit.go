package runtimes

import "slices"

func (c *Config) setCRIOPause(image string) ([]FileEdits, error) {
	var changes []FileEdits
	for _, file := range c.crioPauseFiles() {
		edits, err := file.Doc.Set(crioPause, image)
		if err != nil {
			return nil, FileError(file.Path, err, "make crio.image a table")
		}
		if len(edits) > 0 {
			changes = append(changes, FileEdits{Path: file.Path, Edits: edits})
		}
	}
	return changes, nil
}

// crioPauseFiles returns the file that decides the pause image. If that is a backup it also returns the one
// that will decide once the backups are gone.
func (c *Config) crioPauseFiles() []*File {
	var setters []*File // the strongest first
	for _, file := range slices.Backward(c.Files) {
		if _, sets := file.Doc.String(crioPause...); sets {
			setters = append(setters, file)
		}
	}
	withoutBackups := c.crioFileForNewKeys()
	if i := slices.IndexFunc(setters, (*File).isOriginal); i >= 0 {
		withoutBackups = setters[i]
	}
	if len(setters) == 0 || setters[0] == withoutBackups {
		return []*File{withoutBackups}
	}
	return []*File{setters[0], withoutBackups}
}

// crioFileForNewKeys returns the last file that has [crio.image], or else the first file. It takes a backup only
// if there is nothing else.
func (c *Config) crioFileForNewKeys() *File {
	for _, file := range slices.Backward(c.Files) {
		if file.isOriginal() && file.Doc.Has("crio", "image") {
			return file
		}
	}
	if i := slices.IndexFunc(c.Files, (*File).isOriginal); i >= 0 {
		return c.Files[i]
	}
	return c.Files[0]
}

func (f *File) isOriginal() bool { return !IsBackup(f.Path) }
