// Package ansible reads and edits static Ansible inventories, and works out the variables of each host.
package ansible

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// All is the group that every host is in.
const All = "all"

// Inventory is groups of hosts, and the variables of both.
type Inventory struct {
	// Files are the inventory's own, and the group_vars and host_vars that it has read.
	Files []*source.File

	hosts       []*Host // in the order written
	hostsByName map[string]*Host
	groups      map[string]*group
	// extra are the scopes that override all others.
	extra []*Scope
	// newGroupScope gives a group an empty scope in the first inventory file. It is nil until one is read.
	newGroupScope func(group string) *Scope
}

// Scope is one run of variables: a section, a host's line, or a map.
type Scope struct {
	File *source.File

	variables map[string]*Variable
	add       addFunc
}

// addFunc records the edit that adds a variable.
type addFunc func(edits *source.Edits, name, value string)

func newScope(file *source.File, add addFunc) *Scope {
	return &Scope{File: file, variables: map[string]*Variable{}, add: add}
}

// Add records the edit that gives the scope a new variable.
func (s *Scope) Add(edits *source.Edits, name, value string) { s.add(edits, name, value) }

// New returns an empty inventory.
func New() *Inventory {
	return &Inventory{hostsByName: map[string]*Host{}, groups: map[string]*group{}}
}

// HasHosts reports whether any host has been read.
func (inv *Inventory) HasHosts() bool { return len(inv.hosts) > 0 }

// AddExtra adds a file of variables that override all others, as those of `ansible-playbook -e @FILE` do.
func (inv *Inventory) AddExtra(file *source.File, root *yamldoc.Node) {
	inv.Files = append(inv.Files, file)
	inv.extra = append(inv.extra, yamlScope(file, root))
}

// group returns the group of a name. Naming a group is enough to make it.
func (inv *Inventory) group(name string) *group {
	if inv.groups[name] == nil {
		inv.groups[name] = &group{name: name}
	}
	return inv.groups[name]
}

// addHosts puts the hosts that a pattern stands for into a group, and gives them the variables written with it.
func (inv *Inventory) addHosts(pattern string, in *group, variables *Scope) error {
	names, err := expandHosts(pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		host := inv.host(name)
		host.groups = append(host.groups, in)
		host.inline = append(host.inline, variables)
	}
	return nil
}

// host returns the host of a name, and makes it if it is new.
func (inv *Inventory) host(name string) *Host {
	host := inv.hostsByName[name]
	if host == nil {
		host = &Host{Name: name}
		inv.hostsByName[name] = host
		inv.hosts = append(inv.hosts, host)
	}
	return host
}

// Resolve returns the hosts in the order written, with their variables in Ansible's order of precedence.
// Every host counts as a member of the group common. An inventory with no host gets a nameless one.
func (inv *Inventory) Resolve(common string) []*Host {
	hosts := inv.hosts
	if len(hosts) == 0 {
		hosts = []*Host{{}}
	}
	for _, host := range hosts {
		direct := append(host.groups, inv.group(common))
		host.groups = byPrecedence(direct, inv.group(All))
		host.scopes = slices.Concat(host.scopesInInventory(), inv.extra)
	}
	return hosts
}

// Home returns the scope to which a variable for every host is best added, or nil if there is none. That is
// the scope of the first of beside which is defined for All or for common, or else one of common's own.
func (inv *Inventory) Home(common string, beside ...string) *Scope {
	own := inv.group(common)
	all := inv.group(All)
	forEveryHost := slices.Concat(own.files, all.files, own.inline, all.inline, inv.extra)
	for _, name := range beside {
		for _, scope := range forEveryHost {
			if scope.variables[name] != nil {
				return scope
			}
		}
	}
	if scope := firstScope(own.inline, own.files); scope != nil {
		return scope
	}
	if inv.newGroupScope != nil {
		return inv.newGroupScope(common)
	}
	return firstScope(all.files, inv.extra)
}

func firstScope(lists ...[]*Scope) *Scope {
	for _, scopes := range lists {
		if len(scopes) > 0 {
			return scopes[0]
		}
	}
	return nil
}
