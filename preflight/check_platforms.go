package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

// maxNodeNames keeps the message about a large pool of nodes to one line.
const maxNodeNames = 3

// demand is the nodes on which one finding's image may be pulled.
type demand struct {
	origin record.Origin
	pod    *placement.Pod // nil where the inputs do not show what runs the image
	pause  bool
	nodes  []placement.Node
}

func (d demand) runs(node placement.Node, platform record.Platform) bool {
	if d.pod != nil && d.pod.HostProcess {
		platform.OSVersion = ""
	}
	return node.Runs(platform)
}

func (d demand) uses(platform record.Platform) bool {
	return slices.ContainsFunc(d.nodes, func(n placement.Node) bool { return d.runs(n, platform) })
}

func (r *Report) demands(scanned *manifests.Result, cluster *placement.Cluster) map[*manifests.Finding]demand {
	demands := map[*manifests.Finding]demand{}
	if len(cluster.Nodes) == 0 {
		return demands
	}
	for _, found := range scanned.Pods {
		pod, err := cluster.Pod(workload(found))
		if err != nil {
			r.notef("%s", err)
			continue
		}
		nodes := keep(cluster.Nodes, func(n placement.Node) bool { return pod.LandsOn(n) != placement.No })
		for _, f := range found.Findings {
			demands[f] = demand{origin: f.Origin, pod: pod, nodes: nodes}
		}
	}
	ownPause := slices.ContainsFunc(scanned.Findings, func(f *manifests.Finding) bool {
		return slices.Contains(f.Roles, record.Role{Kind: record.RolePause, Runtime: runtimes.Containerd})
	})
	for _, f := range scanned.Findings {
		if _, placed := demands[f]; !placed {
			nodes := keep(cluster.Nodes, func(n placement.Node) bool { return rolesReach(f.Roles, n, ownPause) })
			demands[f] = demand{origin: f.Origin, pause: isPause(f), nodes: nodes}
		}
	}
	return demands
}

func keep(nodes []placement.Node, wanted func(placement.Node) bool) []placement.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n placement.Node) bool { return !wanted(n) })
}

// rolesReach reports whether an image that is in no pod spec may be pulled on a node. ownPause is set if the
// inputs name containerd's pause image, which Windows nodes then pull instead of kubeadm's.
func rolesReach(roles []record.Role, n placement.Node, ownPause bool) bool {
	if i := slices.IndexFunc(roles, func(r record.Role) bool { return r.Kind == record.RolePause }); i >= 0 {
		switch runtime := roles[i].Runtime; {
		case runtime == "kubeadm":
			return !n.Windows() || !ownPause
		case runtime == runtimes.CRIO && n.Windows():
			return false
		case runtime == runtimes.Kubelet: // its flag counts only with Docker
			return n.Runtime == "" || n.Runtime == runtimes.CRIDockerd
		default:
			return n.Runtime == "" || runtimes.Name(runtime) == "" || n.Runtime == runtime
		}
	}
	if len(roles) > 0 && roles[0].Kind == record.RoleKubeadm && !slices.Contains([]string{"kube-proxy", "coredns"}, roles[0].Name) {
		return n.MayControl()
	}
	return len(roles) == 0 || !n.Windows()
}

func (p *pull) mismatches() []Problem {
	// An artifact, or an image whose config names no platform, is pulled anywhere.
	if p.platforms == nil {
		return nil
	}
	var problems []Problem
	for _, d := range p.demands {
		failing := keep(d.nodes, func(n placement.Node) bool {
			return !slices.ContainsFunc(p.platforms, func(platform record.Platform) bool { return d.runs(n, platform) })
		})
		// Whatever starts an image that is in no pod spec is taken to choose the right system for it.
		if d.pod == nil && !d.pause && slices.ContainsFunc(d.nodes, p.hasSystem) {
			failing = keep(failing, p.hasSystem)
		}
		if len(failing) == 0 {
			continue
		}
		problem := p.mismatch(d, failing)
		if i := slices.IndexFunc(problems, func(q Problem) bool { return q.Message == problem.Message }); i >= 0 {
			problems[i].Origins = append(problems[i].Origins, d.origin)
		} else {
			problems = append(problems, problem)
		}
	}
	return problems
}

func (p *pull) hasSystem(n placement.Node) bool {
	return slices.ContainsFunc(p.platforms, func(platform record.Platform) bool { return platform.OS == n.Platform.OS })
}

func (p *pull) mismatch(d demand, failing []placement.Node) Problem {
	var has []string
	for _, platform := range p.platforms {
		has = append(has, platform.String())
	}
	if len(has) == 0 {
		has = []string{"entries that the registry lacks"}
	}
	who := "it is needed on"
	switch {
	case d.pause:
		who = "it is the pause image, so no pod starts on"
	case d.pod == nil:
	case slices.ContainsFunc(failing, func(n placement.Node) bool { return d.pod.LandsOn(n) == placement.Yes }):
		who = d.pod.Title + " can land on"
	default:
		who = d.pod.Title + " can possibly land on"
	}
	node := failing[0]
	fix := fmt.Sprintf("if the source has that platform, bundle again with --platform %s among the others", node.Platform)
	switch {
	case d.pod == nil:
	case !p.hasSystem(node) && node.Windows() && d.pod.OS != "windows" && len(failing) < len(d.nodes):
		fix = selectFix
	case !p.hasSystem(node) && node.Windows():
		fix += "; otherwise " + selectFix
	case !p.hasSystem(node):
		fix = fmt.Sprintf("keep the workload on Windows nodes with the nodeSelector %s: windows", placement.OSLabel)
	case node.Windows():
		fix += fmt.Sprintf("; otherwise select nodes by %s", placement.BuildLabel)
	default:
		fix += fmt.Sprintf("; otherwise select nodes by %s", placement.ArchLabel)
	}
	return Problem{Code: PlatformMismatch, Image: p.source, Origins: []record.Origin{d.origin}, Fix: fix,
		Message: fmt.Sprintf("%s %s, and the image has only %s", who, describeNodes(failing), strings.Join(has, ", "))}
}

func describeNodes(nodes []placement.Node) string {
	var groups []string
	for len(nodes) > 0 {
		platform := nodes[0].Platform
		var names []string
		for _, n := range nodes {
			if n.Platform == platform && n.Name != "" {
				names = append(names, n.Name)
			}
		}
		switch n := len(names); {
		case n == 0:
			groups = append(groups, platform.String()+" nodes")
		case n > maxNodeNames:
			groups = append(groups, fmt.Sprintf("%s and %d more (%s)", strings.Join(names[:maxNodeNames], ", "), n-maxNodeNames, platform))
		default:
			groups = append(groups, fmt.Sprintf("%s (%s)", strings.Join(names, ", "), platform))
		}
		nodes = keep(nodes, func(n placement.Node) bool { return n.Platform != platform })
	}
	return strings.Join(groups, " and ")
}
