package rancher

// This file reads the objects from which Cluster API and Rancher write a node's config.

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// provider says where a kind of object has the options, by their paths below its spec.
type provider struct {
	distribution *distro.Distribution
	// registry is empty for k3s's agents, which are told it by their server.
	registry string
	// images are pairs of an option and its path.
	images [][2]string
}

var rke2Provider = provider{
	distribution: distro.RKE2,
	registry:     "agentConfig.systemDefaultRegistry",
	images:       [][2]string{{pauseOption, "serverConfig.pauseImage"}, {"runtime-image", "agentConfig.runtimeImage"}},
}

// providers are Cluster API's, by kind. Each kind has a Template too.
var providers = map[string]provider{
	"KThreesControlPlane": {distribution: distro.K3s, registry: "kthreesConfigSpec.serverConfig.systemDefaultRegistry"},
	"KThreesConfig":       {distribution: distro.K3s},
	"RKE2ControlPlane":    rke2Provider,
	"RKE2Config":          rke2Provider,
}

func providerOf(object *yamldoc.Node) (provider, bool) {
	apiVersion := object.Text("apiVersion")
	if strings.HasPrefix(apiVersion, "provisioning.cattle.io/") && object.Get("spec", "rkeConfig") != nil {
		return provider{
			distribution: namedBy(object.Text("spec", "kubernetesVersion")),
			registry:     "rkeConfig.machineGlobalConfig." + registryOption,
		}, true
	}
	p, known := providers[strings.TrimSuffix(object.Text("kind"), "Template")]
	return p, known && strings.Contains(apiVersion, "cluster.x-k8s.io/")
}

func readProvider(env *source.Env, file *source.File, object *yamldoc.Node, out *source.Found) {
	p, known := providerOf(object)
	if !known {
		return
	}
	spec := cmp.Or(object.Get("spec", "template", "spec"), object.Get("spec"))
	if p.registry == "" || spec == nil {
		out.Ask(distro.Use{Distribution: p.distribution, At: file.Origin(object.Line(), "", "")}.Request())
		return
	}
	path := strings.Split(p.registry, ".")
	setting := &distro.Setting{Distribution: p.distribution, Env: env, File: file, Map: spec, Path: path}
	setting.Ask(out)
	out.Taken = append(out.Taken, spec.Get(path...))
	if file.Rendered() {
		return // the search finds its images, for its owner to move
	}
	for _, image := range p.images {
		value := spec.Get(strings.Split(image[1], ".")...)
		addImage(setting, file, image[0], value, out)
		out.Taken = append(out.Taken, value)
	}
}
