package shell

// This file turns the words of a script into those that a program is given. The parser's own package for that gives
// plain strings, which tell neither what is unknown nor where a name is written.

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// arguments is the array of a function's arguments.
	arguments = "@"
	// computed stands for a name where an open part has none.
	computed = "…"
)

var (
	bareEscape   = regexp.MustCompile(`\\\r?\n|\r$|\\(.)`)
	quotedEscape = regexp.MustCompile(`\\\r?\n|\\([$"\\\x60])`) // \x60 is the backtick
)

func (v *Variables) written(node syntax.Node) Word {
	return v.source.Slice(int(node.Pos().Offset()), int(node.End().Offset()))
}

// fields returns the arguments that some words become.
func (v *Variables) fields(words ...*syntax.Word) []Word {
	var all []Word
	for _, word := range words {
		var fields []Word
		for _, p := range word.Parts {
			expanded := v.expandPart(p, bareEscape)
			if _, isBare := p.(*syntax.ParamExp); isBare {
				expanded = Join(expanded).Fields()
			}
			fields = glue(fields, expanded)
		}
		all = append(all, fields...)
	}
	return all
}

// single returns a word that is not split, such as the value in an assignment. It takes nil.
func (v *Variables) single(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	return Join(v.expandParts(word.Parts, bareEscape))
}

// glue joins the last of some fields with the first of those that follow with no space between.
func glue(fields, more []Word) []Word {
	if len(fields) == 0 || len(more) == 0 {
		return append(fields, more...)
	}
	last := len(fields) - 1
	fields[last] = fields[last].then(more[0])
	return append(fields, more[1:]...)
}

func (v *Variables) expandParts(parts []syntax.WordPart, escape *regexp.Regexp) []Word {
	if len(parts) == 0 {
		return []Word{{}}
	}
	var fields []Word
	for _, p := range parts {
		fields = glue(fields, v.expandPart(p, escape))
	}
	return fields
}

func (v *Variables) expandPart(p syntax.WordPart, escape *regexp.Regexp) []Word {
	switch p := p.(type) {
	case *syntax.Lit:
		return []Word{v.written(p).Without(escape)}
	case *syntax.SglQuoted:
		end := int(p.Right.Offset())
		start := int(p.Left.Offset()) + strings.IndexByte(v.written(p).String(), '\'') + 1
		return []Word{v.source.Slice(start, end)}
	case *syntax.DblQuoted:
		return v.expandParts(p.Parts, quotedEscape)
	case *syntax.ParamExp:
		if p.Param != nil {
			return v.expandParameter(p)
		}
	}
	return []Word{open(computed, byProgram)}
}

func (v *Variables) expandParameter(p *syntax.ParamExp) []Word {
	elements := v.elements(p)
	switch {
	case p.Length || p.Excl:
		return []Word{open(computed, byProgram)}
	case p.Slice != nil || p.Repl != nil:
		v.Dissected = append(v.Dissected, elements...)
		return []Word{open(p.Param.Value, byProgram)}
	case p.Exp != nil:
		return v.applyOperator(p, elements)
	}
	return elements
}

// elements returns those of a variable that an expansion names.
func (v *Variables) elements(p *syntax.ParamExp) value {
	name := p.Param.Value
	variable, index := name, "0"
	if position, err := strconv.Atoi(name); err == nil {
		variable, index = arguments, strconv.Itoa(position-1)
	} else if name == "@" || name == "*" {
		variable, index = arguments, name
	} else if word, isWord := p.Index.(*syntax.Word); isWord {
		index = v.single(word).String()
	} else if p.Index != nil {
		index = computed
	}
	values := v.values[variable]
	if len(values) == 0 {
		return value{open(name, byCaller)}
	}
	i, err := strconv.Atoi(index)
	switch {
	case len(values) == 1 && (index == "@" || index == "*"):
		return values[0]
	case len(values) > 1 || err != nil || i < 0:
		return value{open(name, byProgram)}
	case i >= len(values[0]):
		return value{open(name, byCaller)}
	}
	return values[0][i : i+1]
}

func (v *Variables) applyOperator(p *syntax.ParamExp, elements value) []Word {
	whole := Join(elements)
	isUnset := whole.isEmpty() || whole.isCallers()
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		fallback := v.single(p.Exp.Word)
		if !isUnset || fallback.isEmpty() {
			return elements
		}
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			v.Set(p.Param.Value, fallback)
		}
		return []Word{fallback}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if isUnset {
			return nil
		}
		return v.fields(nonNil(p.Exp.Word))
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return elements
	}
	v.Dissected = append(v.Dissected, elements...)
	if trimmed, ok := trim(whole, p.Exp.Op, v.single(p.Exp.Word)); ok {
		return []Word{trimmed}
	}
	return []Word{open(p.Param.Value, byProgram)}
}

func nonNil(word *syntax.Word) *syntax.Word { return cmp.Or(word, &syntax.Word{}) }

// trims give the expression whose group is what is left, for the four ways to take off a prefix or a suffix.
var trims = map[syntax.ParExpOperator]string{
	syntax.RemSmallPrefix: `^(?U:%s)(.*)$`,
	syntax.RemLargePrefix: `^(?:%s)(.*)$`,
	syntax.RemSmallSuffix: `^(.*)(?:%s)$`,
	syntax.RemLargeSuffix: `^(.*?)(?:%s)$`,
}

func trim(word Word, operator syntax.ParExpOperator, glob Word) (Word, bool) {
	expression, err := pattern.Regexp(glob.String(), 0)
	if err != nil || trims[operator] == "" || word.IsOpen() || glob.IsOpen() {
		return Word{}, false
	}
	rest, err := regexp.Compile(fmt.Sprintf(trims[operator], expression))
	if err != nil {
		return Word{}, false
	}
	if found := word.Find(rest); len(found) > 0 {
		return found[0], true
	}
	return word, true
}
