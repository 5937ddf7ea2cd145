// Package ansiblehelm works out what the tasks of Ansible's module kubernetes.core.helm would install.
package ansiblehelm

import (
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format leaves each file to be searched as well.
func Format() source.Format { return source.Format{Object: read} }

func read(file *source.File, root *yamldoc.Node, out *source.Found) bool {
	// A file may hold thousands of objects, and its text must not be searched for each.
	if root.Get("apiVersion") != nil {
		return false
	}
	if !strings.Contains(file.Text, "chart_ref") && !strings.Contains(file.Text, "helm_repository") {
		return false
	}
	found := &tasks{}
	source.WalkFields(root, func(key string, arguments *yamldoc.Node) {
		switch module := key[strings.LastIndex(key, ".")+1:]; {
		case module == "helm_repository" && arguments.Is(yamldoc.Map):
			found.repositories = append(found.repositories, task{file: file, arguments: arguments})
		case slices.Contains([]string{"helm", "helm_template"}, module) && arguments.Get("chart_ref") != nil:
			found.releases = append(found.releases, task{file: file, arguments: arguments})
		}
	})
	out.Ask(found)
	return false
}

// tasks is a batch, since one file may add the repository that another uses.
type tasks struct{ releases, repositories []task }

func (t *tasks) Key() string { return "helm tasks" }

func (t *tasks) Stage() source.Stage { return source.Installs }

func (t *tasks) Join(later source.Request) {
	t.releases = append(t.releases, later.(*tasks).releases...)
	t.repositories = append(t.repositories, later.(*tasks).repositories...)
}

func (t *tasks) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	for _, written := range t.releases {
		r := &release{task: written, repositories: t.repositories, env: env, out: out}
		r.variables = ansible.NewVariables(env.SoFar.Read)
		r.installer = source.NewEntry(r.file, r.arguments, "the Helm task", r.text(r.argument("release_name", "name")))
		if err := r.install(); err != nil {
			install.Missing(r.installer, err, out)
		}
	}
	return nil
}

// task is the arguments of one call of a module.
type task struct {
	file      *source.File
	arguments *yamldoc.Node
}

// nameOf returns the one of an argument's names that the task uses, or else the first.
func (t task) nameOf(names ...string) string {
	isUsed := func(name string) bool { return t.arguments.Get(name) != nil }
	return names[max(0, slices.IndexFunc(names, isUsed))]
}

func (t task) argument(names ...string) *yamldoc.Node { return t.arguments.Get(t.nameOf(names...)) }
