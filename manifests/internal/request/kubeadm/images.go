package kubeadm

import (
	"cmp"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	nestedDNS   = "coredns/coredns"
	oldRegistry = "k8s.gcr.io"
	// flatDNS is where CoreDNS was before Kubernetes 1.21.
	flatDNS = oldRegistry + "/coredns"
	// kubeDNSTag is that of every kubeadm in the table that still offered kube-dns.
	kubeDNSTag = "1.14.13"
)

// install is a config in the hands of one release of kubeadm.
type install struct {
	config  config
	version kubeVersion
	release release
}

// component is an image that kubeadm names by joining a prefix, a path and a tag.
type component struct {
	name, prefix, path, tag string
	field                   field
	// movedPath is the path under any prefix but the default one.
	movedPath string
}

func newComponent(name, prefix, tag string, f field) component {
	return component{name: name, prefix: prefix, path: name, movedPath: name, tag: tag, field: f}
}

// list adds the install's images, with p as their place.
func (in install) list(env *source.Env, p *place, out *source.Found) {
	cluster := source.Cluster{Version: in.version.String(), Origin: in.config.origin("")}
	for _, c := range in.components() {
		image, err := ref.Parse(c.prefix + "/" + c.path + ":" + c.tag)
		if err != nil {
			out.Errorf("%s: %w", in.config.originOf(c.field), err).
				WithFix("correct imageRepository (it takes no trailing slash or tag) or imageTag")
			return
		}
		finding := &source.Finding{
			Ref:    image,
			Origin: in.config.origin(c.name),
			Roles:  []record.Role{{Kind: record.RoleKubeadm, Name: c.name}},
		}
		if c.name == "pause" {
			cluster.Pause = image
			finding.Roles = append(finding.Roles, record.Role{Kind: record.RolePause, Runtime: "kubeadm"})
			in.warnOfOldRegistry(env.Source(image), out)
		}
		in.followMovedDNS(finding, env.Source(image), out)
		if in.config.editable() {
			p.add(finding, c, in.release.nestsDNS())
		}
		out.Add(finding)
	}
	out.Clusters = append(out.Clusters, cluster)
}

func (in install) warnOfOldRegistry(upstream ref.Ref, out *source.Found) {
	if upstream.Host != oldRegistry || in.version.before(1, 27) {
		return
	}
	out.Notef(source.Warning, "%s: %s was frozen before Kubernetes 1.27, so these images depend on its redirect to %s",
		in.config.origin(""), oldRegistry, in.release.registry).
		WithFix("remove imageRepository and dns.imageRepository, then bundle and rewrite again")
}

// followMovedDNS is for a config that was rewritten before 1.21. It has no dns.imageRepository, and CoreDNS
// has moved upstream since.
func (in install) followMovedDNS(finding *source.Finding, upstream ref.Ref, out *source.Found) {
	rewrittenFromFlat := upstream != finding.Ref && upstream.Repository() == flatDNS
	if !rewrittenFromFlat || !in.release.nestsDNS() || in.config.prefix(dnsField) != "" {
		return
	}
	finding.Source = upstream
	finding.Source.Path = nestedDNS
	out.Notef(source.Info,
		"%s: CoreDNS has another path since Kubernetes 1.21; rewrite this config again before you use it",
		in.config.origin(""))
}

func (in install) components() []component {
	var components []component
	for _, name := range in.kubernetesNames() {
		components = append(components, newComponent(name, in.kubernetesPrefix(), in.version.tag(), mainField))
	}
	components = append(components, newComponent("pause", in.prefix(mainField), in.release.pause, mainField))
	if in.config.node.Get("etcd", "external").Empty() {
		tag := cmp.Or(in.config.node.Text("etcd", "local", "imageTag"), in.release.etcd)
		components = append(components, newComponent("etcd", in.prefix(etcdField), tag, etcdField))
	}
	return append(components, in.dns()...)
}

func (in install) prefix(f field) string {
	return cmp.Or(in.config.prefix(f), in.config.prefix(mainField), in.release.registry)
}

// kubernetesNames returns the images that are tagged with the version of Kubernetes.
func (in install) kubernetesNames() []string {
	if source.IsTrue(in.config.node.Text("useHyperKubeImage")) && in.version.before(1, 19) {
		return []string{"hyperkube"}
	}
	names := []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}
	if !in.config.disables("proxy") {
		names = append(names, "kube-proxy")
	}
	return names
}

func (in install) kubernetesPrefix() string {
	switch {
	// kubeadm cannot tell its default from the same value in a config.
	case !in.version.ci || in.prefix(mainField) != in.release.registry:
		return in.prefix(mainField)
	case in.version.before(1, 19):
		return "gcr.io/kubernetes-ci-images"
	}
	return "gcr.io/k8s-staging-ci-images"
}

func (in install) dns() []component {
	if in.config.disables("dns") {
		return nil
	}
	prefix := in.prefix(dnsField)
	tag := in.config.node.Text("dns", "imageTag")
	if in.config.node.Text("dns", "type") == "kube-dns" {
		var components []component
		for _, name := range []string{"k8s-dns-kube-dns", "k8s-dns-sidecar", "k8s-dns-dnsmasq-nanny"} {
			components = append(components, newComponent(name, prefix, cmp.Or(tag, kubeDNSTag), dnsField))
		}
		return components
	}
	coreDNS := newComponent("coredns", prefix, cmp.Or(tag, in.release.coreDNS), dnsField)
	coreDNS.movedPath = in.release.dnsPathElsewhere
	coreDNS.path = in.release.dnsPathElsewhere
	if in.isDefaultRegistry(prefix) {
		coreDNS.path = in.release.dnsPath
	}
	return []component{coreDNS}
}

// isDefaultRegistry knows that the releases which changed their default in a patch take both official names for it.
func (in install) isDefaultRegistry(prefix string) bool {
	return prefix == in.release.registry || prefix == oldRegistry && in.version.before(1, 25)
}
