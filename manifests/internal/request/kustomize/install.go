package kustomize

import (
	"context"
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Install is the request for a path in a source, as an installer builds it. What fails is a gap.
type Install struct {
	Installer *source.Installer
	Tree      install.Tree
	Path      string
	// Resources are the files and folders below Path that are built if it has no kustomization.
	Resources []string
	// Chart, if set, is rendered and becomes the first of the kustomization's resources.
	Chart     *helm.Install
	Overrides *Overrides
	// Substitute, if set, fills in the variables in the text of each object that is built.
	Substitute func(object string) (string, error)
	// Review, if set, is called after a build that has succeeded, to say what it has used and what it lacked.
	Review func(out *source.Found)
}

// Key implements source.Request.
func (i *Install) Key() string { return fmt.Sprintf("build %p", i) }

// Stage implements source.Request.
func (i *Install) Stage() source.Stage { return source.Builds }

// folder does not follow a link, since the paths in its files start from where the link is.
func (i *Install) folder() source.Input { return i.Tree.Root().Child(strings.TrimLeft(i.Path, "/")) }

// Resolve implements source.Request.
func (i *Install) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if _, err := i.Tree.Find(i.Path); err != nil {
		install.Missing(i.Installer, err, out)
		return nil
	}
	k := &kustomization{folder: i.folder(), install: i, env: env}
	k.file, _ = FileIn(k.folder)
	k.built = k.build(ctx, env.Files, i.Overrides)
	if k.built.err != nil && len(k.built.remote.Gaps) > 0 {
		out.Gaps = k.built.remote.Gaps // what was left out may be what the rest builds on
		return nil
	}
	if k.built.err != nil {
		install.Missing(i.Installer, k.built.err, out)
		return nil
	}
	out.Files = k.built.outputs()
	out.Build(k.built.files...)
	out.Merge(&k.built.remote)
	if i.Installer.OnlyLists {
		out.LeaveAlone()
	}
	out.Used = append(out.Used, i.Overrides.nodes()...)
	if i.Review != nil {
		i.Review(out)
	}
	for _, file := range k.built.kustomizations() {
		askAboutUnused(env, file.Parent(), out)
	}
	return nil
}
