// Package glob matches the patterns of flags and rules, in which * stands for any text, slashes included,
// and ? for one character.
package glob

import (
	"regexp"
	"slices"
	"strings"
)

// Set is any number of patterns.
type Set []*regexp.Regexp

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// New compiles patterns. Every text is a valid one.
func New(patterns ...string) Set {
	var set Set
	for _, pattern := range patterns {
		literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
		set = append(set, regexp.MustCompile("^(?s:"+wildcards.Replace(literal)+")$"))
	}
	return set
}

// Match reports whether any of the patterns matches the whole of any of the names.
func (s Set) Match(names ...string) bool {
	for _, pattern := range s {
		if slices.ContainsFunc(names, pattern.MatchString) {
			return true
		}
	}
	return false
}
