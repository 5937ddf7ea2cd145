package features

// This file has the tests that templates make of values.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

type test struct {
	passes func(any) bool
	// examples are values that are worth trying, to pass it or to fail it.
	examples []any
}

var (
	truth    = &test{passes: isTrue}
	hasItems = &test{passes: func(v any) bool { return !isScalar(v) && isTrue(v) }, examples: []any{standInList}}
)

func isTrue(v any) bool {
	truth, _ := template.IsTrue(v)
	return truth
}

// equals compares loosely, since the reading leaves out conversions such as toString, lower and trim.
func equals(wanted any) *test {
	passes := func(v any) bool { return strings.EqualFold(printed(v), printed(wanted)) }
	return &test{passes: passes, examples: []any{wanted}}
}

func printed(v any) string {
	if v == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(v))
}

// holds is for a list that has an item.
func holds(item any) *test {
	passes := func(v any) bool {
		list, _ := v.([]any)
		return slices.ContainsFunc(list, equals(item).passes)
	}
	return &test{passes: passes, examples: []any{[]any{item}}}
}

// matches takes a function such as strings.HasPrefix.
func matches(match func(s, part string) bool, part string) *test {
	t := &test{passes: func(v any) bool { return match(printed(v), part) }}
	if !strings.ContainsAny(part, "{}:/@") {
		t.examples = []any{part}
	}
	return t
}

// compares passes a number whose order to the limit, as cmp.Compare gives it, is one of some.
func compares(limit any, orders ...int) *test {
	n := sizeOf(limit)
	passes := func(v any) bool { return slices.Contains(orders, cmp.Compare(sizeOf(v), n)) }
	return &test{passes: passes, examples: []any{n, n + 1, max(0, n-1)}}
}

// sizeOf returns a number, or else a length, since the reading leaves out len.
func sizeOf(v any) float64 {
	switch v := v.(type) {
	case map[string]any:
		return float64(len(v))
	case []any:
		return float64(len(v))
	}
	if n, err := strconv.ParseFloat(printed(v), 64); err == nil {
		return n
	}
	return float64(len(printed(v)))
}

func checked(subject term, t *test) term {
	if fixed, isFixed := subject.(*constant); isFixed {
		return &constant{t.passes(fixed.value)}
	}
	return &check{subject, t}
}
