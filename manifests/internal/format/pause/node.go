package pause

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readNode takes the runtime from a Node object, as 'kubectl get nodes -o yaml' prints it. It leaves the
// object to be read as any other, so that check can place pods on it.
func readNode(file *source.File, node *yamldoc.Node, out *source.Found) bool {
	info := node.Get("status", "nodeInfo")
	reported := info.Get("containerRuntimeVersion")
	if reported.Empty() {
		return false
	}
	origin := file.Origin(reported.Line(), "", fmt.Sprintf("node %q", node.Text("metadata", "name")))
	name, number := runtimeOfNode(info)
	switch {
	case isOpenShiftNode(node, number):
		out.Notef(source.Info,
			"%s: OpenShift nodes take their pause image from the release; --release adds it", file.At(0))
	case strings.Contains(number, "k3s"):
		use, isRelease := distro.Parse(info.Text("kubeletVersion"), file.Whole())
		if !isRelease {
			use = distro.Use{Distribution: distro.K3s, At: file.Whole()}
		}
		out.Ask(use.Request())
	case name == "":
		out.Notef(source.Warning, "%s: the pause image of the runtime %s is not known", origin, reported.Value).
			WithFix("add it with --image")
	default:
		v, _ := version.Parse(number) // one that does not parse counts as unknown
		out.Ask(&request{runtimes: []nodeRuntime{{name: name, version: v, origin: origin}}})
	}
	return false
}

// runtimeOfNode returns what chooses a node's pause image, or "", and its version as written.
func runtimeOfNode(info *yamldoc.Node) (name, number string) {
	name, number, _ = strings.Cut(info.Text("containerRuntimeVersion"), "://")
	if name != "docker" {
		return runtimes.Name(name), number
	}
	// Docker is reached through the kubelet's own shim until 1.23, and then through cri-dockerd.
	kubelet, _ := version.Parse(info.Text("kubeletVersion"))
	if kubelet.Before(1, 24) {
		return runtimes.Kubelet, info.Text("kubeletVersion")
	}
	return runtimes.CRIDockerd, ""
}

func isOpenShiftNode(node *yamldoc.Node, runtimeVersion string) bool {
	runsCoreOS := strings.Contains(node.Text("status", "nodeInfo", "osImage"), "CoreOS")
	hasLabel := node.Get("metadata", "labels", "node.openshift.io/os_id") != nil
	return strings.Contains(runtimeVersion, "rhaos") || runsCoreOS && hasLabel
}
