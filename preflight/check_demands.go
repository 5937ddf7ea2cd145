package preflight

// This file works out on which nodes each image may be pulled.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

// demand is the nodes on which one finding's image may be pulled.
type demand struct {
	origin record.Origin
	pod    *placement.Pod // nil where the inputs do not show what runs the image
	pause  bool
	nodes  []placement.Node
}

// runs reports whether a build of the image for a platform would start on a node.
func (d demand) runs(node placement.Node, platform record.Platform) bool {
	if d.pod != nil && d.pod.HostProcess {
		platform.OSVersion = ""
	}
	return node.Runs(platform)
}

// isDemandedAs reports whether any node that may pull the image would run its build for a platform.
func (p *pull) isDemandedAs(platform record.Platform) bool {
	for _, demand := range p.demands {
		for _, node := range demand.nodes {
			if demand.runs(node, platform) {
				return true
			}
		}
	}
	return false
}

// readCluster collects what the scanned objects say about where pods go, and adds a node for each platform.
func readCluster(scanned *manifests.Result, platforms []record.Platform) (*placement.Cluster, error) {
	cluster, err := placement.ReadCluster(scanned)
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		cluster.Nodes = append(cluster.Nodes, placement.AnyNode(platform))
	}
	return cluster, nil
}

// placeFindings returns the demand of each finding: by its pod's constraints, or else by its roles.
func (c *checker) placeFindings(scanned *manifests.Result, cluster *placement.Cluster) map[*manifests.Finding]demand {
	if len(cluster.Nodes) == 0 {
		return nil
	}
	demands := c.placePods(scanned.Pods, cluster)
	hasOwnPause := slices.ContainsFunc(scanned.Findings, isContainerdPause)
	for _, finding := range scanned.Findings {
		if _, placed := demands[finding]; placed {
			continue
		}
		nodes := nodesWhere(cluster.Nodes, func(node placement.Node) bool {
			return rolesReach(finding.Roles, node, hasOwnPause)
		})
		demands[finding] = demand{origin: finding.Origin, pause: isPause(finding), nodes: nodes}
	}
	return demands
}

func (c *checker) placePods(pods []*manifests.Pod, cluster *placement.Cluster) map[*manifests.Finding]demand {
	demands := map[*manifests.Finding]demand{}
	for _, found := range pods {
		pod, err := cluster.Pod(placement.WorkloadOf(found))
		if err != nil {
			c.report.notef("%s", err)
			continue
		}
		nodes := nodesWhere(cluster.Nodes, func(node placement.Node) bool {
			return pod.LandsOn(node) != placement.No
		})
		for _, finding := range found.Findings {
			demands[finding] = demand{origin: finding.Origin, pod: pod, nodes: nodes}
		}
	}
	return demands
}

func isContainerdPause(finding *manifests.Finding) bool {
	return slices.Contains(finding.Roles, record.Role{Kind: record.RolePause, Runtime: runtimes.Containerd})
}

// rolesReach reports whether an image that is in no pod spec may be pulled on a node. hasOwnPause is set if the
// inputs name containerd's pause image, which Windows nodes then pull instead of kubeadm's.
func rolesReach(roles []record.Role, node placement.Node, hasOwnPause bool) bool {
	if len(roles) == 0 {
		return true
	}
	if (record.Need{Roles: roles}).IsNeverRun() {
		return false
	}
	if role, ok := pauseRole(roles); ok {
		return pauseReaches(role.Runtime, node, hasOwnPause)
	}
	if isControlPlane(roles[0]) {
		return node.MayControl()
	}
	return !node.Windows()
}

// pauseReaches reports whether a node may pull the pause image that a runtime, the kubelet or kubeadm has chosen.
func pauseReaches(chooser string, node placement.Node, hasOwnPause bool) bool {
	switch {
	case chooser == "kubeadm":
		return !node.Windows() || !hasOwnPause
	case chooser == runtimes.CRIO && node.Windows():
		return false
	case node.Runtime == "":
		return true
	case chooser == runtimes.Kubelet: // its flag counts only with Docker
		return node.Runtime == runtimes.CRIDockerd
	}
	isUnknownRuntime := runtimes.Name(chooser) == ""
	return isUnknownRuntime || node.Runtime == chooser
}

// isControlPlane tells kubeadm's static pods from its two add-ons, which run on workers too.
func isControlPlane(role record.Role) bool {
	isAddOn := role.Name == "kube-proxy" || role.Name == "coredns"
	return role.Kind == record.RoleKubeadm && !isAddOn
}

func nodesWhere(nodes []placement.Node, wanted func(placement.Node) bool) []placement.Node {
	var found []placement.Node
	for _, node := range nodes {
		if wanted(node) {
			found = append(found, node)
		}
	}
	return found
}
