// Package argocd works out what Argo CD would install for its Applications and ApplicationSets.
package argocd

import (
	"context"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format leaves each object to be searched as well. That stands for what cannot be built or rendered.
func Format() source.Format { return source.Format{Object: read} }

func read(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	if !strings.HasPrefix(object.Text("apiVersion"), "argoproj.io/") {
		return false
	}
	spec := object.Get("spec")
	switch object.Text("kind") {
	case "Application":
		out.Ask(&application{installer{source.NewInstaller(file, object)}, spec})
	case "ApplicationSet":
		// One with no generator is a patch of another.
		if spec.Get("generators") != nil {
			out.Ask(&applicationSet{installer: installer{source.NewInstaller(file, object)}, spec: spec})
		}
	}
	return false
}

// installer is what the two kinds of request share.
type installer struct{ *source.Installer }

func (installer) Stage() source.Stage { return source.Builds }

// Wait lets the builds go first, since one of them may patch the installer.
func (installer) Wait(_ *source.Env, waiting []source.Request) int {
	if install.WaitsForBuilds(waiting) {
		return 1
	}
	return 0
}

// application is the request for what an Application installs.
type application struct {
	installer
	spec *yamldoc.Node
}

func (a *application) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if a.InstallsItself() {
		out.Used = append(out.Used, a.spec)
		return nil
	}
	for _, node := range sourcesOf(a.spec) {
		s := &appSource{application: a, node: node, env: env, out: out}
		if err := s.install(ctx); err != nil {
			install.Missing(a.Installer, err, out)
		}
	}
	return nil
}

// sourcesOf knows that "sources" replaces "source".
func sourcesOf(spec *yamldoc.Node) []*yamldoc.Node {
	if several := spec.Get("sources").Items(); len(several) > 0 {
		return several
	}
	for _, one := range []*yamldoc.Node{spec.Get("source"), spec.Get("sourceHydrator", "drySource")} {
		if one.Get("repoURL") != nil {
			return []*yamldoc.Node{one}
		}
	}
	return nil
}
