package fields

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// searchList reads a list's items together, since a flag may be followed by its value and one variable may hold
// another's tag.
func (w *walker) searchList(list *yamldoc.Node) {
	var entries []entry
	var flag string
	for _, item := range list.Items() {
		if item.Kind == yamldoc.Scalar && !w.done[item] {
			word := w.readArgument(wholeValue(item), flag)
			entries = append(entries, word.entry)
			flag = word.nextFlag
			continue
		}
		name, value := namedValue(item)
		if value == nil {
			continue
		}
		if value.Kind != yamldoc.Scalar {
			w.searchBelow(step{name: name, parent: item}, value)
		} else if !w.done[value] {
			entries = append(entries, w.newEntry(name, wholeValue(value), w.namedValueKind()))
			w.done[item.Get("name")] = true
		}
		w.done[value] = true
	}
	w.searchScope(entries, nil)
	for _, item := range list.Items() {
		w.search(item)
	}
}

// namedValue reads an item that is a variable, a parameter or a JSON patch. The value is nil for any other.
func namedValue(item *yamldoc.Node) (name string, value *yamldoc.Node) {
	name = cmp.Or(item.Text("name"), item.Text("key"))
	if item.Get("op") != nil {
		target := item.Text("path")
		name = target[strings.LastIndexByte(target, '/')+1:]
	}
	if name == "" {
		return "", nil
	}
	return name, valueOrDefault(item)
}

func valueOrDefault(item *yamldoc.Node) *yamldoc.Node {
	return cmp.Or(item.Get("value"), item.Get("default"))
}

// namedValueKind tells variables from parameters by the key of their list, such as env or extraEnvVars.
func (w *walker) namedValueKind() entryKind {
	if strings.Contains(strings.ToLower(w.parentName()), "env") {
		return envEntry
	}
	return parameterEntry
}
