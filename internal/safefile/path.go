package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolve is filepath.EvalSymlinks for a path whose end, or whose link's target, may not exist yet.
// The result is absolute.
func resolve(path string) (string, error) {
	return resolveWithin(path, maxLinks)
}

func resolveWithin(path string, linksLeft int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return absolute(resolved)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if linksLeft == 0 || isTop(path) {
		return "", err
	}

	folder, err := resolveWithin(filepath.Dir(path), linksLeft)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, filepath.Base(path))
	link, err := os.Readlink(path)
	if err != nil {
		return path, nil // not a link, but a name that is still to be made
	}
	if !filepath.IsAbs(link) {
		link = filepath.Join(folder, link)
	}
	return resolveWithin(link, linksLeft-1)
}

// absolute is filepath.Abs for a working folder that may itself be reached by a link, which would misdirect
// a leading "..".
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	working, err = filepath.EvalSymlinks(working)
	if err != nil {
		return "", err
	}
	return filepath.Join(working, path), nil
}

// isTop reports whether a path has no parent.
func isTop(path string) bool { return filepath.Dir(path) == path }

// IsWithin reports whether path is folder, or below it.
func IsWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
