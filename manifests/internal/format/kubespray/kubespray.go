// Package kubespray reads an inventory for kubespray. That decides a few images, and the registries of all. The
// others are in the roles of a release that it does not name.
package kubespray

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// kubespray puts every node in clusterGroup. Releases before 2.16 spell its groups with dashes.
const (
	clusterGroup    = "k8s_cluster"
	oldClusterGroup = "k8s-cluster"
)

var (
	controlPlaneGroup = groupLine(`kube[_-](?:control[_-]plane|master)`)
	nodeGroup         = groupLine(`kube[_-]node`)
	iniHeading        = regexp.MustCompile(`(?m)^[ \t]*\[kube[_-]node\b`)
	ownVariable       = regexp.MustCompile(`(?m)^(?:kube_network_plugin|kube_image_repo|container_manager):`)
)

// groupLine matches the start of a group, in INI or YAML.
func groupLine(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*\[` + name + `(?::children)?\]|(?:^|[{,])[ \t]*"?` + name + `"?:`)
}

// Format leaves the YAML files to be searched too, but for the variables that it reads.
func Format(env *source.Env) source.Format {
	r := &reader{env: env}
	return source.Format{File: r.readFile, Object: r.readObject}
}

type reader struct {
	env *source.Env
	// parts holds the files that belong to an inventory, and folders a func() bool that looks once at each folder.
	parts, folders sync.Map
}

func (r *reader) readFile(file *source.File, out *source.Found) bool {
	p := r.classify(file)
	if p.Form == ansible.NotInventory {
		return false
	}
	r.parts.Store(file, true)
	out.Ask(&request{parts: []ansible.Part{p}})
	return p.Form == ansible.INIInventory
}

func (r *reader) readObject(file *source.File, root *yamldoc.Node, out *source.Found) bool {
	if _, isPart := r.parts.Load(file); !isPart {
		return false
	}
	source.WalkFields(root, func(key string, value *yamldoc.Node) {
		if strings.HasSuffix(key, repoSuffix) || strings.HasSuffix(key, tagSuffix) {
			out.Taken = append(out.Taken, value)
		}
	})
	return false
}

func (r *reader) classify(file *source.File) ansible.Part {
	if file.Binary || file.DecodedFrom != nil {
		return ansible.Part{}
	}
	if base, inVarsFolder := ansible.Base(file.Path); inVarsFolder {
		look, _ := r.folders.LoadOrStore(base, sync.OnceValue(func() bool { return isKubesprays(base) }))
		if look.(func() bool)() {
			return ansible.Part{File: file, Form: ansible.FolderVariables, Base: base}
		}
	}
	p := ansible.Part{File: file, Form: inventoryForm(file), Base: filepath.Dir(file.Path)}
	if p.Form == ansible.NotInventory && isExtraVariables(file) {
		p.Form = ansible.ExtraVariables
	}
	return p
}

var (
	registryVariable = regexp.MustCompile(`(?m)^` + kubeRepo + `:`)
	roleFolder       = regexp.MustCompile(`(?:^|/)(?:defaults|vars)/`)
)

func isExtraVariables(file *source.File) bool {
	if file.Given {
		return ownVariable.MatchString(file.Text)
	}
	isRoles := roleFolder.MatchString(filepath.ToSlash(file.Path))
	return file.NamedAsDocument() && !isRoles && strings.Contains(file.Text, kubeRepo) &&
		registryVariable.MatchString(file.Text)
}

func inventoryForm(file *source.File) ansible.Form {
	mentionsGroup := strings.Contains(file.Text, "kube_node") || strings.Contains(file.Text, "kube-node")
	if !mentionsGroup || !nodeGroup.MatchString(file.Text) || !controlPlaneGroup.MatchString(file.Text) {
		return ansible.NotInventory
	}
	roots, _ := file.Documents()
	if len(roots) == 1 && hasOnlyGroups(roots[0]) {
		return ansible.YAMLInventory
	}
	isTemplate := strings.Contains(file.Text, "{%") || slices.Contains(templateEndings, file.Ext())
	if iniHeading.MatchString(file.Text) && !file.NamedAsDocument() && !isTemplate {
		return ansible.INIInventory
	}
	return ansible.NotInventory
}

var templateEndings = []string{".j2", ".tpl", ".tmpl", ".tftpl", ".tf"}

func hasOnlyGroups(root *yamldoc.Node) bool {
	for _, group := range root.Entries() {
		if !group.Empty() && group.Get("hosts") == nil && group.Get("children") == nil && group.Get("vars") == nil {
			return false
		}
	}
	return root.Is(yamldoc.Map)
}

// isKubesprays reports whether a folder's group_vars and host_vars are for kubespray.
func isKubesprays(base string) bool {
	for _, group := range []string{clusterGroup, oldClusterGroup, ansible.All} {
		for _, path := range ansible.GroupFiles(base, group) {
			// Other playbooks have a network plugin too, but not under this group.
			content := source.Peek(path).Text
			if ownVariable.MatchString(content) && (group != ansible.All || strings.Contains(content, kubeRepo)) {
				return true
			}
		}
	}
	entries, _ := os.ReadDir(base) // what cannot be listed shows no inventory
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return inventoryForm(source.Peek(filepath.Join(base, entry.Name()))) != ansible.NotInventory
	})
}

// request is a batch, since one inventory is spread over many files.
type request struct{ parts []ansible.Part }

func (r *request) Key() string { return "kubespray" }

func (r *request) Stage() source.Stage { return source.Clusters }

func (r *request) Join(later source.Request) { r.parts = append(r.parts, later.(*request).parts...) }

func (r *request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	parser := ansible.Parser{}
	for _, parts := range r.inventories() {
		readInventory(env, parts, parser, out)
	}
	return nil
}

// inventories returns the parts of each, with a file of hosts first. Extra variables go with every one.
func (r *request) inventories() [][]ansible.Part {
	slices.SortStableFunc(r.parts, func(a, b ansible.Part) int { return int(a.Form - b.Form) })
	var inventories [][]ansible.Part
	var extra []ansible.Part
	for _, p := range r.parts {
		i := slices.IndexFunc(inventories, func(parts []ansible.Part) bool { return parts[0].Base == p.Base })
		switch {
		case p.Form == ansible.ExtraVariables:
			extra = append(extra, p)
		case i < 0:
			inventories = append(inventories, []ansible.Part{p})
		default:
			inventories[i] = append(inventories[i], p)
		}
	}
	if len(inventories) == 0 {
		return [][]ansible.Part{extra}
	}
	for i := range inventories {
		inventories[i] = append(inventories[i], extra...)
	}
	return inventories
}
