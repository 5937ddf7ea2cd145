package withheld

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxGitFile is how much of a file is searched. Git's settings are far smaller, and a log has the clone's URL first.
const maxGitFile = 1 << 20

// gitCredential matches the ways in which people and CI systems leave a login in a repository's own files.
var gitCredential = regexp.MustCompile(`(?im)` + strings.Join([]string{
	`https?://[^/\s@]+@`,        // a token may stand in the place of the user
	`://[^/\s@]*:[^/\s@]+@`,     // with SSH, a user alone is no secret
	`^\s*extraheader\s*=\s*\S`,  // as a CI system's checkout leaves it
	`(password|token)\s*=\s*\S`, // in a credential helper, or a tool's own section
}, "|"))

// holdsGitCredentials reports whether a file is one of Git's own and has a login. The rest of a repository may cross.
func holdsGitCredentials(path string) bool {
	if filepath.Base(path) == ".git-credentials" {
		return true
	}
	if !isGitMetadata(path) {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false // so it cannot be carried either
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, maxGitFile))
	return err != nil || gitCredential.Match(start)
}

// isGitMetadata reports whether a file is in a repository's .git, or in a bare repository, and is none of its content.
func isGitMetadata(path string) bool {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return false
	}
	for folder := filepath.Dir(absolute); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if isGitFolder(folder) {
			below := strings.Split(strings.TrimPrefix(absolute, folder), string(filepath.Separator))
			return !slices.Contains(below, "objects")
		}
	}
	return false
}

func isGitFolder(folder string) bool {
	if filepath.Ext(folder) != ".git" {
		return false
	}
	_, err := os.Stat(filepath.Join(folder, "HEAD"))
	return err == nil || filepath.Base(folder) == ".git"
}
