package fields

// This file follows the paths in product rules.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// SplitPath splits at dots, other than those written with a backslash.
func SplitPath(path string) []string {
	const escapedDot = "\x00" // stands in for \. during the split, since no key holds it
	keys := strings.Split(strings.ReplaceAll(path, `\.`, escapedDot), ".")
	for i := range keys {
		keys[i] = strings.ReplaceAll(keys[i], escapedDot, ".")
	}
	return keys
}

// Follow returns the values at a path in which * is every item of a list or map, and [NAME] is the item of a list
// that is NAME or has that name. The path "." is root itself.
func Follow(root *yamldoc.Node, path string) []*yamldoc.Node {
	nodes := []*yamldoc.Node{root}
	for _, name := range SplitPath(path) {
		var next []*yamldoc.Node
		for _, n := range nodes {
			next = append(next, followKey(n, name)...)
		}
		nodes = next
	}
	return nodes
}

func followKey(n *yamldoc.Node, name string) []*yamldoc.Node {
	switch name {
	case "":
		return []*yamldoc.Node{n}
	case "*":
		children := slices.Clone(n.Items())
		for _, value := range n.Entries() {
			children = append(children, value)
		}
		return children
	}
	if value := n.Get(name); value != nil {
		return []*yamldoc.Node{value}
	}
	for _, item := range n.Items() {
		if name == "["+cmp.Or(item.Value, item.Text("name"))+"]" {
			return []*yamldoc.Node{item}
		}
	}
	return nil
}

var pathInBraces = regexp.MustCompile(`\{[\w.]+\}`)

// fillPaths replaces each {path} in a rule's text with the object's value there, if it has one.
func fillPaths(text string, object *yamldoc.Node) string {
	return pathInBraces.ReplaceAllStringFunc(text, func(written string) string {
		path := SplitPath(strings.Trim(written, "{}"))
		if value := object.Text(path...); value != "" {
			return value
		}
		return written
	})
}
