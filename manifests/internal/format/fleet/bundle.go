package fleet

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// bundle is the request for a folder that Fleet installs, or for a HelmOp, which has no folder.
type bundle struct {
	tree   install.Tree
	folder string
	// root has the options. Where the folder has a fleet.yaml, the installer becomes that.
	installer *source.Installer
	root      *yamldoc.Node
}

func (b *bundle) Key() string {
	if b.folder == "" {
		return b.installer.Key()
	}
	return "fleet " + source.Identity(b.tree.Root().Child(b.folder).Path)
}

func (b *bundle) Stage() source.Stage { return source.Builds }

func (b *bundle) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	if err := b.readOptions(out); err != nil {
		return err
	}
	if b.installer == nil {
		return nil
	}
	// A cluster that no customization selects gets the bundle as it is.
	targets := []target{{bundle: b, options: []*yamldoc.Node{b.root}}}
	for _, customization := range b.root.Get("targetCustomizations").Items() {
		if !source.IsTrue(customization.Text("doNotDeploy")) {
			targets = append(targets, target{bundle: b, options: []*yamldoc.Node{b.root, customization}})
		}
	}
	for _, t := range targets {
		if err := t.install(env, out); err != nil {
			install.Missing(b.installer, err, out)
		}
	}
	return nil
}

func (b *bundle) readOptions(out *source.Found) error {
	if b.folder == "" {
		return nil
	}
	for _, name := range fileNames {
		file, err := b.tree.Read(path.Join(b.folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		// Other things have this name too. The search of the file reports one that is not valid.
		roots, _ := file.Documents()
		if len(roots) == 0 || roots[0].Get("apiVersion") != nil || !hasOptions(roots[0]) {
			return nil
		}
		b.root = roots[0]
		b.installer = source.NewEntry(file, b.root, "the Fleet bundle", path.Base(source.Identity(file.Parent().Path)))
		out.Build(file)
		return nil
	}
	return nil
}

// optionKeys tell Fleet's file from others of its name.
var optionKeys = strings.Fields(`helm kustomize targetCustomizations overrideTargets defaultNamespace namespace
	dependsOn diff`)

func hasOptions(root *yamldoc.Node) bool {
	return slices.ContainsFunc(optionKeys, func(key string) bool { return root.Get(key) != nil })
}

// target is a bundle as some clusters get it.
type target struct {
	*bundle
	// options are the bundle's own, and then those of a customization.
	options []*yamldoc.Node
}

// option returns the node that counts at some keys, or nil.
func (t target) option(keys ...string) *yamldoc.Node {
	for _, options := range slices.Backward(t.options) {
		if node := options.Get(keys...); !node.Empty() {
			return node
		}
	}
	return nil
}

func (t target) install(env *source.Env, out *source.Found) error {
	folder := path.Join(t.folder, t.option("kustomize", "dir").Text())
	isBuilt := false
	isChart := t.option("helm", "chart") != nil || t.option("helm", "repo") != nil
	if t.folder != "" {
		_, isBuilt = kustomize.FileIn(t.tree.Root().Child(folder))
		isChart = isChart || helm.IsChart(t.tree.Root().Child(t.folder))
	}
	var chart *helm.Install
	if isChart {
		var err error
		if chart, err = t.chart(env, out); err != nil {
			return err
		}
	}
	switch {
	case isBuilt:
		out.Ask(&kustomize.Install{Installer: t.installer, Tree: t.tree, Path: folder, Chart: chart})
		return nil
	case isChart:
		out.Ask(chart)
		return nil
	case t.folder == "":
		return hint.Errorf("it names no chart").WithFix("correct it")
	default:
		return t.readManifests(out)
	}
}

// readManifests leaves out the folders that are bundles of their own, and those that only a target builds.
func (t target) readManifests(out *source.Found) error {
	isPart := func(folder string) bool {
		in := t.tree.Root().Child(folder)
		_, isBuilt := kustomize.FileIn(in)
		return !hasFleetFile(in) && !isBuilt && !helm.IsChart(in) && !strings.HasPrefix(in.Base(), ".")
	}
	for _, name := range t.tree.Files(t.folder, isPart) {
		in, err := t.tree.Find(name)
		if err != nil {
			return err
		}
		if in.NamedAsDocument() && !slices.Contains(fileNames, in.Base()) && !strings.HasPrefix(in.Base(), ".") {
			out.Inputs = append(out.Inputs, in)
		}
	}
	return nil
}
