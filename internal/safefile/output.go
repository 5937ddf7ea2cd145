package safefile

import (
	"os"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Output is a file that a command is about to make, or to renew.
type Output struct {
	Path string
	// Flag names it on the command line, and Kind says what it holds: "-o" and "a bundle".
	Flag, Kind string
	// IsKind reports whether a plain file that is not empty is of that kind.
	IsKind func(path string) bool
}

// Check refuses an output that would replace one of the inputs, a file of another kind, a folder, a device or a pipe.
// It opens only plain files, so it never waits.
func (o Output) Check(inputs []string) error {
	info, err := os.Stat(o.Path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to lose, and the write itself will say what is wrong
	}
	isInput := func(input string) bool { return isFile(input, info) }
	switch {
	case !info.Mode().IsRegular():
		return hint.Errorf("%s is not a plain file", o.Path).WithFix("give %s the name of a file", o.Flag)
	case slices.ContainsFunc(inputs, isInput):
		return hint.Errorf("%s is an input, and would be written over", o.Path).WithFix("give %s another name", o.Flag)
	case info.Size() > 0 && !o.IsKind(o.Path): // mktemp leaves an empty file
		return hint.Errorf("%s is not %s, and would be written over", o.Path, o.Kind).
			WithFix("give %s another name, or remove that file first", o.Flag)
	}
	return nil
}

// Same reports whether two paths lead to one file or folder, or will once it is made. An empty path leads nowhere.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	if info, err := os.Stat(a); err == nil {
		return isFile(b, info)
	}
	first, err := resolve(a)
	if err != nil {
		return false
	}
	second, err := resolve(b)
	return err == nil && first == second
}

func isFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// Target returns the file that a symbolic link leads to, even if that is still to be made, and any other path as it is.
func Target(path string) string {
	if _, err := os.Readlink(path); err != nil {
		return path
	}
	target, err := resolve(path)
	if err != nil {
		return path
	}
	return target
}

// KeepAccess gives a file the mode of the one that it is to replace, if there is one, and its owner where this user
// may. Call it before anything is written.
func KeepAccess(file *os.File, replaced string) {
	info, err := os.Stat(replaced)
	if err != nil {
		return
	}
	// Only root can give a file away, and FAT has no modes.
	_ = inheritMetadata(file, replaced, info)
	_ = file.Chmod(info.Mode().Perm())
}
