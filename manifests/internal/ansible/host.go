package ansible

// This file works out which definition of a variable counts for a host.

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// Host is a machine in an inventory.
type Host struct {
	Name string

	// groups are those that list the host. Resolve adds the groups above them, and puts the weakest first.
	groups []*group
	// inline are the host's scopes in the inventory itself, and files those under host_vars.
	inline, files []*Scope
	// scopes are all that apply, the weakest first. Resolve sets them.
	scopes []*Scope
}

// In reports whether the host is in a group, or in one below it.
func (h *Host) In(name string) bool {
	return slices.ContainsFunc(h.groups, func(g *group) bool { return g.name == name })
}

// Variable returns the definition that counts for the host, or nil.
func (h *Host) Variable(name string) *Variable {
	for _, scope := range slices.Backward(h.scopes) {
		if v := scope.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// Names returns the names of the host's variables, sorted.
func (h *Host) Names() []string {
	var names []string
	for _, scope := range h.scopes {
		names = slices.AppendSeq(names, maps.Keys(scope.variables))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// scopesInInventory returns the host's scopes, the weakest first. Any group's file beats every group's inline
// variables, and anything of the host's own beats both.
func (h *Host) scopesInInventory() []*Scope {
	var groupInline, groupFiles []*Scope
	for _, g := range h.groups {
		groupInline = append(groupInline, g.inline...)
		groupFiles = append(groupFiles, g.files...)
	}
	return slices.Concat(groupInline, groupFiles, h.inline, h.files)
}

type group struct {
	name    string
	parents []*group
	// inline are the scopes in the inventory itself, and files those under group_vars.
	inline, files []*Scope
}

// byPrecedence returns some groups and all those above them, the weakest first.
// Ansible orders them by depth, then by priority, then by name.
func byPrecedence(groups []*group, all *group) []*group {
	depths := map[*group]int{all: 0}
	for _, g := range groups {
		g.recordDepth(depths)
	}
	return slices.SortedFunc(maps.Keys(depths), func(a, b *group) int {
		return cmp.Or(
			cmp.Compare(depths[a], depths[b]),
			cmp.Compare(a.priority(), b.priority()),
			cmp.Compare(a.name, b.name),
		)
	})
}

// recordDepth records the depth of g and of each group above it: the length of the longest path from All.
func (g *group) recordDepth(depths map[*group]int) {
	if _, seen := depths[g]; seen {
		return
	}
	depths[g] = 1 // which also ends a loop of groups
	for _, parent := range g.parents {
		parent.recordDepth(depths)
		depths[g] = max(depths[g], depths[parent]+1)
	}
}

const defaultPriority = 1

// priority reads ansible_group_priority, which counts only in the inventory itself.
func (g *group) priority() int {
	for _, scope := range slices.Backward(g.inline) {
		if v := scope.variables["ansible_group_priority"]; v != nil {
			priority, _ := strconv.Atoi(v.Value.Value) // what is no number counts as 0
			return priority
		}
	}
	return defaultPriority
}
