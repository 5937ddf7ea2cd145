package operator

// This file writes a value into a slot.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
)

// canBeSet is false for a path with a *, which does not say where a value would go.
func (s *slot) canBeSet() bool {
	return s.node != nil || s.value == "" && !strings.Contains(string(s.setting), "*")
}

func (s *slot) set(editor *yamldoc.Editor, value string) {
	name, isVariable := s.setting.Variable()
	switch {
	case s.node != nil && s.setting.IsFlag():
		editor.Splice(s.node, len(s.node.Value)-len(s.value), len(s.node.Value), value)
	case s.node != nil:
		editor.Set(s.node, value)
	case s.setting.IsFlag():
		editor.Append(s.container, string(s.setting)+"="+value, "args")
	case isVariable:
		setField(editor, s.container, []string{"env", "[" + name + "]", "value"}, value)
	default:
		_, path := s.setting.Field()
		setField(editor, s.object.Node, fields.SplitPath(path), value)
	}
}

// setField takes a path that may end in [NAME] and one key. It adds the item of that name if the list lacks it.
func setField(editor *yamldoc.Editor, root *yamldoc.Node, path []string, value string) {
	at := slices.IndexFunc(path, func(key string) bool { return strings.HasPrefix(key, "[") })
	if at < 0 {
		editor.Put(root, value, path...)
		return
	}
	list, name, key := path[:at], strings.Trim(path[at], "[]"), path[at+1]
	for _, item := range root.Get(list...).Items() {
		if item.Text("name") == name {
			editor.Put(item, value, key)
			return
		}
	}
	editor.Append(root, namedItem{Name: name, Rest: map[string]string{key: value}}, list...)
}

// namedItem is a variable or a container, which is written with its name first.
type namedItem struct {
	Name string            `yaml:"name"`
	Rest map[string]string `yaml:",inline"`
}
