package yamldoc

// This file tells how one document differs from another, and makes such a change in a third.

import (
	"fmt"
	"slices"
	"strings"
)

// Path leads to a node. Each step is a map's key (a string) or a list's index (an int).
type Path []any

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer returns the path as a JSON patch writes it.
func (p Path) Pointer() string {
	var pointer strings.Builder
	for _, step := range p {
		pointer.WriteString("/" + pointerEscapes.Replace(fmt.Sprint(step)))
	}
	return pointer.String()
}

// Overlaps reports whether one of the paths starts with the other.
func (p Path) Overlaps(other Path) bool {
	shorter := min(len(p), len(other))
	return slices.Equal(p[:shorter], other[:shorter])
}

// Then returns the path with one more step.
func (p Path) Then(step any) Path { return append(slices.Clone(p), step) }

// At returns the node at a path below n, or nil.
func (n *Node) At(path Path) *Node {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			n = n.field(step)
		case int:
			items := n.Items()
			if step >= len(items) {
				return nil
			}
			n = items[step]
		}
	}
	return n
}

// Difference is a value that was added or replaced.
type Difference struct {
	Path     Path
	Old, New *Node // Old is nil for what was added
}

// Differences returns what after has added to before or replaced in it. Like an Editor, it knows no removal.
func Differences(before, after *Node) []Difference { return differencesAt(nil, before, after) }

func differencesAt(path Path, before, after *Node) []Difference {
	if !before.Is(after.Kind) || before.Value != after.Value {
		return []Difference{{Path: path, Old: before, New: after}}
	}
	var differences []Difference
	for key, value := range after.Entries() {
		differences = append(differences, differencesAt(path.Then(key.Value), before.field(key.Value), value)...)
	}
	for i, item := range after.Items() {
		differences = append(differences, differencesAt(path.Then(i), before.At(Path{i}), item)...)
	}
	return differences
}

// Add puts a value at a path that root lacks: under new keys, or at the end of a list. It reports false, and changes
// nothing, if the path leads through a list or a scalar that has no place for it.
func (e *Editor) Add(root *Node, path Path, value any) bool {
	parent := root
	for len(path) > 1 && parent.At(path[:1]) != nil {
		parent = parent.At(path[:1])
		path = path[1:]
	}
	if parent.Is(List) && len(path) == 1 {
		e.Append(parent, value)
		return true
	}
	var keys []string
	for _, step := range path {
		key, isKey := step.(string)
		if !isKey {
			return false
		}
		keys = append(keys, key)
	}
	if !parent.Is(Map) && !parent.null {
		return false
	}
	e.Put(parent, value, keys...)
	return true
}
