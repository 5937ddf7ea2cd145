// Package version reads and compares dotted versions, of which only the first numbers may be known.
package version

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is a version as far as it is known: none, some or all of major, minor and patch.
type Version []int

// exactLength is how many numbers a fully known version has.
const exactLength = 3

var (
	// partialPattern allows for "1.7.x" and for what a distribution appends to a package's version.
	partialPattern = regexp.MustCompile(`^v?(\d{1,9}(?:\.\d{1,9}){0,2})(?:\.x)?(?:[-+~].*)?$`)
	// exactPattern allows only a suffix that can go into an image's tag.
	exactPattern = regexp.MustCompile(`^v?(\d{1,4}\.\d{1,4}\.\d{1,4})([-+][-+\w.]*)?$`)
)

// Parse reads "1.7", "v1.7.34" or a package's "1.6.20~ds1". The empty text is the unknown version.
func Parse(text string) (Version, error) {
	if text == "" {
		return nil, nil
	}
	match := partialPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("%q is not a version such as 1.7 or 1.7.34", text)
	}
	return numbers(match[1]), nil
}

// ParseExact reads a version that has all three numbers, and returns what follows them: "-rc.0", "+vendor.1" or "".
func ParseExact(text string) (v Version, suffix string, ok bool) {
	match := exactPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, "", false
	}
	return numbers(match[1]), match[2], true
}

func numbers(dotted string) Version {
	var v Version
	for digits := range strings.SplitSeq(dotted, ".") {
		number, _ := strconv.Atoi(digits) // the patterns allow only numbers that fit
		v = append(v, number)
	}
	return v
}

// String returns the known numbers, joined by dots.
func (v Version) String() string {
	parts := make([]string, len(v))
	for i, number := range v {
		parts[i] = strconv.Itoa(number)
	}
	return strings.Join(parts, ".")
}

// AtLeast reports whether v is certainly that version or a later one.
func (v Version) AtLeast(parts ...int) bool {
	earliest := v.paddedWith(0)
	return slices.Compare(earliest, parts) >= 0
}

// Before reports whether v is certainly earlier than that version.
func (v Version) Before(parts ...int) bool {
	latest := v.paddedWith(math.MaxInt)
	return slices.Compare(latest, parts) < 0
}

// paddedWith returns v with filler in place of each unknown number.
func (v Version) paddedWith(filler int) []int {
	padded := slices.Repeat([]int{filler}, exactLength)
	copy(padded, v)
	return padded
}
