package features

// This file turns what stands within an action into a term.

import (
	"strings"
	"text/template/parse"
)

func (r *reader) pipeline(pipe *parse.PipeNode) term {
	if pipe == nil {
		return nil
	}
	var piped []term
	for _, command := range pipe.Cmds {
		piped = []term{r.command(command, piped)}
	}
	return piped[0]
}

func (r *reader) command(command *parse.CommandNode, piped []term) term {
	var args []term
	for _, arg := range command.Args[1:] {
		args = append(args, r.operand(arg))
	}
	args = append(args, piped...)
	first := command.Args[0]
	if function, isFunction := first.(*parse.IdentifierNode); isFunction {
		return r.call(function.Ident, args)
	}
	if len(args) == 0 {
		return r.operand(first)
	}
	return r.method(first.String(), args[0])
}

func (r *reader) method(name string, arg term) term {
	text, isKnown := textOf(arg)
	switch {
	case isKnown && strings.HasSuffix(name, ".Files.Get"):
		return r.fieldsOf(r.variables[0].value, "Files", text)
	case isKnown && strings.HasSuffix(name, ".APIVersions.Has"):
		return &constant{r.cluster.APIVersions.Has(text)}
	default:
		return nil
	}
}

func (r *reader) operand(node parse.Node) term {
	switch node := node.(type) {
	case *parse.DotNode:
		return r.dot
	case *parse.FieldNode:
		return r.fieldsOf(r.dot, node.Ident...)
	case *parse.ChainNode:
		return r.fieldsOf(r.operand(node.Node), node.Field...)
	case *parse.VariableNode:
		if v := r.variable(node.Ident[0]); v != nil {
			return r.fieldsOf(v.value, node.Ident[1:]...)
		}
	case *parse.PipeNode:
		return r.bind(node)
	case *parse.IdentifierNode:
		return r.call(node.Ident, nil)
	case *parse.StringNode:
		return &constant{node.Text}
	case *parse.BoolNode:
		return &constant{node.True}
	case *parse.NumberNode:
		return &constant{node.Float64}
	case *parse.NilNode:
		return nothing
	}
	return nil
}

func (r *reader) fieldsOf(t term, keys ...string) term {
	for _, key := range keys {
		t = r.field(t, key)
	}
	return t
}

type fieldOfBranch struct {
	of  *branch
	key string
}

func (r *reader) field(t term, key string) term {
	switch t := t.(type) {
	case *value:
		return t.at(key)
	case *dict:
		return t.entries[key]
	case *constant:
		return nothing
	case *branch:
		// Branches share their parts, so there may be far more ways through one than it has parts.
		field, isKnown := r.fields[fieldOfBranch{t, key}]
		if !isKnown && r.step() {
			field = choose(t.condition, r.field(t.then, key), r.field(t.otherwise, key))
			r.fields[fieldOfBranch{t, key}] = field
		}
		return field
	default:
		return nil
	}
}

func (r *reader) index(t term, keys []term) term {
	for _, key := range keys {
		t = r.entry(t, key)
	}
	return t
}

// entry takes a key that is a value, as in "index .Values.images .Values.flavor", for a choice among all the entries.
func (r *reader) entry(collection, key term) term {
	if index, isIndex := presentValue(key).(float64); isIndex {
		return itemAt(collection, int(index))
	}
	name, isKnown := textOf(key)
	var present term
	if isKnown {
		present = r.field(collection, name)
	}
	chooser, isChoice := key.(*value)
	if !isChoice {
		return present
	}
	chosen := present
	for _, t := range turnsOver(collection) {
		if other, isText := textOf(t.key); isText && other != name {
			chosen = choose(checked(chooser, equals(other)), t.item, chosen)
		}
	}
	return chosen
}
