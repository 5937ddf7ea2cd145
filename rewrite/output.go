package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
)

const (
	ownerWrite fs.FileMode = 0o200
	ownerOnly  fs.FileMode = 0o600
	groupRead  fs.FileMode = 0o040
	othersRead fs.FileMode = 0o004
)

// Changes returns the changes that put rewritten files in a folder or, if that is "", in their own places.
func Changes(files []manifests.File, folder string) ([]Change, error) {
	var changes []Change
	writtenFrom := map[string]string{} // the input that goes to each destination
	for _, file := range files {
		if folder == "" && file.Old != nil && !file.Generated {
			changes = append(changes, Change{Path: file.Path, Old: file.Old, New: file.New})
			continue
		}
		path, err := destination(file, folder)
		if err != nil {
			return nil, err
		}
		if other, taken := writtenFrom[path]; taken {
			return nil, hint.Errorf("%s and %s would both be written to %s", other, file.Path, path).
				WithFix("name the folder that holds both, or rewrite them one at a time")
		}
		writtenFrom[path] = file.Path

		change, err := Replace(path, file.New)
		if err != nil {
			return nil, err
		}
		change.Mode = modeOfCopy(file)
		// A file that is there already keeps its own mode, which must not give away what it gets.
		change.Secret = isPrivate(change.Mode) && grantsMore(path, change.Mode)
		changes = append(changes, change)
	}
	return changes, nil
}

func destination(file manifests.File, folder string) (string, error) {
	if folder == "" {
		return file.Path, nil
	}
	if !filepath.IsLocal(file.Out) {
		return "", hint.Errorf(
			"%s is read with the inputs but lies outside them, so it has no place in %s", file.Path, folder,
		).WithFix("name a folder that holds it too, or use --in-place")
	}
	return filepath.Join(folder, file.Out), nil
}

// modeOfCopy keeps a copy of a Secret or an install-config from being more open than the original.
// Zero stands for the usual mode.
func modeOfCopy(file manifests.File) fs.FileMode {
	if file.Generated && (slices.ContainsFunc(file.CopiedFrom, isPrivateFile) || holdsSecret(file.New)) {
		return ownerOnly
	}
	if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() {
		return info.Mode().Perm() | ownerWrite
	}
	if file.Sensitive || holdsSecret(file.New) {
		return ownerOnly
	}
	return 0
}

func isPrivate(mode fs.FileMode) bool { return mode != 0 && mode&othersRead == 0 }

func isPrivateFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && isPrivate(info.Mode().Perm())
}

// grantsMore reports whether there is a file at path that someone may read whom the mode leaves out.
func grantsMore(path string, mode fs.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&^mode&(groupRead|othersRead) != 0
}
