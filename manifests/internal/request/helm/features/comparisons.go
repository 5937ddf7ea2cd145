package features

// This file has the functions that compare. Each can be followed only if one side is a constant.

import "github.com/Masterminds/semver/v3"

func equalsAny(args []term) term {
	var checks []term
	for _, other := range args[1:] {
		checks = append(checks, equal(args[0], other))
	}
	return or(checks)
}

func equal(a, b term) term {
	if _, isFixed := a.(*constant); isFixed {
		a, b = b, a
	}
	fixed, isFixed := b.(*constant)
	if !isFixed {
		return nil
	}
	if v, isValue := a.(*value); isValue {
		v.noteChoice(fixed.value)
	}
	return checked(a, equals(fixed.value))
}

// comparison takes the orders of the first argument to the second for which the function is true.
func comparison(orders ...int) func([]term) term {
	var mirrored []int
	for _, order := range orders {
		mirrored = append(mirrored, -order)
	}
	return func(args []term) term {
		if limit, isFixed := args[1].(*constant); isFixed {
			return checked(args[0], compares(limit.value, orders...))
		}
		if limit, isFixed := args[0].(*constant); isFixed {
			return checked(args[1], compares(limit.value, mirrored...))
		}
		return nil
	}
}

func match(function func(s, part string) bool) func([]term) term {
	return func(args []term) term {
		if part, isFixed := args[0].(*constant); isFixed {
			return checked(args[1], matches(function, printed(part.value)))
		}
		return nil
	}
}

func has(args []term) term {
	item, collection := args[0], args[1]
	if list, isList := collection.(*sequence); isList && list.isList && len(list.parts) > 0 {
		return equalsAny(append([]term{item}, list.parts...))
	}
	if fixed, isFixed := item.(*constant); isFixed {
		return checked(collection, holds(fixed.value))
	}
	return nil
}

// hasKey leaves open a key that the values lack, since a later condition may set it.
func hasKey(args []term) term {
	entries, _ := presentValue(args[0]).(map[string]any)
	key, _ := textOf(args[1])
	if entries[key] != nil {
		return yes
	}
	return nil
}

func semverCompare(args []term) term {
	text, _ := textOf(args[0])
	constraint, err := semver.NewConstraint(text)
	if err != nil {
		return nil
	}
	passes := func(v any) bool {
		version, err := semver.NewVersion(printed(v))
		return err == nil && constraint.Check(version)
	}
	return checked(args[1], &test{passes: passes})
}
