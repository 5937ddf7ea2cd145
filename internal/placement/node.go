package placement

import (
	"cmp"
	"maps"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
)

// The labels that the kubelet gives its node.
const (
	OSLabel    = "kubernetes.io/os"
	ArchLabel  = "kubernetes.io/arch"
	BuildLabel = "node.kubernetes.io/windows-build"

	// betaPrefix makes the older spelling of OSLabel and ArchLabel, which manifests still select by.
	betaPrefix = "beta."
)

var controlPlaneLabels = []string{"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"}

// windowsVersionPrefix comes before the build number in the version of every Windows that runs containers.
const windowsVersionPrefix = "10.0."

// Node is a Node object, or stands for any node of a platform.
type Node struct {
	Name     string // empty if it stands for any
	Platform record.Platform
	Runtime  string // or ""

	labels map[string]string
	taints []taint
}

// AnyNode stands for a node of which only the platform is known.
func AnyNode(platform record.Platform) Node {
	node := Node{Platform: platform, labels: map[string]string{}}
	node.addPlatformLabels()
	return node
}

func readNode(name string, fields objectFields) Node {
	labels := fields.Metadata.Labels
	info := nodeInfo(fields.Status.NodeInfo)
	node := Node{
		Name:     cmp.Or(name, "a node"),
		Platform: readPlatform(labels, info),
		Runtime:  info.runtime(),
		labels:   map[string]string{},
		taints:   fields.Spec.Taints,
	}
	maps.Copy(node.labels, labels)
	node.addPlatformLabels()
	return node
}

// nodeInfo is what the kubelet reports of its node.
type nodeInfo map[string]any

func (info nodeInfo) text(key string) string {
	value, _ := info[key].(string)
	return value
}

// runtime returns the name in a version such as containerd://1.7.2.
func (info nodeInfo) runtime() string {
	name, _, _ := strings.Cut(info.text("containerRuntimeVersion"), "://")
	if name == "docker" {
		name = runtimes.CRIDockerd
	}
	return runtimes.Name(name)
}

// readPlatform trusts the labels first, since the scheduler goes by them.
func readPlatform(labels map[string]string, info nodeInfo) record.Platform {
	platform := record.Platform{
		OS:           cmp.Or(labels[OSLabel], labels[betaPrefix+OSLabel], info.text("operatingSystem"), "linux"),
		Architecture: cmp.Or(labels[ArchLabel], labels[betaPrefix+ArchLabel], info.text("architecture"), "amd64"),
	}.Normalize()
	version := cmp.Or(labels[BuildLabel], info.text("kernelVersion"))
	if platform.OS == "windows" && strings.HasPrefix(version, windowsVersionPrefix) {
		platform.OSVersion = record.Platform{OSVersion: version}.Build()
	}
	return platform
}

// addPlatformLabels gives the node the labels that its kubelet would.
func (n *Node) addPlatformLabels() {
	for label, value := range map[string]string{OSLabel: n.Platform.OS, ArchLabel: n.Platform.Architecture} {
		n.labels[label] = value
		if n.labels[betaPrefix+label] == "" {
			n.labels[betaPrefix+label] = value
		}
	}
	if n.Windows() && n.Platform.OSVersion != "" {
		n.labels[BuildLabel] = n.Platform.Build()
	}
}

// Windows reports whether the node runs Windows.
func (n Node) Windows() bool { return n.Platform.OS == "windows" }

// MayControl reports whether the node may be part of the control plane.
func (n Node) MayControl() bool {
	for _, label := range controlPlaneLabels {
		if n.matchesLabel(requirement{Key: label, Operator: "Exists"}) != No {
			return true
		}
	}
	return false
}

// Runs reports whether an image's platform suits the node.
func (n Node) Runs(image record.Platform) bool { return n.Platform.Runs(image) }
