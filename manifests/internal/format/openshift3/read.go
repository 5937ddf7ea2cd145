package openshift3

// This file puts inventories together from their parts, and reads them.

import (
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (r *reader) readParts(parts []ansible.Part, out *source.Found) {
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
		if !read[p.File] && p.File.NamedAsDocument() {
			r.readAsPlainYAML(p.File, out)
		}
	}
}

func (r *reader) readAsPlainYAML(file *source.File, out *source.Found) {
	out.Notef(source.Detail, "%s is for no group or host of an inventory, so it is read as plain YAML", file.Label())
	out.Sensitive = append(out.Sensitive, file)
	r.env.Search(file, out)
}

// groupByFolder keeps the order in which the folders first appear.
func groupByFolder(parts []ansible.Part) [][]ansible.Part {
	var groups [][]ansible.Part
	indexes := map[string]int{}
	for _, p := range parts {
		folder := source.Identity(p.Base)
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
func groupIntoInventories(parts []ansible.Part, parser ansible.Parser) [][]ansible.Part {
	var withHosts, withoutHosts []ansible.Part
	for _, p := range parts {
		if p.Form == ansible.FolderVariables {
			continue // each inventory finds these by itself
		}
		if mayHaveHosts(p, parser) {
			withHosts = append(withHosts, p)
		} else {
			withoutHosts = append(withoutHosts, p)
		}
	}
	files := append(withHosts, withoutHosts...)
	if len(withHosts) == 1 {
		return [][]ansible.Part{files}
	}
	if len(files) == 0 && hasOpenShiftGroupVars(parts[0].Base) {
		return [][]ansible.Part{parts[:1]} // the hosts come from a script, or are not among the inputs
	}
	var inventories [][]ansible.Part
	for _, p := range files {
		inventories = append(inventories, []ansible.Part{p})
	}
	return inventories
}

// mayHaveHosts is true for a file with a fault too.
func mayHaveHosts(p ansible.Part, parser ansible.Parser) bool {
	trial := ansible.New()
	err := p.AddTo(trial, parser)
	return err != nil || trial.HasHosts()
}

// readInventory lists the images of one inventory, and returns the files that it is made of.
func (r *reader) readInventory(parts []ansible.Part, parser ansible.Parser, out *source.Found) []*source.File {
	errorsBefore := len(out.Errors)
	inventory := ansible.New()
	for _, p := range parts {
		if err := p.AddTo(inventory, parser); err != nil {
			out.Fail(err)
			// It counts as read, so that it is not tried again as plain YAML.
			inventory.Files = append(inventory.Files, p.File)
		}
	}
	main := parts[0]
	if main.File.Path != source.Stdin {
		folders := ansible.Folders{Base: main.Base, Near: main.File.Input, Files: r.env.Files, Parser: parser}
		inventory.ReadFolders(folders, out, clusterGroup)
	}
	if len(out.Errors) == errorsBefore {
		r.newCluster(inventory, main.File, out).list()
	}
	return inventory.Files
}
