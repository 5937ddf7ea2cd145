package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxValues is how many values branches may give a variable before it counts as open.
	maxValues = 16
	// maxChoices is how many forms of one command are told apart.
	maxChoices = 64
	// maxValueSize stops a loop that doubles a value.
	maxValueSize = 64 << 10
)

// Variables have the values that are known at some point of a script or a Dockerfile.
type Variables struct {
	// Dissected are the values that an expansion has taken apart.
	Dissected []Word

	values bindings
	// source is the text that is being read, to which the parser's offsets refer.
	source Word
}

// bindings give each variable the values that it may have.
type bindings map[string][]value

// value is an array. A plain variable has one element.
type value []Word

func (v value) equal(other value) bool { return slices.EqualFunc(v, other, Word.equal) }

func (v value) isCallers() bool { return len(v) == 1 && v[0].isCallers() }

// NewVariables returns none.
func NewVariables() *Variables { return &Variables{values: bindings{}} }

// Set gives a variable one value.
func (v *Variables) Set(name string, to Word) { v.values.set(name, []value{{to}}) }

// Get returns a variable's value, which is open if it has none.
func (v *Variables) Get(name string) Word {
	return Join(v.elements(&syntax.ParamExp{Param: &syntax.Lit{Value: name}}))
}

// Expand fills in the variables in a text in which quotes mean nothing.
func (v *Variables) Expand(text Word) Word {
	word, err := newParser().Document(strings.NewReader(text.String()))
	if err != nil || word == nil {
		return text
	}
	v.source = text
	return v.single(word)
}

func (b bindings) set(name string, values []value) {
	var distinct []value
	for _, candidate := range values {
		// The variable's own name tells a reader more than that of what it was given.
		if len(candidate) == 1 && candidate[0].IsWhollyOpen() && name != arguments {
			candidate = value{open(name, candidate[0].parts[0].unknown)}
		}
		if !slices.ContainsFunc(distinct, candidate.equal) {
			distinct = append(distinct, candidate)
		}
	}
	// A value that an option may replace is a default, like that of ${NAME:-VALUE}.
	isDefault := func(v value) bool { return !Join(v).isEmpty() && !v.isCallers() }
	if slices.ContainsFunc(distinct, isDefault) {
		distinct = slices.DeleteFunc(distinct, value.isCallers)
	}
	isTooLarge := func(v value) bool { return len(Join(v).String()) > maxValueSize }
	if len(distinct) > maxValues || slices.ContainsFunc(distinct, isTooLarge) {
		distinct = []value{{open(name, byProgram)}}
	}
	b[name] = distinct
}

// branch follows each way from the same start, and leaves each variable with the values that any way gives it.
func (v *Variables) branch(ways ...func()) {
	start := v.values
	var ends []bindings
	for _, way := range ways {
		v.values = maps.Clone(start)
		way()
		ends = append(ends, v.values)
	}
	for _, end := range ends[:len(ends)-1] {
		for name, values := range end {
			if !slices.EqualFunc(values, v.values[name], value.equal) {
				v.values.set(name, slices.Concat(values, v.values[name]))
			}
		}
	}
}

// forEachChoice calls do for each value that the variables in some words may have. Where one word has two variables
// with several values, it is not known which go together, and they are left open.
func (v *Variables) forEachChoice(words []*syntax.Word, do func()) {
	var names []string
	choices := 1
	for _, word := range words {
		undecided := v.undecidedIn(word)
		if len(undecided) != 1 || slices.Contains(names, undecided[0]) {
			continue
		}
		if more := choices * len(v.values[undecided[0]]); more <= maxChoices {
			choices = more
			names = append(names, undecided[0])
		}
	}
	v.choose(names, do)
}

func (v *Variables) choose(names []string, do func()) {
	if len(names) == 0 {
		do()
		return
	}
	all := v.values[names[0]]
	for _, one := range all {
		v.values[names[0]] = []value{one}
		v.choose(names[1:], do)
	}
	v.values[names[0]] = all
}

func (v *Variables) undecidedIn(word *syntax.Word) []string {
	var names []string
	syntax.Walk(word, func(node syntax.Node) bool {
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil {
			name := expansion.Param.Value
			if len(v.values[name]) > 1 && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return true
	})
	return names
}
