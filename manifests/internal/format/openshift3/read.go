package openshift3

// This file puts inventories together from their parts, and reads them.

import (
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (r *reader) readParts(parts []part, out *source.Found) {
	parser := ansible.Parser{}
	read := map[*source.File]bool{}
	for _, inFolder := range groupByFolder(parts) {
		for _, together := range groupIntoInventories(inFolder, parser) {
			for _, file := range r.readInventory(together, parser, out) {
				read[file] = true
				out.Read = append(out.Read, file)
				out.Sensitive = append(out.Sensitive, file)
			}
		}
	}
	for _, p := range parts {
		if !read[p.file] && p.file.NamedAsDocument() {
			r.readAsPlainYAML(p.file, out)
		}
	}
}

func (r *reader) readAsPlainYAML(file *source.File, out *source.Found) {
	out.Notef(source.Detail, "%s is for no group or host of an inventory, so it is read as plain YAML", file.Label())
	out.Sensitive = append(out.Sensitive, file)
	r.env.Search(file, out)
}

// groupByFolder keeps the order in which the folders first appear.
func groupByFolder(parts []part) [][]part {
	var groups [][]part
	indexes := map[string]int{}
	for _, p := range parts {
		folder := source.Identity(p.base)
		i, seen := indexes[folder]
		if !seen {
			i = len(groups)
			indexes[folder] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

// groupIntoInventories divides the parts in one folder. Files with hosts are alternatives, such as staging
// and production. Where there is only one, the files that hold only variables go with it.
func groupIntoInventories(parts []part, parser ansible.Parser) [][]part {
	var withHosts, withoutHosts []part
	for _, p := range parts {
		if p.form == folderVariables {
			continue // each inventory finds these by itself
		}
		if p.mayHaveHosts(parser) {
			withHosts = append(withHosts, p)
		} else {
			withoutHosts = append(withoutHosts, p)
		}
	}
	files := append(withHosts, withoutHosts...)
	if len(withHosts) == 1 {
		return [][]part{files}
	}
	if len(files) == 0 && hasOpenShiftGroupVars(parts[0].base) {
		return [][]part{parts[:1]} // the hosts come from a script, or are not among the inputs
	}
	var inventories [][]part
	for _, p := range files {
		inventories = append(inventories, []part{p})
	}
	return inventories
}

// mayHaveHosts is true for a file with a fault too.
func (p part) mayHaveHosts(parser ansible.Parser) bool {
	trial := ansible.New()
	err := p.addTo(trial, parser)
	return err != nil || trial.HasHosts()
}

func (p part) addTo(inventory *ansible.Inventory, parser ansible.Parser) error {
	switch p.form {
	case folderVariables:
		return nil // ReadFolders adds it
	case iniInventory:
		return inventory.ReadINI(p.file)
	}
	root, err := parser.Parse(p.file)
	if err != nil {
		return err
	}
	if p.form == looseVariables {
		inventory.AddExtra(p.file, root)
		return nil
	}
	return inventory.ReadYAML(p.file, root)
}

// readInventory lists the images of one inventory, and returns the files that it is made of.
func (r *reader) readInventory(parts []part, parser ansible.Parser, out *source.Found) []*source.File {
	errorsBefore := len(out.Errors)
	inventory := ansible.New()
	for _, p := range parts {
		if err := p.addTo(inventory, parser); err != nil {
			out.Fail(err)
			// It counts as read, so that it is not tried again as plain YAML.
			inventory.Files = append(inventory.Files, p.file)
		}
	}
	main := parts[0]
	if main.file.Path != source.Stdin {
		folders := ansible.Folders{Base: main.base, Near: main.file.Input, Files: r.env.Files, Parser: parser}
		inventory.ReadFolders(folders, out, clusterGroup)
	}
	if len(out.Errors) == errorsBefore {
		r.newCluster(inventory, main.file, out).list()
	}
	return inventory.Files
}
