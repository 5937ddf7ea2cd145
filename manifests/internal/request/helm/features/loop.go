package features

import (
	"maps"
	"slices"
	"text/template/parse"
)

// turn is one turn of a loop, and the condition on which it is taken.
type turn struct{ condition, key, item term }

func (r *reader) loop(node *parse.RangeNode) term {
	collection := r.pipeline(node.Pipe)
	var parts []term
	for _, t := range turnsOver(collection) {
		parts = append(parts, choose(t.condition, r.body(node, t), nothing))
	}
	otherwise := r.block(node.ElseList, not(collection), r.dot)
	return join(append(parts, choose(collection, nothing, otherwise)))
}

func (r *reader) body(node *parse.RangeNode, t turn) term {
	defer r.dropVariables(len(r.variables))
	declared := node.Pipe.Decl
	if len(declared) == 2 {
		r.variables = append(r.variables, variable{declared[0].Ident[0], t.key})
	}
	if len(declared) > 0 {
		r.variables = append(r.variables, variable{declared[len(declared)-1].Ident[0], t.item})
	}
	return r.block(node.List, t.condition, t.item)
}

func turnsOver(collection term) []turn {
	var turns []turn
	switch collection := collection.(type) {
	case *value:
		for _, item := range collection.items() {
			turns = append(turns, turn{yes, &constant{item.step()}, item})
		}
		if len(turns) == 0 {
			return []turn{{condition: checked(collection, hasItems)}}
		}
	case *dict:
		for _, key := range slices.Sorted(maps.Keys(collection.entries)) {
			turns = append(turns, turn{yes, &constant{key}, collection.entries[key]})
		}
	case *sequence:
		for _, item := range collection.parts {
			turns = append(turns, turn{condition: yes, item: item})
		}
	default:
		// The collection stands for its items, so that what it was made of is not lost.
		return []turn{{condition: collection, item: collection}}
	}
	return turns
}
