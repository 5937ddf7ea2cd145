package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) readDeclaration(declaration *syntax.DeclClause) {
	for _, assignment := range declaration.Args {
		if assignment.Name == nil {
			continue
		}
		name := assignment.Name.Value
		if _, isHidden := r.shadowed[name]; declaration.Variant.Value == "local" && r.shadowed != nil && !isHidden {
			r.shadowed[name] = r.values[name]
		}
		if !assignment.Naked {
			r.assign(assignment)
		}
	}
}

func (r *reader) assign(assignment *syntax.Assign) {
	name := assignment.Name.Value
	isArray := assignment.Array != nil || assignment.Index != nil
	words := wordsOf(assignment)
	var values []value
	r.forEachChoice(words, func() {
		if isArray {
			values = append(values, r.fields(words...))
		} else {
			values = append(values, value{r.single(assignment.Value)})
		}
	})
	if assignment.Append || assignment.Index != nil {
		values = appendTo(r.values[name], values, isArray)
	}
	r.values.set(name, values)
	for _, element := range slices.Concat(values...) {
		r.script.Assignments = append(r.script.Assignments, Assignment{name, element, r.lineOf(assignment)})
	}
}

func wordsOf(assignment *syntax.Assign) []*syntax.Word {
	if assignment.Array == nil {
		return []*syntax.Word{nonNil(assignment.Value)}
	}
	var words []*syntax.Word
	for _, element := range assignment.Array.Elems {
		words = append(words, nonNil(element.Value))
	}
	return words
}

// appendTo returns each of some values with each of more after it.
func appendTo(values, more []value, isArray bool) []value {
	if len(values) == 0 {
		return more
	}
	var longer []value
	for _, start := range values {
		for _, end := range more {
			if isArray {
				longer = append(longer, slices.Concat(start, end))
			} else {
				longer = append(longer, glue(slices.Clone(start), end))
			}
		}
	}
	return longer
}
