package fields

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// parameterUse matches the ways to use a parameter. Each has one group, and they are numbered as below.
var parameterUse = anyOf(
	`\$\{\w+:?[-=]([^{}$]+)\}`,
	`\$\{\{?(\w+)\}?\}`,
	`\$\((?:(?:inputs\.|tt\.)?params\.)?([\w.-]+)\)`,
	`\{\{\s*(?:inputs|workflow)\.parameters\.([\w-]+)\s*\}\}`,
)

// parameterSyntax is the number of a group in parameterUse.
type parameterSyntax int

const (
	shellDefault parameterSyntax = iota + 1 // ${NAME:-DEFAULT}; the group is the default
	template                                // ${NAME}, as in an OpenShift template
	parentheses                             // $(NAME), as in Tekton or for a container's variable
	argo                                    // {{inputs.parameters.NAME}}
)

// Where the maps around a value declare parameters. Only $(NAME) takes a container's variable.
var (
	parameterLists = keyPaths("params", "parameters", "inputs.params", "inputs.parameters", "arguments.parameters")
	variableLists  = slices.Concat(keyPaths("env"), parameterLists)
)

// use is one use of a parameter in a text.
type use struct {
	syntax parameterSyntax
	// start and end are those of the whole use in the text.
	start, end int
	// inner is the parameter's name or, for shellDefault, its default.
	inner piece
}

func findUses(p piece) []use {
	var uses []use
	for _, match := range parameterUse.FindAllStringSubmatchIndex(p.text, -1) {
		for syntax := shellDefault; syntax <= argo; syntax++ {
			if group := match[2*syntax:]; group[0] >= 0 {
				inner := p.slice(group[0], group[1])
				uses = append(uses, use{syntax: syntax, start: match[0], end: match[1], inner: inner})
			}
		}
	}
	return uses
}

// fillParameters replaces the parameters that a value uses with their defaults. It reports false if one has none.
func (w *walker) fillParameters(p piece) (pieces []piece, filled bool) {
	if !hasParameterSyntax(p.text) {
		return []piece{p}, true
	}
	at := 0
	for _, u := range findUses(p) {
		// An empty stretch at the start is kept, since a new registry can go there.
		if at < u.start || at == 0 {
			pieces = append(pieces, p.slice(at, u.start))
		}
		value, ok := w.defaultOf(u, p)
		if !ok {
			return nil, false
		}
		pieces = append(pieces, value)
		at = u.end
	}
	if at < len(p.text) {
		pieces = append(pieces, p.from(at))
	}
	// A value that is one parameter and nothing else is edited in that parameter.
	if len(pieces) == 2 && pieces[0].text == "" {
		pieces = pieces[1:]
	}
	return pieces, !hasParameterSyntax(spell(pieces))
}

func hasParameterSyntax(s string) bool { return strings.ContainsAny(s, "${") }

// defaultOf returns the piece that takes the place of a use in the text of user.
func (w *walker) defaultOf(u use, user piece) (piece, bool) {
	if u.syntax == shellDefault {
		return u.inner, true
	}
	declared := w.findDeclaration(u, user.node)
	if declared == nil {
		return piece{}, false
	}
	w.parts[declared] = true
	value := wholeValue(declared)
	written := user.text[u.start:u.end]
	value.shared = written != user.text
	// A parameter such as NAME, or a host that a URL uses too, names other things and must keep its value.
	servesOnlyImages := w.isImageParameter(u.inner.text, value.text) && !w.isUsedInURL(written)
	if value.shared && !servesOnlyImages {
		value.node = nil
	}
	return value, true
}

func (w *walker) isImageParameter(name, value string) bool {
	k := w.keyOf(name)
	isPrefixKey := k.role == registryRole || k.role == repositoryRole
	return k.mentionsImage || isPrefixKey || isHostPrefix(value)
}

func (w *walker) isUsedInURL(written string) bool {
	if w.object == nil {
		return false
	}
	return mentions(w.object.Node, "http://"+written) || mentions(w.object.Node, "https://"+written)
}

// findDeclaration returns the nearest default for a parameter, other than the value that uses it, or nil.
func (w *walker) findDeclaration(u use, user *yamldoc.Node) *yamldoc.Node {
	lists := parameterLists
	if u.syntax == parentheses {
		lists = variableLists
	}
	for _, above := range slices.Backward(w.path) {
		for _, path := range lists {
			if value := declaredIn(above.parent.Get(path...), u.inner.text, user); value != nil {
				return value
			}
		}
	}
	return nil
}

func declaredIn(list *yamldoc.Node, name string, user *yamldoc.Node) *yamldoc.Node {
	for _, item := range list.Items() {
		value := valueOrDefault(item)
		if item.Text("name") != name || value == user {
			continue
		}
		if hasText(value) && !parameterUse.MatchString(value.Value) {
			return value
		}
	}
	return nil
}

// mentions reports whether s is in any key or value at or below n.
func mentions(n *yamldoc.Node, s string) bool {
	for name, value := range n.Entries() {
		if strings.Contains(name.Value, s) || mentions(value, s) {
			return true
		}
	}
	for _, item := range n.Items() {
		if mentions(item, s) {
			return true
		}
	}
	return strings.Contains(n.Value, s)
}
