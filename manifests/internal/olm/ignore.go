package olm

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreFile has patterns, as a .gitignore does, of the files below it that are no part of the catalog.
const ignoreFile = ".indexignore"

// isIgnored lets the last pattern that matches decide. ignores has the text of each ignoreFile, by its folder.
func isIgnored(name string, ignores map[string]string) bool {
	ignored := false
	for _, folder := range slices.Sorted(maps.Keys(ignores)) {
		if !isBelow(name, folder) {
			continue
		}
		relative := strings.TrimPrefix(name[len(folder):], "/")
		for line := range strings.Lines(ignores[folder]) {
			pattern, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
			if matchesPattern(pattern, relative) {
				ignored = !negated
			}
		}
	}
	return ignored
}

func matchesPattern(pattern, name string) bool {
	if pattern == "" || strings.HasPrefix(pattern, "#") {
		return false
	}
	pattern, onlyFolders := strings.CutSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(pattern, "/")
	isInFolder := doublestar.MatchUnvalidated(pattern+"/**/*", name)
	return isInFolder || !onlyFolders && doublestar.MatchUnvalidated(pattern, name)
}
