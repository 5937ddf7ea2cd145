package operators

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Setting is a place in which a user can tell an operator something. It has one of four forms:
//
//	spec.image       a field of the resource
//	Kind:spec.image  a field of another object
//	$NAME            a variable of the operator's container
//	--name           a flag of the operator's container
type Setting string

// Name returns the setting as messages show it.
func (s Setting) Name() string {
	_, path := s.Field()
	return strings.TrimPrefix(path, "$")
}

// Variable returns the name of the variable, if the setting is one.
func (s Setting) Variable() (string, bool) { return strings.CutPrefix(string(s), "$") }

// IsFlag reports whether the setting is a flag.
func (s Setting) IsFlag() bool { return strings.HasPrefix(string(s), "-") }

// OnContainer reports whether the setting is a variable or a flag.
func (s Setting) OnContainer() bool { return s.IsFlag() || strings.HasPrefix(string(s), "$") }

// InResource reports whether the setting is a field of the resource.
func (s Setting) InResource() bool { return !s.OnContainer() && !strings.Contains(string(s), ":") }

// Field returns the path of a field, and the kind of its object if that is not the resource.
func (s Setting) Field() (kind, path string) {
	if kind, path, ok := strings.Cut(string(s), ":"); ok {
		return kind, path
	}
	return "", string(s)
}

// Condition splits SETTING=GLOB, which only Operator.Unfollowed may hold. With no glob, any value will do.
func (s Setting) Condition() (Setting, string) {
	if setting, glob, ok := strings.Cut(string(s), "="); ok {
		return Setting(setting), glob
	}
	return s, "?*"
}

// Settings are the places that change an image, by the part that they replace. In each list, the first counts.
type Settings struct {
	Image      List[Setting] `yaml:"image"`
	Repository List[Setting] `yaml:"repository"`
	Tag        List[Setting] `yaml:"tag"`
	// Registry replaces the host, and Prefix all that is before the last part of the path.
	Registry List[Setting] `yaml:"registry"`
	Prefix   List[Setting] `yaml:"prefix"`
}

// Lists returns each of the lists.
func (s *Settings) Lists() []*List[Setting] {
	return []*List[Setting]{&s.Image, &s.Repository, &s.Tag, &s.Registry, &s.Prefix}
}

// Parts returns the settings that hold less than a whole image.
func (s *Settings) Parts() []Setting { return slices.Concat(s.Repository, s.Tag, s.Registry, s.Prefix) }

// List is written as a list, or as its only item.
type List[T ~string] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*l = List[T]{T(n.Value)}
		return nil
	}
	return n.Decode((*[]T)(l))
}

func (l List[T]) replaced(replacer *strings.Replacer) List[T] {
	var items List[T]
	for _, item := range l {
		items = append(items, T(replacer.Replace(string(item))))
	}
	return items
}
