// Package kind reads the config of a kind cluster. The host pulls a node image, which holds all that a node runs.
package kind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/request/kubeadm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	releases  = "https://github.com/kubernetes-sigs/kind/releases"
	nodeImage = "*/kindest/node"
	// Older releases have the first as their load balancer.
	haproxy = "*/kindest/haproxy"
	envoy   = "*/envoyproxy/envoy"
)

// Format leaves containerd's patches to be read as files of their own.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
		isKinds := group == "kind.x-k8s.io" || group == "kind.sigs.k8s.io"
		if isKinds && object.Text("kind") == "Cluster" {
			c := &cluster{env: env, file: file, root: object, out: out}
			c.read()
		}
		return false
	}
	return source.Format{Object: read}
}

type cluster struct {
	env  *source.Env
	file *source.File
	root *yamldoc.Node
	out  *source.Found
	// versions are the tags of the node images.
	versions []string
}

func (c *cluster) read() {
	nodes := c.root.Get("nodes").Items()
	if len(nodes) == 0 {
		c.gapDefaultImage(c.root)
	}
	controlPlanes := 0
	for _, node := range nodes {
		c.addNode(node)
		if cmp.Or(node.Text("role"), "control-plane") == "control-plane" {
			controlPlanes++
		}
	}
	if i := slices.IndexFunc(nodes, lacksImage); i >= 0 {
		c.gapDefaultImage(nodes[i])
	}
	if controlPlanes > 1 {
		c.askForBalancer()
	}
	for _, patched := range append([]*yamldoc.Node{c.root}, nodes...) {
		c.readPatches(patched.Get("kubeadmConfigPatches"))
	}
}

func lacksImage(node *yamldoc.Node) bool { return node.Get("image").Empty() }

func (c *cluster) addNode(node *yamldoc.Node) {
	if lacksImage(node) {
		return
	}
	value := node.Get("image")
	c.out.Taken = append(c.out.Taken, value)
	finding := &source.Finding{
		Spelling: value.Value,
		Origin:   c.file.Origin(value.Line(), "kind", "node"),
		Place:    &source.Value{File: c.file, Node: value},
		Node:     value,
	}
	if distro.SetName(finding, value.Value, c.out) {
		c.out.Add(finding)
		c.versions = append(c.versions, finding.Ref.Tag)
	}
}

func (c *cluster) gapDefaultImage(node *yamldoc.Node) {
	at := c.file.Origin(node.Line(), "", "")
	c.out.Gapf(record.GapUnknownVersion, at, "kind pulls the node image that is built into it, which is not listed").
		WithFix("set nodes[].image to the default that %s gives for your 'kind version', or add that with --image",
			releases).
		Unless(nodeImage)
	c.out.Gapf(record.GapNotRepointed, at, "this node has no image to repoint").
		WithFix("set nodes[].image; or pass --image to 'kind create cluster', and accept this gap")
}

func (c *cluster) askForBalancer() {
	at := c.file.Origin(c.root.Line(), "", "")
	isOlder := func(finding *source.Finding) bool { return strings.HasSuffix(finding.Ref.Path, haproxy[2:]) }
	look := func(out *source.Found) {
		wanted := envoy
		if slices.ContainsFunc(c.env.SoFar.Findings, isOlder) || distro.Knows(c.env, haproxy) {
			wanted = haproxy
		}
		out.Gapf(record.GapUnknownVersion, at,
			"for several control planes kind pulls a load balancer, which is not listed").
			WithFix("add it with --image; https://github.com/kubernetes-sigs/kind/blob/VERSION/" +
				"pkg/cluster/internal/loadbalancer/const.go names it, where VERSION is your 'kind version'").
			Unless(wanted)
		out.Notef(source.Unmoved, "%s: kind has no setting for its load balancer's image", at).
			WithFix("pull it from the site's registry, and tag it with its own name")
	}
	c.out.Ask(source.Task{Name: "kind " + at.String(), At: source.Review, Run: look})
}

// renames are the fields by which a patch can ask for an image that the node image lacks.
var renames = [][]string{
	{"imageRepository"},
	{"dns", "imageRepository"},
	{"dns", "imageTag"},
	{"etcd", "local", "imageRepository"},
	{"etcd", "local", "imageTag"},
}

func (c *cluster) readPatches(patches *yamldoc.Node) {
	c.out.Taken = append(c.out.Taken, patches)
	for _, patch := range patches.Items() {
		roots, _ := patch.Nested() // kind itself reports one that does not parse
		for _, root := range roots {
			if root.Text("kind") == "ClusterConfiguration" && renamesImages(root) {
				c.addKubeadm(root)
			}
		}
	}
}

func renamesImages(patch *yamldoc.Node) bool {
	for _, field := range renames {
		if value := patch.Text(field...); value != "" && value != "registry.k8s.io" {
			return true
		}
	}
	return false
}

func (c *cluster) addKubeadm(patch *yamldoc.Node) {
	versions := c.versions
	if own := patch.Text("kubernetesVersion"); own != "" {
		versions = []string{own}
	}
	c.out.Ask(kubeadm.Patch(c.file, patch, versions))
}
