package ansible

// This file reads the folders group_vars and host_vars.

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	groupVars = "group_vars"
	hostVars  = "host_vars"
	// maxVarsDepth is far beyond the folders of variables in use, and ends a loop of links.
	maxVarsDepth = 10
)

// varsEndings are in the order in which Ansible tries them.
var varsEndings = []string{"", ".yml", ".yaml", ".json"}

func hasVarsEnding(path string) bool { return slices.Contains(varsEndings, filepath.Ext(path)) }

// Base returns the folder whose group_vars or host_vars holds the file at path, if one does.
func Base(path string) (string, bool) {
	if !hasVarsEnding(path) {
		return "", false
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if name := filepath.Base(dir); name == groupVars || name == hostVars {
			return filepath.Dir(dir), true
		}
	}
	return "", false
}

// GroupFiles returns the files of variables that base has for a group.
func GroupFiles(base, group string) []string { return varsFiles(filepath.Join(base, groupVars), group) }

// varsFiles returns the file that a folder has for a group or host, or the files in its folder for it.
func varsFiles(folder, name string) []string {
	// The name comes from an input, and must not lead out of the folder.
	if !filepath.IsLocal(name) {
		return nil
	}
	for _, ending := range varsEndings {
		path := filepath.Join(folder, name+ending)
		if source.Exists(path) {
			return filesBelow(path, 0)
		}
	}
	return nil
}

func filesBelow(path string, depth int) []string {
	entries, err := os.ReadDir(path)
	if err != nil || depth == maxVarsDepth {
		return []string{path} // reading it tells whether it is a file
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		isHiddenOrBackup := strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
		if hasVarsEnding(name) && !isHiddenOrBackup {
			files = append(files, filesBelow(filepath.Join(path, name), depth+1)...)
		}
	}
	return files
}

// Folders says where the group_vars and host_vars of an inventory are, and how to read them.
type Folders struct {
	// Base is the folder that holds them.
	Base string
	// Near is an input from which their files take their names, by their place relative to it.
	Near   source.Input
	Files  *source.Files
	Parser Parser
}

// ReadFolders adds the variables in the folders, for the inventory's groups and hosts and for the groups named besides.
func (inv *Inventory) ReadFolders(folders Folders, out *source.Found, groups ...string) {
	r := folderReader{Folders: folders, inventory: inv, out: out}
	// Ansible reads the files of these groups even if the inventory never names them.
	inv.group(All)
	for _, name := range groups {
		inv.group(name)
	}
	for _, name := range slices.Sorted(maps.Keys(inv.groups)) {
		inv.groups[name].files = r.readAll(GroupFiles(folders.Base, name))
	}
	hostFolder := filepath.Join(folders.Base, hostVars)
	if !source.Exists(hostFolder) {
		return // which spares a large inventory several look-ups for each host
	}
	for _, host := range inv.hosts {
		host.files = r.readAll(varsFiles(hostFolder, host.Name))
	}
}

type folderReader struct {
	Folders
	inventory *Inventory
	out       *source.Found
}

func (r folderReader) readAll(paths []string) []*Scope {
	var scopes []*Scope
	for _, path := range paths {
		scope, err := r.read(path)
		if err != nil {
			r.out.Fail(err)
		}
		if scope != nil {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

// read returns the variables in a file, or nil for one that is empty or encrypted.
func (r folderReader) read(path string) (*Scope, error) {
	file, err := r.Files.Read(r.Near.Relative(path))
	if err != nil {
		return nil, err
	}
	r.inventory.Files = append(r.inventory.Files, file)
	if isEncrypted(file.Text) {
		r.reportEncrypted(file)
		return nil, nil
	}
	root, err := r.Parser.Parse(file)
	if err != nil || root == nil {
		return nil, err
	}
	return yamlScope(file, root), nil
}

func (r folderReader) reportEncrypted(file *source.File) {
	r.out.Gapf(record.GapUnreadFile, file.Whole(), "this file is encrypted, so its variables are not read").
		WithFix("move any that chooses an image or a component to a plain file, and accept this gap")
}
