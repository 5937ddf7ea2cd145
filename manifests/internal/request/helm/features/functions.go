package features

// This file has the functions that templates call, as far as they decide which images are rendered.

import (
	"slices"
	"strings"
)

// conversions leave their last argument much as it is.
var conversions = strings.Fields(`toString int int64 float64 atoi len lower upper trim trimAll trimPrefix trimSuffix
	trunc quote squote indent toYaml toYamlPretty toJson mustToJson toPrettyJson fromYaml fromYamlArray fromJson
	fromJsonArray deepCopy mustDeepCopy required compact uniq sortAlpha join b64enc replace`)

// opaque are the functions whose result does not show their arguments.
var opaque = strings.Fields(`sha256sum sha1sum adler32sum fail kindIs typeIs kindOf typeOf
	regexMatch keys until untilStep unset add add1 sub mul div`)

// function gets at least as many arguments as it needs.
type function struct {
	needs int
	call  func(args []term) term
}

var functions = map[string]function{
	"and":      {1, and},
	"or":       {1, or},
	"coalesce": {1, or},
	"not":      {1, func(args []term) term { return not(args[0]) }},
	"empty":    {1, func(args []term) term { return not(args[0]) }},
	"default":  {1, lastThatIsSet},
	"ternary":  {3, func(args []term) term { return choose(args[2], args[0], args[1]) }},

	"eq":            {2, equalsAny},
	"ne":            {2, func(args []term) term { return not(equalsAny(args)) }},
	"lt":            {2, comparison(-1)},
	"le":            {2, comparison(-1, 0)},
	"gt":            {2, comparison(1)},
	"ge":            {2, comparison(1, 0)},
	"contains":      {2, match(strings.Contains)},
	"hasPrefix":     {2, match(strings.HasPrefix)},
	"hasSuffix":     {2, match(strings.HasSuffix)},
	"has":           {2, has},
	"semverCompare": {2, semverCompare},
	"hasKey":        {2, hasKey},

	"dict":               {0, newDict},
	"list":               {0, newList},
	"tuple":              {0, newList},
	"append":             {2, appendItem},
	"first":              {1, func(args []term) term { return itemAt(args[0], 0) }},
	"omit":               {1, func(args []term) term { return args[0] }},
	"pick":               {1, func(args []term) term { return args[0] }},
	"merge":              {1, or},
	"mustMerge":          {1, or},
	"mergeOverwrite":     {1, lastThatIsSet},
	"mustMergeOverwrite": {1, lastThatIsSet},
	"lookup":             {0, func([]term) term { return &dict{map[string]term{}} }},
	"nindent":            {2, func(args []term) term { return join([]term{&constant{"\n"}, args[1]}) }},
	"printf":             {1, printf},
}

func (r *reader) call(name string, args []term) term {
	if f, isKnown := functions[name]; isKnown && len(args) >= f.needs {
		return f.call(args)
	}
	switch {
	case len(args) == 0 || slices.Contains(opaque, name):
		return nil
	case slices.Contains(conversions, name):
		return args[len(args)-1]
	case name == "include" && len(args) == 2:
		template, _ := textOf(args[0])
		return r.include(template, args[1])
	case name == "tpl" && len(args) == 2:
		return r.tpl(args[0], args[1])
	case name == "index" || name == "get":
		return r.index(args[0], args[1:])
	case name == "dig" && len(args) > 2:
		keys, fallback, collection := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
		return or([]term{r.index(collection, keys), fallback})
	case name == "set" && len(args) == 3:
		return r.set(args[0], args[1], args[2])
	default:
		return join(args)
	}
}

func (r *reader) tpl(template, dot term) term {
	text, _ := textOf(template)
	if !strings.Contains(text, "{{") {
		return template
	}
	// The text is its own name, so that one which gives itself to tpl is seen to be open.
	if r.templates[text] == nil {
		r.templates[text] = parseTemplate(text, text)[text]
	}
	return r.include(text, dot)
}

func (r *reader) set(target, key, entry term) term {
	name, isKnown := textOf(key)
	if d, isDict := target.(*dict); isDict && isKnown {
		old, isSet := d.entries[name]
		if !isSet {
			old = nothing
		}
		d.entries[name] = choose(r.reached, entry, old)
	}
	return target
}

func lastThatIsSet(args []term) term {
	reversed := slices.Clone(args)
	slices.Reverse(reversed)
	return or(reversed)
}

func newList(args []term) term { return &sequence{parts: args, isList: true} }

func appendItem(args []term) term {
	if list, isList := args[0].(*sequence); isList && list.isList {
		return newList(append(slices.Clone(list.parts), args[1]))
	}
	return join(args)
}

func itemAt(list term, index int) term {
	if turns := turnsOver(list); 0 <= index && index < len(turns) {
		return turns[index].item
	}
	return nil
}

func newDict(args []term) term {
	entries := map[string]term{}
	for pair := range slices.Chunk(args, 2) {
		if key, isKnown := textOf(pair[0]); isKnown {
			entries[key] = pair[len(pair)-1]
		}
	}
	return &dict{entries}
}

// printf takes each verb for one argument, in order.
func printf(args []term) term {
	format, _ := textOf(args[0])
	texts := strings.Split(format, "%")
	if len(texts) != len(args) {
		return join(args)
	}
	parts := []term{&constant{texts[0]}}
	for i, text := range texts[1:] {
		parts = append(parts, args[i+1], &constant{text[min(1, len(text)):]})
	}
	return join(slices.DeleteFunc(parts, isEmptyText))
}

func isEmptyText(t term) bool {
	fixed, isFixed := t.(*constant)
	return isFixed && fixed.value == ""
}
