package version

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// Span is the semantic versions between two ends, which are included. The zero value has every version.
type Span struct {
	// Min and Max are as written. Either may be "".
	Min, Max        string
	lowest, highest semver.Version
}

// NewSpan reads the ends. One such as "4.18" stands for all of 4.18, its dated builds too.
func NewSpan(minimum, maximum string) (Span, error) {
	s := Span{Min: minimum, Max: maximum}
	var err error
	if s.lowest, _, err = parseEnd(minimum); err != nil {
		return Span{}, err
	}
	if _, s.highest, err = parseEnd(maximum); err != nil {
		return Span{}, err
	}
	if minimum != "" && maximum != "" && s.lowest.GT(s.highest) {
		return Span{}, fmt.Errorf("the lowest version, %s, is above the highest, %s", minimum, maximum)
	}
	return s, nil
}

// parseEnd returns the first and the last version that a text stands for.
func parseEnd(text string) (first, last semver.Version, err error) {
	if text == "" {
		return first, last, nil
	}
	first, err = semver.ParseTolerant(text)
	if err != nil {
		return first, last, fmt.Errorf("%q is not a version", text)
	}
	last = first
	dots := strings.Count(text, ".")
	if dots < exactLength-1 {
		first.Pre = []semver.PRVersion{{IsNum: true}}
		last.Patch = math.MaxUint64
	}
	if dots == 0 {
		last.Minor = math.MaxUint64
	}
	return first, last, nil
}

// IsSet reports whether the span has an end.
func (s Span) IsSet() bool { return s.Min != "" || s.Max != "" }

// Exact returns the span's version, if it has just one.
func (s Span) Exact() (semver.Version, bool) {
	return s.lowest, s.Min != "" && s.Max != "" && s.lowest.EQ(s.highest)
}

// Ends returns those that are written in full.
func (s Span) Ends() []semver.Version {
	var ends []semver.Version
	for _, text := range []string{s.Min, s.Max} {
		if first, last, _ := parseEnd(text); text != "" && first.EQ(last) {
			ends = append(ends, first)
		}
	}
	return slices.CompactFunc(ends, semver.Version.EQ)
}

// Has compares by precedence alone. A constraint such as ">=4.17.0" would leave out 4.18.0-202502100215.
func (s Span) Has(v semver.Version) bool {
	return (s.Min == "" || v.GTE(s.lowest)) && (s.Max == "" || v.LTE(s.highest))
}

// String returns the span as a message names it.
func (s Span) String() string {
	switch {
	case s.Min == s.Max:
		return s.Min
	case s.Max == "":
		return "from " + s.Min
	case s.Min == "":
		return "up to " + s.Max
	}
	return "from " + s.Min + " to " + s.Max
}

// Nearest lists the two versions on each side of the span's start, for the hint about a span that has none.
func (s Span) Nearest(versions []semver.Version) string {
	const each = 2
	sorted := slices.CompactFunc(slices.SortedFunc(slices.Values(versions), semver.Version.Compare), semver.Version.EQ)
	start, _ := slices.BinarySearchFunc(sorted, s.lowest, semver.Version.Compare)
	var names []string
	for _, v := range sorted[max(start-each, 0):min(start+each, len(sorted))] {
		names = append(names, v.String())
	}
	return strings.Join(names, ", ")
}
