package source

import (
	"regexp"
	"slices"
	"strings"
)

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// Glob returns a test for a pattern in which * stands for any text, slashes included, and ? for one character.
func Glob(pattern string) func(name string) bool {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	return regexp.MustCompile("^(?s:" + wildcards.Replace(literal) + ")$").MatchString
}

// Globs are the tests for several patterns.
type Globs []func(name string) bool

// NewGlobs compiles patterns, as Glob does.
func NewGlobs(patterns ...string) Globs {
	var globs Globs
	for _, pattern := range patterns {
		globs = append(globs, Glob(pattern))
	}
	return globs
}

// Match reports whether any of the patterns matches any of the names.
func (g Globs) Match(names ...string) bool {
	for _, matches := range g {
		if slices.ContainsFunc(names, matches) {
			return true
		}
	}
	return false
}
