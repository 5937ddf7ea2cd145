package manifests

import (
	"github.com/airgap-tools/airgap/manifests/internal/format/ansiblehelm"
	"github.com/airgap-tools/airgap/manifests/internal/format/argocd"
	"github.com/airgap-tools/airgap/manifests/internal/format/chartobjects"
	"github.com/airgap-tools/airgap/manifests/internal/format/compose"
	"github.com/airgap-tools/airgap/manifests/internal/format/dockerfile"
	"github.com/airgap-tools/airgap/manifests/internal/format/downloads"
	"github.com/airgap-tools/airgap/manifests/internal/format/embedded"
	"github.com/airgap-tools/airgap/manifests/internal/format/fleet"
	"github.com/airgap-tools/airgap/manifests/internal/format/flux"
	"github.com/airgap-tools/airgap/manifests/internal/format/hauler"
	"github.com/airgap-tools/airgap/manifests/internal/format/helmfile"
	"github.com/airgap-tools/airgap/manifests/internal/format/imageset"
	"github.com/airgap-tools/airgap/manifests/internal/format/installconfig"
	"github.com/airgap-tools/airgap/manifests/internal/format/k0s"
	"github.com/airgap-tools/airgap/manifests/internal/format/kind"
	"github.com/airgap-tools/airgap/manifests/internal/format/kubespray"
	"github.com/airgap-tools/airgap/manifests/internal/format/openshift3"
	"github.com/airgap-tools/airgap/manifests/internal/format/pause"
	"github.com/airgap-tools/airgap/manifests/internal/format/quadlet"
	"github.com/airgap-tools/airgap/manifests/internal/format/rancher"
	"github.com/airgap-tools/airgap/manifests/internal/format/regsync"
	"github.com/airgap-tools/airgap/manifests/internal/format/report"
	"github.com/airgap-tools/airgap/manifests/internal/format/saved"
	"github.com/airgap-tools/airgap/manifests/internal/format/skopeo"
	"github.com/airgap-tools/airgap/manifests/internal/format/talos"
	"github.com/airgap-tools/airgap/manifests/internal/format/zarf"
	"github.com/airgap-tools/airgap/manifests/internal/request/catalog"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/request/graph"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/internet"
	"github.com/airgap-tools/airgap/manifests/internal/request/kubeadm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// formats lists the kinds of input. Their order does not matter: each takes only what is its own. What none
// of them takes is read as a script or a list of images, or else searched as YAML, JSON or settings.
func formats(env *source.Env, o Options) []source.Format {
	return []source.Format{
		ansiblehelm.Format(),
		argocd.Format(),
		catalog.Format(),
		chartobjects.Format(),
		compose.Format(env),
		fleet.Format(env),
		distro.Format(o.Kubernetes),
		dockerfile.Format(),
		downloads.Format(),
		embedded.Format(env),
		flux.Format(env),
		hauler.Format(env),
		helm.Format(env, o.Charts),
		helmfile.Format(),
		imageset.Format(env, graph.Service{URL: o.UpdateURL, Data: o.GraphData}),
		installconfig.Format(env),
		internet.Format(o.siteDomains()),
		k0s.Format(env),
		kind.Format(env),
		kubeadm.Format(distro.Plain(o.Kubernetes), o.Kubeadm),
		kubeadm.Upgrade(env),
		kubespray.Format(env),
		kustomize.Format(),
		openshift3.Format(env, o.OpenShiftAnsible),
		pause.Format(env, o.Runtimes),
		quadlet.Format(),
		rancher.Format(env),
		regsync.Format(env),
		release.Format(env, o.Releases),
		report.Format(),
		saved.Format(),
		skopeo.Format(env),
		talos.Format(env),
		zarf.Format(env),
	}
}
