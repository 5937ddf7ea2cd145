// Package talos reads the machine configs of Talos, their patches, and the files from which other tools make them.
package talos

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const rule = "talos"

var (
	rootKeys = strings.Fields("version debug persist machine cluster")
	// ownFields tell a patch from other YAML about a machine or a cluster.
	ownFields = strings.Fields(`machine.install machine.kubelet machine.registries machine.sysctls machine.certSANs
		machine.features machine.nodeLabels cluster.allowSchedulingOnControlPlanes cluster.inlineManifests
		cluster.extraManifests cluster.coreDNS cluster.network.cni.name cluster.apiServer.certSANs`)
	// components each have a field "image".
	components = strings.Fields(`machine.install machine.kubelet cluster.apiServer cluster.controllerManager
		cluster.scheduler cluster.proxy cluster.etcd cluster.coreDNS`)

	talosVersion = regexp.MustCompile(`^v?(\d+\.\d+(?:\.\d+)?(?:-(?:alpha|beta|rc)\.\d+)?)$`)
	exactVersion = regexp.MustCompile(`^v?(1\.\d+\.\d+)$`)
)

// Format leaves the rest of each config to be searched, such as its inline manifests and static pods.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		r := reader{env: env, file: file, out: out}
		if isConfig(object) {
			r.readConfig(object)
		} else {
			r.readGenerator(object)
		}
		return false
	}
	return source.Format{Object: read}
}

func get(n *yamldoc.Node, path string) *yamldoc.Node { return n.Get(strings.Split(path, ".")...) }

// isConfig is true for a patch too.
func isConfig(root *yamldoc.Node) bool {
	for key := range root.Entries() {
		if !slices.Contains(rootKeys, key.Value) {
			return false
		}
	}
	has := func(field string) bool { return get(root, field) != nil }
	return isWhole(root) || slices.ContainsFunc(ownFields, has)
}

func isWhole(root *yamldoc.Node) bool {
	return root.Text("version") == "v1alpha1" && root.Text("machine", "type") != ""
}

type reader struct {
	env  *source.Env
	file *source.File
	out  *source.Found
}

func (r reader) use(version string, at *yamldoc.Node, repoints bool) {
	use := distro.Use{Distribution: distro.Talos, At: r.file.Origin(at.Line(), "", ""), Repoints: repoints}
	if match := talosVersion.FindStringSubmatch(version); match != nil {
		use.Version = "v" + match[1]
	}
	r.out.Ask(use.Request())
}

func (r reader) readConfig(root *yamldoc.Node) {
	installer := get(root, "machine.install.image")
	image, _ := ref.Parse(installer.Text()) // with no name there is no version
	r.use(image.Tag, cmp.Or(installer, root), isWhole(root))
	if isWhole(root) {
		r.out.Sensitive = append(r.out.Sensitive, r.file.Outermost())
		r.out.Settings = append(r.out.Settings, &mirrors{env: r.env, file: r.file, config: root})
	}
	for _, component := range components {
		r.addImage(component, get(root, component))
	}
	r.readManifests(root)
}

func (r reader) addImage(name string, component *yamldoc.Node) {
	value := component.Get("image")
	if value.Empty() || r.file.Rendered() {
		return // the search finds a rendered one, for its owner to move
	}
	r.out.Taken = append(r.out.Taken, value)
	if source.IsTrue(component.Text("disabled")) {
		return
	}
	finding := &source.Finding{
		Spelling: value.Value,
		Origin:   r.file.Origin(value.Line(), rule, name),
		Place:    &source.Value{File: r.file, Node: value},
	}
	if distro.SetName(finding, value.Value, r.out) {
		r.out.Add(finding)
	}
}

// readGenerator reads the files of Cluster API, talhelper and Omni, and any other that has a talosVersion.
func (r reader) readGenerator(object *yamldoc.Node) {
	kind := object.Text("kind")
	isProvider := strings.HasPrefix(kind, "Talos") && strings.Contains(object.Text("apiVersion"), "cluster.x-k8s.io/")
	switch {
	case isProvider:
		r.readProvider(object)
	case object.Get("talosVersion") != nil:
		r.use(object.Text("talosVersion"), object.Get("talosVersion"), false)
		r.addKubernetes(object.Get("kubernetesVersion"))
	case kind == "Cluster" && object.Get("talos", "version") != nil:
		r.use(object.Text("talos", "version"), object.Get("talos", "version"), false)
		r.addKubernetes(object.Get("kubernetes", "version"))
	case strings.HasPrefix(kind, "Talos") && object.Get("spec", "talos", "version") != nil:
		r.use(object.Text("spec", "talos", "version"), object.Get("spec", "talos", "version"), false)
	}
}

func (r reader) readProvider(object *yamldoc.Node) {
	spec := cmp.Or(object.Get("spec", "template", "spec"), object.Get("spec"), object)
	r.addKubernetes(spec.Get("version"))
	configs := []*yamldoc.Node{spec}
	if roles := spec.Get("controlPlaneConfig"); roles != nil {
		configs = []*yamldoc.Node{roles.Get("init"), roles.Get("controlplane")}
	}
	r.use("", object, false)
	for _, config := range configs {
		// With "none" the machine config is in the object, where it is read by itself.
		generates := config.Text("generateType") != "" && config.Text("generateType") != "none"
		if generates {
			r.use(config.Text("talosVersion"), config, true)
			r.out.Settings = append(r.out.Settings, &mirrors{env: r.env, file: r.file, config: config, asPatch: true})
		}
	}
}

// kubernetesImages are tagged with the version of Kubernetes. A release's list has them only at its default version.
var kubernetesImages = []ref.Ref{
	{Host: "ghcr.io", Path: "siderolabs/kubelet"},
	{Host: "registry.k8s.io", Path: "kube-apiserver"},
	{Host: "registry.k8s.io", Path: "kube-controller-manager"},
	{Host: "registry.k8s.io", Path: "kube-scheduler"},
	{Host: "registry.k8s.io", Path: "kube-proxy"},
}

func (r reader) addKubernetes(version *yamldoc.Node) {
	match := exactVersion.FindStringSubmatch(version.Text())
	if match == nil {
		return
	}
	for _, image := range kubernetesImages {
		image.Tag = "v" + match[1]
		r.out.Add(&source.Finding{Ref: image, Origin: r.file.Origin(version.Line(), rule, "Kubernetes")})
	}
}
