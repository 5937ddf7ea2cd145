package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// valuePath leads to a value. Each step is a map's key (a string) or a list's index (an int).
type valuePath []any

// String returns the path as --set takes it.
func (p valuePath) String() string {
	var steps []string
	for _, step := range p {
		steps = append(steps, fmt.Sprint(step))
	}
	return strings.Join(steps, ".")
}

func (p valuePath) then(step any) valuePath { return append(slices.Clone(p), step) }

// beforeList returns the part of the path before its first list.
func (p valuePath) beforeList() valuePath {
	for i, step := range p {
		if _, isIndex := step.(int); isIndex {
			return p[:i]
		}
	}
	return p
}

// keys returns the maps' keys on the path, in lower case.
func (p valuePath) keys() []string {
	var keys []string
	for _, step := range p {
		if key, isKey := step.(string); isKey {
			keys = append(keys, strings.ToLower(key))
		}
	}
	return keys
}

// valueAt returns the value at a path of keys, or nil.
func valueAt(tree any, keys valuePath) any {
	for _, key := range keys {
		parent, _ := tree.(map[string]any)
		tree = parent[key.(string)]
	}
	return tree
}

// lookUp returns the value at any path, and whether the tree has one there.
func lookUp(tree any, path valuePath) (any, bool) {
	for _, step := range path {
		var isThere bool
		if index, isIndex := step.(int); isIndex {
			list, _ := tree.([]any)
			if isThere = index < len(list) && list[index] != nil; isThere {
				tree = list[index]
			}
		} else {
			parent, _ := tree.(map[string]any)
			tree, isThere = parent[step.(string)]
		}
		if !isThere {
			return nil, false
		}
	}
	return tree, true
}

// with returns a copy of values that has a setting. It shares all that is off the setting's path.
func with(values map[string]any, set setting) map[string]any {
	return replaced(values, set.path, set.value).(map[string]any)
}

func replaced(tree any, path valuePath, value any) any {
	if len(path) == 0 {
		return value
	}
	if index, isIndex := path[0].(int); isIndex {
		list := slices.Clone(tree.([]any))
		list[index] = replaced(list[index], path[1:], value)
		return list
	}
	key := path[0].(string)
	old, _ := tree.(map[string]any) // nil where the path leads past what is there
	copied := make(map[string]any, len(old)+1)
	maps.Copy(copied, old)
	copied[key] = replaced(copied[key], path[1:], value)
	return copied
}

// leaf is a string or null among the values.
type leaf struct {
	path     valuePath
	keys     []string // of path
	value    string
	siblings map[string]any // nil in a list
}

// key returns the last key on the leaf's path, in lower case.
func (l leaf) key() string { return l.keys[len(l.keys)-1] }

func (l leaf) set(value string) setting { return setting{l.path, value} }

// leavesOf returns the leaves in the order of their keys. A global counts once, although each subchart has a copy.
func leavesOf(values map[string]any) []leaf {
	type global struct{ path, value string }
	seen := map[global]bool{}
	return slices.DeleteFunc(leavesBelow(values, nil, nil), func(l leaf) bool {
		if l.path[0] != "global" {
			return false
		}
		key := global{l.path.String(), l.value}
		isCopy := seen[key]
		seen[key] = true
		return isCopy
	})
}

func leavesBelow(tree any, at valuePath, siblings map[string]any) []leaf {
	var leaves []leaf
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			leaves = append(leaves, leavesBelow(tree[key], pathToKey(at, key), tree)...)
		}
	case []any:
		for i, item := range tree {
			leaves = append(leaves, leavesBelow(item, at.then(i), nil)...)
		}
	case string, nil:
		value, _ := tree.(string)
		leaves = append(leaves, leaf{path: at, keys: at.keys(), value: value, siblings: siblings})
	}
	return leaves
}

// pathToKey knows that a subchart's globals are set from the top.
func pathToKey(parent valuePath, key string) valuePath {
	inList := len(parent.beforeList()) < len(parent)
	if key == "global" && !inList {
		return valuePath{key}
	}
	return parent.then(key)
}
