package features

// This file finds the values under which a term passes a test.

import (
	"cmp"
	"slices"
)

// maxWays is how many ways are kept for one term, of which only the cheapest is taken in the end. The others are for
// when that one contradicts another condition.
const maxWays = 6

// The costs of a way's parts. A guess costs most, since the condition may well be false.
const (
	costOfChange  = 1
	costOfStandIn = 3
	costOfGuess   = 4
)

// way is one set of needs that is enough.
type way struct {
	needs   needs
	guesses int
	cost    int
}

var (
	always  = []way{{}}
	byGuess = []way{{guesses: 1, cost: costOfGuess}}
)

type question struct {
	subject term
	test    *test
	passes  bool
}

// answers holds the ways for each question that has been asked.
type answers map[question][]way

// ways returns those in which a term passes a test, or fails it, the cheapest first.
func (a answers) ways(subject term, t *test, passes bool) []way {
	q := question{subject, t, passes}
	ways, isKnown := a[q]
	if !isKnown {
		ways = cheapest(a.workOut(q))
		a[q] = ways
	}
	return ways
}

func (a answers) workOut(q question) []way {
	switch subject := q.subject.(type) {
	case *constant:
		return onlyIf(q.test.passes(subject.value) == q.passes)
	case *value:
		return both(always, []way{{needs: needs{{subject, q.test, q.passes}}}})
	case *branch:
		then := both(a.ways(subject.condition, truth, true), a.ways(subject.then, q.test, q.passes))
		otherwise := both(a.ways(subject.condition, truth, false), a.ways(subject.otherwise, q.test, q.passes))
		return slices.Concat(then, otherwise)
	case *check:
		return a.forCheck(subject, q)
	case *sequence:
		return a.forSequence(subject, q)
	case *dict:
		if q.test == truth {
			return onlyIf(len(subject.entries) > 0 == q.passes)
		}
	}
	return byGuess
}

func (a answers) forCheck(c *check, q question) []way {
	var ways []way
	for _, result := range []bool{true, false} {
		if q.test.passes(result) == q.passes {
			ways = append(ways, a.ways(c.subject, c.test, result)...)
		}
	}
	return ways
}

// forSequence takes a text to pass if one part does. That holds for a template which prints one word or none.
func (a answers) forSequence(s *sequence, q question) []way {
	var ways []way
	if !q.passes {
		ways = always
	}
	for _, part := range s.parts {
		if fixed, isFixed := part.(*constant); isFixed && printed(fixed.value) == "" {
			continue
		}
		if q.passes {
			ways = append(ways, a.ways(part, q.test, true)...)
		} else {
			ways = both(ways, a.ways(part, q.test, false))
		}
	}
	return ways
}

func onlyIf(holds bool) []way {
	if holds {
		return always
	}
	return nil
}

// both returns the ways that take one of each list, and do not contradict themselves.
func both(first, second []way) []way {
	var ways []way
	for _, a := range first {
		for _, b := range second {
			joined := way{needs: a.needs.with(b.needs), guesses: a.guesses + b.guesses}
			if settings, canBeMet := joined.needs.meet(); canBeMet {
				joined.cost = costOf(settings) + joined.guesses*costOfGuess
				ways = append(ways, joined)
			}
		}
	}
	return cheapest(ways)
}

func costOf(settings []Setting) int {
	cost := 0
	for _, setting := range settings {
		if isMadeUp(setting.Value) {
			cost += costOfStandIn
		} else {
			cost += costOfChange
		}
	}
	return cost
}

// cheapest leaves out a way that only adds needs to a cheaper one.
func cheapest(ways []way) []way {
	byCost := func(a, b way) int { return cmp.Or(a.cost-b.cost, len(a.needs)-len(b.needs)) }
	var kept []way
	for _, w := range slices.SortedStableFunc(slices.Values(ways), byCost) {
		isCovered := slices.ContainsFunc(kept, func(cheaper way) bool { return w.needs.include(cheaper.needs) })
		if !isCovered && len(kept) < maxWays {
			kept = append(kept, w)
		}
	}
	return kept
}

// guard is a condition around a site, within those of its outer guards. nil is none.
type guard struct {
	outer     *guard
	condition term
	isTrue    bool

	ways    []way
	isKnown bool
}

func (g *guard) and(condition term, isTrue bool) *guard {
	return &guard{outer: g, condition: condition, isTrue: isTrue}
}

func (a answers) past(g *guard) []way {
	if g == nil {
		return always
	}
	if !g.isKnown {
		g.ways = both(a.past(g.outer), a.ways(g.condition, truth, g.isTrue))
		g.isKnown = true
	}
	return g.ways
}
