// Package openshift3 works out the images that openshift-ansible pulls for an inventory of OKD or OpenShift
// 3.11, and points the inventory at the site's registry.
package openshift3

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const (
	// clusterGroup holds every host of a cluster, by openshift-ansible's convention.
	clusterGroup = "OSEv3"
	// maxSibling is far above the largest inventories, and keeps a look around a folder quick.
	maxSibling = 4 << 20
)

// form is the kind of file that a part of an inventory is.
type form int

const (
	other form = iota
	iniInventory
	yamlInventory
	looseVariables  // a map of variables anywhere
	folderVariables // a file under group_vars or host_vars
)

// part is the fact that a file belongs to an inventory, which is read once all of its parts are known.
type part struct {
	file *source.File
	form form
	base string // the folder of the inventory
}

var (
	iniCluster  = regexp.MustCompile(`(?m)(?:^|\r)[ \t]*\[OSEv3(?::\w+)?\]`)
	iniMasters  = regexp.MustCompile(`(?m)(?:^|\r)[ \t]*\[masters(?::\w+)?\]`)
	yamlGroup   = regexp.MustCompile(`(?m)(?:^|[{,])[ \t]*["']?(?:OSEv3|masters)["']?[ \t]*:`)
	yamlCluster = regexp.MustCompile(`\bOSEv3\b`)
	typeSetting = regexp.MustCompile(`(?m)^[^#;\n]*\b(?:openshift_deployment_type|oreg_url)["']?[ \t]*[=:]`)
)

type reader struct {
	env     *source.Env
	version string // of the playbooks, as given
	folders sync.Map
}

// Format reads inventories with their group_vars and host_vars. version is that of the playbooks, which Patch has passed.
func Format(env *source.Env, version string) source.Format {
	r := &reader{env: env, version: version}
	return source.Format{File: r.take}
}

func (r *reader) take(file *source.File, out *source.Found) bool {
	p := part{file: file, form: folderVariables}
	var inFolder bool
	if p.base, inFolder = ansible.Base(file.Path); !inFolder || !r.hasInventory(p.base) {
		if p.base = filepath.Dir(file.Path); !file.MayBeInput() {
			return false
		}
		p.form = recognise(file.Text, p.base)
	}
	if p.form != other {
		out.Ask(&request{reader: r, parts: []part{p}})
	}
	return p.form != other
}

// recognise tells what a text is, in a folder whose group_vars may be all that mentions OpenShift.
func recognise(content, folder string) form {
	// Most files are none of these, and a regular expression over each would slow every scan.
	if !mentions(content, clusterGroup, "[masters", "masters:", `masters"`, typeVariable) {
		return other
	}
	ours := func() bool { return typeSetting.MatchString(content) || groupVarsAreOurs(folder) }
	if roots, err := yamldoc.Parse(content); err == nil && len(roots) == 1 && roots[0].Is(yamldoc.Map) {
		switch root := roots[0]; {
		case root.Get(typeVariable) != nil:
			return looseVariables
		case hasGroup(root, clusterGroup) || hasGroup(root, "masters") && ours():
			return yamlInventory
		}
		return other
	} else if err == nil && len(roots) > 1 {
		return other
	}
	switch {
	case iniCluster.MatchString(content) || iniMasters.MatchString(content) && ours():
		return iniInventory
	case yamlGroup.MatchString(content) && yamlCluster.MatchString(content):
		return yamlInventory // with a fault, which reading it reports
	}
	return other
}

func mentions(content string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) })
}

func hasGroup(groups *yamldoc.Node, name string) bool {
	for key, group := range groups.Entries() {
		if key.Value == name && (group.Get("hosts") != nil || group.Get("children") != nil || group.Get("vars") != nil) || hasGroup(group.Get("children"), name) {
			return true
		}
	}
	return false
}

// peek returns the text of a file that need not be an input, or "".
func peek(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSibling {
		return ""
	}
	data, _ := os.ReadFile(path) // if it is an input, reading it as one reports the error
	content, _, _ := text.Decode(data)
	return content
}

func groupVarsAreOurs(folder string) bool {
	return len(ansible.GroupFiles(folder, clusterGroup)) > 0 ||
		slices.ContainsFunc(ansible.GroupFiles(folder, ansible.All), func(path string) bool { return typeSetting.MatchString(peek(path)) })
}

// hasInventory reports whether a folder's group_vars and host_vars are for OpenShift, rather than for Kubespray, say.
func (r *reader) hasInventory(folder string) bool {
	look, _ := r.folders.LoadOrStore(folder, sync.OnceValue(func() bool {
		entries, _ := os.ReadDir(folder) // what cannot be listed shows no inventory
		return groupVarsAreOurs(folder) || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			form := recognise(peek(filepath.Join(folder, entry.Name())), folder)
			return form == iniInventory || form == yamlInventory
		})
	}))
	return look.(func() bool)()
}

// request reads inventories. It is a batch, since one inventory may be spread over many files.
type request struct {
	*reader
	parts []part
}

func (r *request) Key() string { return "openshift-ansible" }

func (r *request) Stage() source.Stage { return source.Clusters }

func (r *request) Join(later source.Request) { r.parts = append(r.parts, later.(*request).parts...) }

func (r *request) Resolve(_ context.Context, _ *source.Env, out *source.Found) error {
	r.readParts(r.parts, out)
	return nil
}

func (r *reader) readParts(parts []part, all *source.Found) {
	parser := ansible.Parser{}
	var bases []string
	byBase := map[string][]part{}
	for _, p := range parts {
		base := source.Identity(p.base)
		if byBase[base] == nil {
			bases = append(bases, base)
		}
		byBase[base] = append(byBase[base], p)
	}
	read := map[*source.File]bool{}
	for _, base := range bases {
		for _, together := range split(byBase[base], parser) {
			for _, file := range r.read(together, parser, all) {
				read[file], all.Read = true, append(all.Read, file)
				all.Sensitive = append(all.Sensitive, file)
			}
		}
	}
	for _, p := range parts {
		if !read[p.file] && p.file.NamedAsDocument() {
			all.Notef(source.Detail, "%s is for no group or host of an inventory, so it is read as plain YAML", p.file.Label())
			all.Sensitive = append(all.Sensitive, p.file)
			r.env.Search(p.file, all)
		}
	}
}

// split divides the parts in one folder into inventories. Files with hosts are alternatives, such as staging
// and production. Where there is only one, the files that hold only variables go with it.
func split(parts []part, parser ansible.Parser) [][]part {
	var complete, partial [][]part
	for _, p := range parts {
		if p.form == folderVariables {
			continue
		}
		if trial := ansible.New(); p.addTo(trial, parser) != nil || trial.HasHosts() {
			complete = append(complete, []part{p})
		} else {
			partial = append(partial, []part{p})
		}
	}
	switch {
	case len(complete) == 1:
		return [][]part{slices.Concat(append(complete, partial...)...)}
	case len(complete)+len(partial) == 0 && groupVarsAreOurs(parts[0].base):
		return [][]part{parts[:1]} // the hosts come from a script, or are not among the inputs
	}
	return append(complete, partial...)
}

func (p part) addTo(inventory *ansible.Inventory, parser ansible.Parser) error {
	switch p.form {
	case folderVariables:
		return nil
	case iniInventory:
		return inventory.ReadINI(p.file)
	}
	root, err := parser.Parse(p.file)
	switch {
	case err != nil:
		return err
	case p.form == looseVariables:
		inventory.AddExtra(p.file, root)
		return nil
	}
	return inventory.ReadYAML(p.file, root)
}

// read lists the images of one inventory, and returns the files that it is made of.
func (r *reader) read(parts []part, parser ansible.Parser, all *source.Found) []*source.File {
	inventory, main, faults := ansible.New(), parts[0], len(all.Errors)
	for _, p := range parts {
		if err := p.addTo(inventory, parser); err != nil {
			all.Errors, inventory.Files = append(all.Errors, err), append(inventory.Files, p.file)
		}
	}
	if main.file.Path != source.Stdin {
		inventory.ReadFolders(ansible.Folders{Base: main.base, Near: main.file.Input, Files: r.env.Files, Parser: parser}, all, clusterGroup)
	}
	if len(all.Errors) == faults {
		newCluster(r, inventory, main.file).list(all)
	}
	return inventory.Files
}
