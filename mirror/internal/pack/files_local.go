package pack

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

// OwnerExecutes is the one bit of a file's mode that a bundle keeps.
const OwnerExecutes = 0o100

// outputSuffix is what the volumes, the checksums and the working files of a bundle add to its name.
var outputSuffix = regexp.MustCompile(`^(\.(\d{3,4}|sha256|partial|resume))*$`)

// addPath adds a file on this host, or every file under a folder.
func (p *packer) addPath(ctx context.Context, file File, withheld []string) error {
	want, err := file.wantedDigest()
	if err != nil {
		return err
	}
	walk := &fileWalk{given: file.Source, output: p.opts.Output, withheld: withheld, warn: p.warn}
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
	given    string // the path as the user wrote it
	output   string
	withheld []string
	warn     func(message string)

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
	// A file that the user has named is carried whatever it is.
	isInFolder := below != ""
	if isInFolder && belongsToOutput(path, w.output) {
		return nil
	}
	info, err := os.Stat(path) // a link to a file is carried as the file
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return hint.Errorf("%s is not a plain file", path).WithFix("carry it in a tar file")
	}
	origin := filepath.Join(w.given, below)
	if isInFolder && w.isWithheld(info) {
		w.warn(origin + " is this run's login, key or lock, so it is not carried; " +
			"name a login or lock with --file if it must cross")
		return nil
	}

	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	file := carriedFile{origin: origin, source: fileSource{path: path}}
	file.Name = w.name + filepath.ToSlash(below)
	file.Executable = info.Mode()&OwnerExecutes != 0
	err = file.measure(content, 0) // it is cheap to read again
	w.found = append(w.found, file)
	return err
}

func (w *fileWalk) isWithheld(file fs.FileInfo) bool {
	for _, path := range w.withheld {
		if withheld, err := os.Stat(path); err == nil && os.SameFile(file, withheld) {
			return true
		}
	}
	return false
}

// belongsToOutput reports whether a file is the bundle being written, or one of its volumes or working files.
func belongsToOutput(path, output string) bool {
	suffix, hasName := strings.CutPrefix(filepath.Base(path), filepath.Base(output))
	if !hasName || !outputSuffix.MatchString(suffix) {
		return false
	}
	return SameFile(filepath.Dir(path), filepath.Dir(output))
}

// SameFile reports whether two paths lead to one file or folder that exists.
func SameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
