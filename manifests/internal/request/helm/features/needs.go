package features

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// need is that a value passes a test, or fails it. It may do so already, and must then not be changed for another.
type need struct {
	value  *value
	test   *test
	passes bool
}

type needs []need

// Setting is another value than the present one.
type Setting struct {
	// Each step of Path is a map's key or a list's index.
	Path  []any
	Value any
	name  string
}

// String returns the setting much as --set takes it.
func (s Setting) String() string {
	switch {
	case s.name == isUpgrade.name:
		return "an upgrade"
	case isMadeUp(s.Value):
		return s.name + " set"
	default:
		return fmt.Sprintf("%s=%v", s.name, s.Value)
	}
}

func (s Setting) isStandInList() bool { return reflect.DeepEqual(s.Value, standInList) }

func (all needs) with(more needs) needs {
	joined := slices.Clip(all)
	for _, n := range more {
		if !slices.Contains(joined, n) {
			joined = append(joined, n)
		}
	}
	return joined
}

func (all needs) include(others needs) bool {
	return !slices.ContainsFunc(others, func(n need) bool { return !slices.Contains(all, n) })
}

// about returns the needs of the values that others are about too.
func (all needs) about(others needs) needs {
	isApart := func(n need) bool { return !slices.ContainsFunc(others, n.sharesValue) }
	return slices.DeleteFunc(slices.Clone(all), isApart)
}

// sharesValue goes by the name, since each subchart has its own view of a global.
func (n need) sharesValue(other need) bool { return n.value.name == other.value.name }

// meet returns the changes that meet all the needs. It reports false if there are none that do.
func (all needs) meet() ([]Setting, bool) {
	var settings []Setting
	for _, n := range all {
		isSet := slices.ContainsFunc(settings, func(s Setting) bool { return s.name == n.value.name })
		if isSet || n.isMetBy(n.value.current) {
			continue
		}
		changed, exists := all.about(needs{n}).alternative(n.value)
		if !exists {
			return nil, false
		}
		settings = append(settings, Setting{Path: n.value.path, Value: changed, name: n.value.name})
	}
	return withoutParents(settings), true
}

func (n need) isMetBy(v any) bool { return n.test.passes(v) == n.passes }

// alternative takes needs that are all about one value.
func (all needs) alternative(v *value) (any, bool) {
	var examples []any
	for _, n := range all {
		examples = append(examples, n.test.examples...)
	}
	for _, candidate := range v.alternatives(examples) {
		if !slices.ContainsFunc(all, func(n need) bool { return !n.isMetBy(candidate) }) {
			return candidate, true
		}
	}
	return nil, false
}

// withoutParents drops the stand-in for a map in which another setting puts something.
func withoutParents(settings []Setting) []Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(parent Setting) bool {
		return slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.name, parent.name+".") })
	})
}
