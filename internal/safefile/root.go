package safefile

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// tempName is that of a file that WriteIn fills: a prefix that stands for the file's own name, and the process.
// A suffix to that name could be too long, or make the name of another file that is wanted in the folder.
var tempName = regexp.MustCompile(`^(\.airgap-[0-9a-f]{16}-)\d+$`)

func tempPrefix(name string) string {
	sum := sha256.Sum256([]byte(path.Base(name)))
	return fmt.Sprintf(".airgap-%x-", sum[:8])
}

// WriteIn is Write for content that is streamed, to a file that must stay below root even through a link. The name
// has forward slashes, and its folder must exist. The file gets that name only if write succeeds.
// One that is replaced keeps its owner, and opens to nobody whom its own mode or perm keeps out.
func WriteIn(root *os.Root, name string, perm fs.FileMode, write func(io.Writer) error) error {
	tempPath := path.Join(path.Dir(name), fmt.Sprint(tempPrefix(name), os.Getpid()))
	replaced, err := root.Lstat(name)
	isReplacing := err == nil && replaced.Mode().IsRegular()
	if isReplacing {
		perm = narrowed(perm, replaced.Mode().Perm())
	}
	temp, err := root.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if isReplacing {
		// Only root can give a file away, and FAT has no modes.
		_ = inheritMetadata(temp, filepath.Join(root.Name(), name), replaced)
		_ = temp.Chmod(perm)
	}

	err = fillAndClose(temp, func() error { return write(temp) })
	if err == nil {
		err = root.Rename(tempPath, name)
	}
	if err != nil {
		_ = root.Remove(tempPath)
	}
	return err
}

// narrowed returns what both modes allow. Whoever may read the old file may run the new one, if that is a program.
func narrowed(perm, old fs.FileMode) fs.FileMode {
	const readBits, readToRun = 0o444, 2
	return perm & (old | old&readBits>>readToRun)
}

// RemoveLeftovers removes what a WriteIn of any of these names has left when its process was killed.
func RemoveLeftovers(root *os.Root, names []string) error {
	prefixes := map[string]map[string]bool{} // by folder
	for _, name := range names {
		folder := path.Dir(name)
		if prefixes[folder] == nil {
			prefixes[folder] = map[string]bool{}
		}
		prefixes[folder][tempPrefix(name)] = true
	}
	for folder, wanted := range prefixes {
		if err := removeTemps(root, folder, wanted); err != nil {
			return err
		}
	}
	return nil
}

func removeTemps(root *os.Root, folder string, prefixes map[string]bool) error {
	entries, _ := fs.ReadDir(root.FS(), folder) // a folder that is not there has none
	for _, entry := range entries {
		match := tempName.FindStringSubmatch(entry.Name())
		if match == nil || !prefixes[match[1]] {
			continue
		}
		if err := root.Remove(path.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
