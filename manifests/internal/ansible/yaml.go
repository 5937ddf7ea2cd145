package ansible

// This file reads inventories and variables in the YAML form.

import (
	"errors"
	"iter"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Parser parses each file once, so that the edits of inventories that share it meet.
type Parser map[*source.File]*yamldoc.Node

// Parse returns the map that a file holds, or nil if it is empty.
func (p Parser) Parse(file *source.File) (*yamldoc.Node, error) {
	if root, known := p[file]; known {
		return root, nil
	}
	roots, err := yamldoc.Parse(file.Text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, hint.Errorf("%s: not valid YAML or JSON: %s", file.At(fault.Line), fault.Message).
			WithFix("correct the file; a value that starts with {{ needs quotes")
	}
	roots = slices.DeleteFunc(roots, (*yamldoc.Node).Empty)
	if len(roots) == 0 && !file.Binary {
		return nil, nil
	}
	if len(roots) != 1 || !roots[0].Is(yamldoc.Map) {
		return nil, hint.Errorf("%s is not one map, as Ansible wants it", file.Label()).
			WithFix("write each variable as 'NAME: VALUE', in a single YAML document")
	}
	p[file] = roots[0]
	return roots[0], nil
}

// yamlScope returns the variables in the map at a path of keys below parent, which may be absent as yet.
func yamlScope(file *source.File, parent *yamldoc.Node, path ...string) *Scope {
	scope := newScope(file, func(edits *source.Edits, name, value string) {
		edits.YAML(file).Put(parent, value, slices.Concat(path, []string{name})...)
	})
	for key, value := range parent.Get(path...).Entries() {
		scope.variables[key.Value] = &Variable{Name: key.Value, File: file, Line: key.Line(), Value: value}
	}
	return scope
}

// ReadYAML adds an inventory in the YAML form, whose root is a map of groups.
func (inv *Inventory) ReadYAML(file *source.File, root *yamldoc.Node) error {
	inv.Files = append(inv.Files, file)
	r := &yamlReader{inventory: inv, file: file, root: root, groupMaps: map[string]*yamldoc.Node{}}
	if inv.newGroupScope == nil {
		inv.newGroupScope = r.newGroupScope
	}
	return r.readGroups(root, nil)
}

type yamlReader struct {
	inventory *Inventory
	file      *source.File
	root      *yamldoc.Node
	// groupMaps has the last map that describes each group.
	groupMaps map[string]*yamldoc.Node
}

// newGroupScope uses the variables of All for a group that has no map in this file.
func (r *yamlReader) newGroupScope(group string) *Scope {
	if groupMap := r.groupMaps[group]; groupMap != nil {
		return yamlScope(r.file, groupMap, "vars")
	}
	return yamlScope(r.file, r.root, All, "vars")
}

// readGroups reads a map of groups. The parent is nil at the root.
func (r *yamlReader) readGroups(groups *yamldoc.Node, parent *group) error {
	for name, node := range namedEntries(groups) {
		g := r.inventory.group(name)
		if parent != nil {
			g.parents = append(g.parents, parent)
		}
		if err := r.readGroup(g, node); err != nil {
			return err
		}
	}
	return nil
}

func (r *yamlReader) readGroup(g *group, node *yamldoc.Node) error {
	if err := r.refuseLists(g, node); err != nil {
		return err
	}
	if node.Is(yamldoc.Map) {
		r.groupMaps[g.name] = node
	}
	if node.Get("vars") != nil {
		g.inline = append(g.inline, yamlScope(r.file, node, "vars"))
	}
	hosts := node.Get("hosts")
	for pattern, variables := range namedEntries(hosts) {
		if err := r.inventory.addHosts(pattern, g, yamlScope(r.file, variables)); err != nil {
			return hint.Errorf("%s: %w", r.file.At(hosts.Line()), err).WithFix("write a range as in node[01:20]")
		}
	}
	return r.readGroups(node.Get("children"), g)
}

func (r *yamlReader) refuseLists(g *group, node *yamldoc.Node) error {
	for _, part := range []*yamldoc.Node{node, node.Get("vars"), node.Get("hosts"), node.Get("children")} {
		if len(part.Items()) > 0 {
			return hint.Errorf("%s: the group %s has a list where Ansible wants a map", r.file.At(part.Line()), g.name).
				WithFix("write each name as a key, with a colon and no dash")
		}
	}
	return nil
}

// namedEntries returns the entries of a map. Ansible takes a lone name for a map with that one key.
func namedEntries(n *yamldoc.Node) iter.Seq2[string, *yamldoc.Node] {
	return func(yield func(string, *yamldoc.Node) bool) {
		if n.Is(yamldoc.Scalar) && !n.Empty() {
			yield(n.Value, nil)
			return
		}
		for key, value := range n.Entries() {
			if !yield(key.Value, value) {
				return
			}
		}
	}
}
