package pack

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/withheld"
)

// These are the two bits of a file's mode that a bundle keeps.
const (
	OwnerExecutes = 0o100
	othersRead    = 0o004
)

// addPath adds a file on this host, or every file under a folder.
func (p *packer) addPath(ctx context.Context, file File, own *withheld.Set) error {
	want, err := file.wantedDigest()
	if err != nil {
		return err
	}
	walk := &fileWalk{given: file.Source, copyOf: file.CopyOf, own: own, warn: p.warn}
	err = walk.run(ctx, file.Name)
	// Even after a failure, the names that were found are checked against the others.
	p.files = append(p.files, walk.found...)

	switch {
	case err != nil:
		return err
	case len(walk.found) == 0:
		return errors.New("the folder has no files")
	case len(walk.found) > 1 && want != "":
		return errors.New("a sha256 is for one file, and this is a folder")
	}
	return walk.found[0].checkDigest(want)
}

// fileWalk measures the files at or under one path.
type fileWalk struct {
	given  string // the path as the user wrote it
	copyOf string
	own    *withheld.Set
	warn   func(message string)

	root  string // the given path, absolute and with its links followed
	name  string // of the root, in the bundle
	found []carriedFile
}

func (w *fileWalk) run(ctx context.Context, name string) error {
	absolute, err := filepath.Abs(w.given)
	if err != nil {
		return err
	}
	w.name = cmp.Or(name, filepath.Base(absolute))
	w.root, err = filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return hint.Errorf("no such file").WithFix("give --file a file, a folder or an https:// URL")
	}
	if err != nil {
		return err
	}
	return filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return ctx.Err()
		}
		return w.visit(path)
	})
}

func (w *fileWalk) visit(path string) error {
	below := strings.TrimPrefix(path, w.root)
	origin := filepath.Join(w.given, below)
	// A file that the user has named is carried whatever it is.
	if isInFolder := below != ""; isInFolder && w.leavesOut(path, origin) {
		return nil
	}
	info, err := os.Stat(path) // a link to a file is carried as the file
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return hint.Errorf("%s is not a plain file", path).WithFix("carry it in a tar file")
	}

	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	file := carriedFile{origin: origin, source: fileSource{path: path}}
	file.Name = w.name + filepath.ToSlash(below)
	if w.copyOf != "" {
		file.Source = w.copyOf
		file.origin = w.copyOf
	} else {
		file.Executable = info.Mode()&OwnerExecutes != 0
		file.Private = info.Mode()&othersRead == 0
	}
	err = file.measure(content, 0) // it is cheap to read again
	w.found = append(w.found, file)
	return err
}

func (w *fileWalk) leavesOut(path, origin string) bool {
	reason := w.own.Reason(path)
	if reason != "" && reason != withheld.Bundle {
		w.warn(origin + " " + reason + ", so it is not carried; name it with --file if it must cross")
	}
	return reason != ""
}
