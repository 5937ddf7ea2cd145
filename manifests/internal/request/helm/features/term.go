package features

import (
	"slices"
	"strings"
)

// term is what a part of a template comes to, for any values. It is a *value or a pointer to one of the types below,
// or nil for what the reading cannot follow.
type term any

type constant struct{ value any }

// branch is one of two terms. Conditions, defaults and assignments all become branches.
type branch struct{ condition, then, otherwise term }

// check is whether a term passes a test.
type check struct {
	subject term
	test    *test
}

// sequence is some terms one after another: a text, a list, or the result of a function that is made of them.
type sequence struct {
	parts  []term
	isList bool
}

type dict struct{ entries map[string]term }

// fileContent is a file of the chart that is no template.
type fileContent struct{ data []byte }

var (
	yes     = &constant{true}
	no      = &constant{false}
	nothing = &constant{""}
)

func choose(condition, then, otherwise term) term {
	if then == otherwise {
		return then
	}
	fixed, isFixed := condition.(*constant)
	switch {
	case !isFixed:
		return &branch{condition, then, otherwise}
	case isTrue(fixed.value):
		return then
	default:
		return otherwise
	}
}

func not(t term) term { return choose(t, no, yes) }

// and returns the first term that is false, or else the last, as in a template. It takes at least one.
func and(terms []term) term {
	if len(terms) == 1 {
		return terms[0]
	}
	return choose(terms[0], and(terms[1:]), terms[0])
}

// or returns the first term that is true, or else the last. It takes at least one.
func or(terms []term) term {
	if len(terms) == 1 {
		return terms[0]
	}
	return choose(terms[0], terms[0], or(terms[1:]))
}

func join(parts []term) term {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part term) bool { return part == nothing })
	switch len(parts) {
	case 0:
		return nothing
	case 1:
		return parts[0]
	default:
		return &sequence{parts: parts}
	}
}

// textOf returns the string that a term is with the present values, if that is plain to see.
func textOf(t term) (string, bool) {
	var text strings.Builder
	parts := []term{t}
	if joined, ok := t.(*sequence); ok && !joined.isList {
		parts = joined.parts
	}
	for _, part := range parts {
		s, isString := presentValue(part).(string)
		if !isString {
			return "", false
		}
		text.WriteString(s)
	}
	return text.String(), true
}

func presentValue(t term) any {
	switch t := t.(type) {
	case *constant:
		return t.value
	case *value:
		return t.current
	case *fileContent:
		return string(t.data)
	default:
		return nil
	}
}
