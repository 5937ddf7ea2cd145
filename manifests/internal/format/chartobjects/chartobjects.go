// Package chartobjects reads the Kubernetes objects that each install one chart: k3s's HelmChart, Cluster API's
// HelmChartProxy and Crossplane's Release.
package chartobjects

import (
	"context"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// reader returns the release that an object asks for, or nil if it asks for none.
type reader func(object *source.Installer, env *source.Env, out *source.Found) (*helm.Install, error)

// readers are told by an object's API group and kind.
var readers = map[string]reader{
	"helm.cattle.io/HelmChart":               readHelmChart,
	"helm.cattle.io/HelmChartConfig":         readHelmChartConfig,
	"addons.cluster.x-k8s.io/HelmChartProxy": readHelmChartProxy,
	"helm.crossplane.io/Release":             readCrossplaneRelease,
	"helm.m.crossplane.io/Release":           readCrossplaneRelease,
}

// Format leaves each object to be searched as well. That stands for what cannot be rendered.
func Format() source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
		if read := readers[group+"/"+object.Text("kind")]; read != nil && object.Get("spec") != nil {
			out.Ask(request{source.NewInstaller(file, object), read})
		}
		return false
	}
	return source.Format{Object: read}
}

type request struct {
	*source.Installer
	read reader
}

func (r request) Stage() source.Stage { return source.Installs }

func (r request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	if r.InstallsItself() {
		return nil
	}
	release, err := r.read(r.Installer, env, out)
	if err != nil {
		install.Missing(r.Installer, err, out)
	} else if release != nil {
		release.Installer = r.Installer
		out.Ask(release)
	}
	return nil
}
