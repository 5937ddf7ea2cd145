// Package withheld knows the files that must not cross inside a carried folder or a packed chart: the secrets that a
// run uses or could find, the credentials of a Git repository, and what the run itself writes.
package withheld

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/authfile"
	"github.com/airgap-tools/airgap/internal/safefile"
)

// The reasons to leave a file out. Each reads on from the file's name.
const (
	Secret = "holds a login or a key that this run uses or could find"
	Git    = "holds credentials of Git"
	Lock   = "is this run's lock"
	Bundle = "is this run's bundle" // it comes and goes between runs, and needs no note
)

// outputSuffix is what volumes, checksums and working files add to the name of an output.
var outputSuffix = regexp.MustCompile(`^(\.(\d{3,4}|sha256|partial|resume|by-[0-9a-f]{12}\.sig))*$`)

// Files are those that a run has been told of. They need not exist.
type Files struct {
	Secrets []string // logins and private keys
	Locks   []string
	Bundles []string // each stands for its volumes and working files too
}

// Set tells the files to leave out, by whatever path they are reached. A nil Set has none.
type Set struct {
	files   Files
	secrets []fs.FileInfo
}

// New returns a Set of the files, and of the logins that the user keeps in the usual places.
func New(files Files) *Set {
	files.Secrets = slices.Concat(files.Secrets, authfile.Findable())
	files.Locks = withTargets(files.Locks)
	files.Bundles = withTargets(files.Bundles)
	set := &Set{files: files}
	for _, path := range files.Secrets {
		if info, err := os.Stat(path); err == nil {
			set.secrets = append(set.secrets, info)
		}
	}
	return set
}

// withTargets adds where links lead, since that is where an output is written.
func withTargets(paths []string) []string {
	var all []string
	for _, path := range paths {
		if path != "" {
			all = append(all, path, safefile.Target(path))
		}
	}
	return slices.Compact(all)
}

// Secrets returns the paths of the logins and keys.
func (s *Set) Secrets() []string {
	if s == nil {
		return nil
	}
	return slices.Clone(s.files.Secrets)
}

// Reason returns why the file at a path is left out, or "" if it may cross.
func (s *Set) Reason(path string) string {
	if s == nil {
		return ""
	}
	target := safefile.Target(path)
	switch {
	case s.isSecret(target):
		return Secret
	case belongsTo(target, s.files.Bundles):
		return Bundle
	case belongsTo(target, s.files.Locks):
		return Lock
	case holdsGitCredentials(target):
		return Git
	}
	return ""
}

func (s *Set) isSecret(path string) bool {
	info, err := os.Stat(path)
	isIt := func(secret fs.FileInfo) bool { return os.SameFile(info, secret) }
	return err == nil && slices.ContainsFunc(s.secrets, isIt)
}

// belongsTo reports whether a file is one of the outputs, or a volume or a working file of one.
func belongsTo(path string, outputs []string) bool {
	return slices.ContainsFunc(outputs, func(output string) bool {
		suffix, hasName := strings.CutPrefix(filepath.Base(path), filepath.Base(output))
		return hasName && outputSuffix.MatchString(suffix) && safefile.Same(filepath.Dir(path), filepath.Dir(output))
	})
}
