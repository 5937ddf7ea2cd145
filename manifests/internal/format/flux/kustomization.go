package flux

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// kustomization is the request for what a Flux Kustomization applies.
type kustomization struct {
	*source.Installer
	spec *yamldoc.Node
	// file is where it is written, and folder where its path leads if its source is this checkout. Both are identities.
	file, folder string
}

func newKustomization(env *source.Env, installer *source.Installer) *kustomization {
	spec := installer.Node.Get("spec")
	root := install.Checkout(env, installer.File, spec.Text("path")).Root()
	return &kustomization{
		Installer: installer,
		spec:      spec,
		file:      source.Identity(installer.File.Path),
		folder:    source.Identity(root.Child(spec.Text("path")).Path),
	}
}

func (k *kustomization) Stage() source.Stage { return source.Builds }

// The reasons to wait, the weakest first.
const (
	ready = iota
	lacksObject
	lacksObjectAndDepends
	liesInAnother
)

// Wait puts the outermost first, and lets each see the sources and variables that the others apply.
func (k *kustomization) Wait(env *source.Env, waiting []source.Request) int {
	isLacking := func(wanted install.Reference) bool { return !install.IsApplied(env, k.Installer, wanted) }
	switch {
	case install.WaitsForBuilds(waiting), k.File.InstalledBy == nil && k.anyOther(waiting, k.liesIn):
		return liesInAnother
	case !slices.ContainsFunc(k.references(), isLacking):
		return ready
	case k.anyOther(waiting, k.dependsOn):
		return lacksObjectAndDepends
	default:
		return lacksObject
	}
}

func (k *kustomization) anyOther(waiting []source.Request, matches func(other *kustomization) bool) bool {
	return slices.ContainsFunc(waiting, func(request source.Request) bool {
		other, isKustomization := request.(*kustomization)
		return isKustomization && other != k && matches(other)
	})
}

func (k *kustomization) liesIn(other *kustomization) bool {
	return safefile.IsWithin(k.file, other.folder) && !safefile.IsWithin(other.file, k.folder)
}

func (k *kustomization) dependsOn(other *kustomization) bool {
	isIt := func(entry *yamldoc.Node) bool { return entry.Text("name") == other.Name }
	return slices.ContainsFunc(k.spec.Get("dependsOn").Items(), isIt)
}

// references returns the objects that the build may depend on.
func (k *kustomization) references() []install.Reference {
	var references []install.Reference
	if from := referenceAt(k.spec.Get("sourceRef")); from.Name != "flux-system" {
		references = append(references, from)
	}
	for _, entry := range k.spec.Get("postBuild", "substituteFrom").Items() {
		references = append(references, referenceAt(entry))
	}
	return references
}

func (k *kustomization) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if k.InstallsItself() {
		out.Used = append(out.Used, k.spec)
		return nil
	}
	folder := k.spec.Text("path")
	tree, err := sources{env, k.Installer, out}.open(ctx, referenceAt(k.spec.Get("sourceRef")), folder)
	if err != nil {
		install.Missing(k.Installer, err, out)
		return nil
	}
	build := newBuild(k.Installer, tree, folder)
	build.Overrides = &kustomize.Overrides{File: k.File, Node: k.spec, Namespace: k.spec.Text("targetNamespace")}
	if variables := readVariables(env, k.Installer, k.spec.Get("postBuild")); variables != nil {
		build.Substitute = variables.substitute
		build.Review = variables.review
	}
	out.Ask(build)
	return nil
}

func newBuild(installer *source.Installer, tree install.Tree, folder string) *kustomize.Install {
	folder = install.Clean(folder)
	return &kustomize.Install{Installer: installer, Tree: tree, Path: folder, Resources: resourcesIn(tree, folder)}
}

// resourcesIn returns what Flux lists in the kustomization that it writes for a folder which has none: each manifest
// at any depth, and each folder that has a kustomization.
func resourcesIn(tree install.Tree, folder string) []string {
	var names []string
	enter := func(name string) bool {
		in := tree.Root().Child(name)
		_, isBuilt := kustomize.FileIn(in)
		if isBuilt {
			names = append(names, name)
		}
		// Flux leaves .github out of its artifacts, and a repository must tell it to ignore a chart.
		return !isBuilt && !strings.HasPrefix(in.Base(), ".git") && !helm.IsChart(in)
	}
	if _, isBuilt := kustomize.FileIn(tree.Root().Child(folder)); isBuilt {
		return nil
	}
	for _, name := range tree.Files(folder, enter) {
		if isManifest(tree, name) {
			names = append(names, name)
		}
	}
	var resources []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		resources = append(resources, strings.TrimPrefix(name, folder+"/"))
	}
	return resources
}

// isManifest passes over YAML of other kinds, which a repository must tell Flux to ignore.
func isManifest(tree install.Tree, name string) bool {
	if ending := path.Ext(name); ending != ".yaml" && ending != ".yml" {
		return false
	}
	file, err := tree.Read(name)
	return err != nil || strings.Contains(file.Text, "apiVersion")
}
