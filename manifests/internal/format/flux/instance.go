package flux

import (
	"cmp"
	"context"
	"path"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// instance is the request for the path that a FluxInstance has Flux keep in sync.
type instance struct {
	*source.Installer
	sync *yamldoc.Node
}

func (i *instance) Stage() source.Stage { return source.Builds }

func (i *instance) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if i.InstallsItself() || i.isInOwnPath(env) {
		return nil
	}
	tree, err := i.open(ctx, env, out)
	if err != nil {
		install.Missing(i.Installer, err, out)
		return nil
	}
	out.Ask(newBuild(i.Installer, tree, i.sync.Text("path")))
	return nil
}

// isInOwnPath reports whether the path is being built already, as when Flux installs the chart that makes the instance.
func (i *instance) isInOwnPath(env *source.Env) bool {
	above := i.File.Installers()
	if len(above) == 0 {
		return false
	}
	folder, err := install.Checkout(env, i.File, i.sync.Text("path")).Find(i.sync.Text("path"))
	return err == nil && safefile.IsWithin(source.Identity(above[0].File.Path), source.Identity(folder.Path))
}

// open takes a Git source to be this checkout if that has the path, as for a bootstrap.
func (i *instance) open(ctx context.Context, env *source.Env, out *source.Found) (install.Tree, error) {
	folder := i.sync.Text("path")
	own := install.Checkout(env, i.File, folder)
	if _, err := own.Find(folder); err == nil && path.Clean("/"+folder) != "/" {
		out.Links = append(out.Links, install.OwnSource(redact.Address(i.sync.Text("url"))))
		return own, nil
	}
	if kind := cmp.Or(i.sync.Text("kind"), "GitRepository"); kind != "GitRepository" || i.sync.Get("url").Empty() {
		return install.Tree{}, hint.Errorf("airgap does not read its %s", kind)
	}
	repository := install.Repository{
		Address:  i.sync.Text("url"),
		Revision: fetch.Revision{Ref: i.sync.Text("ref")},
		File:     i.File,
		Node:     i.sync.Get("url"),
	}
	return repository.Open(ctx, env, out)
}
