// Package k0s reads k0s's ClusterConfig: alone, in k0sctl's file, or in the objects of k0smotron and Cluster API.
package k0s

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// configPaths say where each kind of object has a config, below its spec. Cluster API's have a Template too.
var configPaths = map[string][]string{
	"k0sctl.k0sproject.io/Cluster":                        {"k0s", "config"},
	"k0smotron.io/Cluster":                                {"k0sConfig"},
	"controlplane.cluster.x-k8s.io/K0smotronControlPlane": {"k0sConfig"},
	"controlplane.cluster.x-k8s.io/K0sControlPlane":       {"k0sConfigSpec", "k0s"},
	"bootstrap.cluster.x-k8s.io/K0sControllerConfig":      {"k0s"},
	"bootstrap.cluster.x-k8s.io/K0sWorkerConfig":          nil,
}

// Format leaves the rest of each object to be searched.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
		kind := strings.TrimSuffix(object.Text("kind"), "Template")
		if strings.EqualFold(kind, "Cluster") {
			kind = "Cluster" // k0sctl takes it in any case
		}
		if group == "k0s.k0sproject.io" && (kind == "ClusterConfig" || kind == "Cluster") {
			config{env: env, file: file, parent: object}.read(out)
		} else if path, known := configPaths[group+"/"+kind]; known {
			readHolder(env, file, object, path, out)
		}
		return false
	}
	return source.Format{Object: read}
}

func readHolder(env *source.Env, file *source.File, object *yamldoc.Node, path []string, out *source.Found) {
	out.Ask(distro.Use{Distribution: distro.K0s, At: file.Origin(object.Line(), "", "")}.Request())
	spec := cmp.Or(object.Get("spec", "template", "spec"), object.Get("spec"))
	inner := spec.Get(path...)
	if path == nil || spec == nil || source.IsObject(inner) {
		return
	}
	// k0sctl fills in what a config lacks, and takes one from another document of its file too.
	isK0sctl := path[len(path)-1] == "config"
	if inner.Empty() && (!isK0sctl || strings.Contains(file.Text, "kind: ClusterConfig")) {
		return
	}
	config{env: env, file: file, parent: spec, path: path}.read(out)
}

// config is at a path below parent. It may be absent, and a rewrite then adds it.
type config struct {
	env    *source.Env
	file   *source.File
	parent *yamldoc.Node
	path   []string
}

func (c config) get(path ...string) *yamldoc.Node { return c.parent.Get(c.path...).Get(path...) }

func (c config) read(out *source.Found) {
	setting := &distro.Setting{
		Distribution: distro.K0s,
		Env:          c.env,
		File:         c.file,
		Map:          c.parent,
		Path:         slices.Concat(c.path, []string{"spec", "images", "repository"}),
		Obstacle:     c.imageElsewhere,
	}
	setting.Ask(out)
	images := c.get("spec", "images")
	balancer := c.get("spec", "network", "nodeLocalLoadBalancing")
	c.addImages(setting, "images", images, out)
	c.addImages(setting, "nodeLocalLoadBalancing", balancer, out)
	out.Taken = append(out.Taken, images, balancer)
	c.readCharts(out)
}

// addImages lists each {image, version} at or below a node.
func (c config) addImages(setting *distro.Setting, path string, n *yamldoc.Node, out *source.Found) {
	name := n.Text("image")
	version := n.Text("version")
	if name == "" && version == "" {
		for key, value := range n.Entries() {
			c.addImages(setting, path+"."+key.Value, value, out)
		}
		return
	}
	origin := c.file.Origin(n.Line(), "k0s", path)
	if name == "" || version == "" {
		out.Gapf(record.GapIncompleteName, origin, "%s lacks its image or its version, so it is not listed", path).
			WithFix("write both, or add the image with --image").
			Unless(cmp.Or(withRepository(setting.Value(), name), "*") + ":" + cmp.Or(version, "*"))
		return
	}
	write := func(to ref.Ref, editor *yamldoc.Editor) {
		editor.Put(n, to.Repository(), "image")
		editor.Put(n, strings.TrimPrefix(to.String(), to.Repository()+":"), "version")
	}
	// 'k0s config create --include-images' writes those for Windows whatever the nodes are.
	finding := &source.Finding{Origin: origin, Likely: strings.Contains(path, ".windows.")}
	image := distro.Image{File: c.file, Follows: true, Write: write}
	setting.Add(withRepository(setting.Value(), name)+":"+version, finding, image, out)
}

// withRepository is k0s's rule: the repository replaces the host, unless the name starts with it already.
func withRepository(repository, name string) string {
	if name == "" || strings.HasPrefix(name, repository) {
		return name
	}
	if host, rest, hasPath := strings.Cut(name, "/"); hasPath && ref.IsHost(host) {
		name = rest
	}
	return repository + "/" + name
}

// formerImages are those that older releases take from registry.k8s.io, and newer ones from quay.io.
var formerImages = []struct{ key, former, present string }{
	{"pause", "registry.k8s.io/pause", "quay.io/k0sproject/pause"},
	{"metricsserver", "registry.k8s.io/metrics-server/metrics-server", "quay.io/k0sproject/metrics-server"},
}

// imageElsewhere is a distro.Setting's Obstacle.
func (c config) imageElsewhere(site *ref.Mapping) string {
	quay, _ := site.Prefix("quay.io")
	kubernetes, _ := site.Prefix("registry.k8s.io")
	for _, image := range formerImages {
		isFormer := distro.Knows(c.env, image.former) && !distro.Knows(c.env, image.present)
		if isFormer && quay != kubernetes && c.get("spec", "images", image.key) == nil {
			return "this release has images on two hosts, which only --layout path puts under one prefix"
		}
	}
	return ""
}
