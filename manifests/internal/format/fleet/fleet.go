// Package fleet works out what Rancher's Fleet would install: the bundles in the paths of a GitRepo, or in the inputs.
package fleet

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var fileNames = []string{"fleet.yaml", "fleet.yml"}

// Format leaves a bundle's folder to the other formats too. What a bundle installs is withdrawn from them.
func Format(env *source.Env) source.Format {
	readFolder := func(folder source.Input, out *source.Found) bool {
		if hasFleetFile(folder) {
			out.Ask(ownBundle(env, folder))
		}
		return false
	}
	readFile := func(file *source.File, out *source.Found) bool {
		if file.Given && slices.Contains(fileNames, file.Base()) {
			out.Ask(ownBundle(env, file.Parent()))
		}
		return false
	}
	return source.Format{Folder: readFolder, File: readFile, Object: readObject}
}

func hasFleetFile(folder source.Input) bool {
	return slices.ContainsFunc(fileNames, func(name string) bool { return source.IsFile(folder.Child(name).Path) })
}

func ownBundle(env *source.Env, folder source.Input) *bundle {
	tree := install.Around(env, folder.Child(fileNames[0]))
	return &bundle{tree: tree, folder: tree.NameOf(folder)}
}

func readObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	if !strings.HasPrefix(object.Text("apiVersion"), "fleet.cattle.io/") {
		return false
	}
	switch kind := object.Text("kind"); {
	case kind == "GitRepo" && object.Text("spec", "repo") != "":
		out.Ask(gitRepo{source.NewInstaller(file, object)})
	case kind == "HelmOp" && object.Get("spec", "helm") != nil:
		out.Ask(&bundle{installer: source.NewInstaller(file, object), root: object.Get("spec")})
	}
	return false
}

// gitRepo is the request for the bundles of a GitRepo.
type gitRepo struct{ *source.Installer }

func (g gitRepo) Stage() source.Stage { return source.Builds }

func (g gitRepo) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if g.InstallsItself() {
		return nil
	}
	if err := g.askForBundles(ctx, env, out); err != nil {
		install.Missing(g.Installer, err, out)
	}
	return nil
}

func (g gitRepo) askForBundles(ctx context.Context, env *source.Env, out *source.Found) error {
	spec := g.Node.Get("spec")
	if !spec.Get("bundles").Empty() {
		return hint.Errorf("airgap does not read the bundles that it lists")
	}
	repository := install.Repository{
		Address:  spec.Text("repo"),
		Revision: fetch.Revision{Name: cmp.Or(spec.Text("revision"), spec.Text("branch"), "master")},
		File:     g.File,
		Node:     spec.Get("repo"),
	}
	tree, err := repository.Open(ctx, env, out)
	if err != nil {
		return err
	}
	patterns := spec.Get("paths").Texts()
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	for _, pattern := range patterns {
		folders, _ := doublestar.Glob(tree.FS(), install.Clean(pattern), doublestar.WithNoFollow())
		if len(folders) == 0 {
			return hint.Errorf("its path %s matches nothing", pattern).WithFix("correct it")
		}
		for _, folder := range folders {
			g.askBelow(tree, folder, out)
		}
	}
	return nil
}

// askBelow knows that a path is a bundle, and so is each folder below it that has a fleet.yaml.
func (g gitRepo) askBelow(tree install.Tree, top string, out *source.Found) {
	if source.IsFile(tree.Root().Child(top).Path) {
		return
	}
	out.Ask(&bundle{installer: g.Installer, tree: tree, folder: top})
	for _, name := range tree.Files(top, func(string) bool { return true }) {
		if slices.Contains(fileNames, path.Base(name)) {
			out.Ask(&bundle{installer: g.Installer, tree: tree, folder: path.Dir(name)})
		}
	}
}
