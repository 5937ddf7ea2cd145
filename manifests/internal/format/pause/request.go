package pause

import (
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// request settles the pause images. It is a batch, since a runtime's files and version come from many inputs.
type request struct {
	files     []configFile
	templates []template
	runtimes  []nodeRuntime
}

func (r *request) Key() string { return "pause" }

func (r *request) Stage() source.Stage { return source.Implied }

func (r *request) Join(later source.Request) {
	other := later.(*request)
	r.files = append(r.files, other.files...)
	r.templates = append(r.templates, other.templates...)
	r.runtimes = append(r.runtimes, other.runtimes...)
}

func (r *request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	n := &nodes{env: env, out: out, runtimes: r.runtimes, settled: map[string]bool{}}
	n.addSockets()
	n.readConfigs(r.files)
	n.readTemplates(r.templates)
	for _, finding := range n.findings() {
		if finding.Editable() {
			n.settled[runtimeOf(finding)] = true
		}
	}
	n.addMissingDefaults()
	n.warnIfUnknown()
	n.compareWithKubeadm()
	return nil
}

// nodes is all that the inputs tell of the nodes' runtimes.
type nodes struct {
	env      *source.Env
	out      *source.Found
	runtimes []nodeRuntime
	// settled holds the runtimes whose pause image is accounted for.
	settled map[string]bool
}

// findings returns the runtimes' pause images so far.
func (n *nodes) findings() []*source.Finding {
	var findings []*source.Finding
	for _, finding := range slices.Concat(n.env.SoFar.Findings, n.out.Findings) {
		if runtimeOf(finding) != "" {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (n *nodes) useKubeadm() bool { return len(n.env.SoFar.Clusters) > 0 }

// socketNames tell a runtime by the address of its socket. The first that matches counts.
var socketNames = []struct{ part, runtime string }{
	{"k3s", ""}, // its containerd has a pause image of its own
	{"crio", runtimes.CRIO},
	{"cri-o", runtimes.CRIO},
	{"containerd", runtimes.Containerd},
	{"cri-dockerd", runtimes.CRIDockerd},
	{"dockershim", runtimes.Kubelet},
}

func runtimeAt(address string) string {
	for _, socket := range socketNames {
		if strings.Contains(address, socket.part) {
			return socket.runtime
		}
	}
	return ""
}

func (n *nodes) addSockets() {
	for _, socket := range n.env.SoFar.Sockets {
		if name := runtimeAt(socket.Address); name != "" {
			n.runtimes = append(n.runtimes, nodeRuntime{name: name, origin: socket.Origin})
		}
	}
}

// addMissingDefaults lists the built-in pause image of each runtime that has no file among the inputs.
func (n *nodes) addMissingDefaults() {
	for _, runtime := range n.runtimes {
		if n.settled[runtime.name] || n.hasNoDefaultToList(runtime) {
			continue
		}
		n.settled[runtime.name] = true
		n.addDefaults(runtime.name, runtime.origin, 0)
		n.out.Notef(source.Unmoved,
			"there is no %s config among the inputs, so its pause image still comes from the internet",
			title[runtime.name]).
			WithFix("name %s too, or run 'airgap config' on the nodes", usualFile[runtime.name])
	}
}

// hasNoDefaultToList knows that with Docker's shim the kubelet chooses the image, and kubeadm tells it its own.
func (n *nodes) hasNoDefaultToList(runtime nodeRuntime) bool {
	return runtime.name == runtimes.Kubelet && (n.useKubeadm() || runtime.version == nil)
}

func (n *nodes) warnIfUnknown() {
	if !n.useKubeadm() || len(n.runtimes) > 0 {
		return
	}
	for name := range n.settled {
		// The kubelet's flag has never chosen the image for CRI-O or containerd.
		if name != runtimes.Kubelet {
			return
		}
	}
	n.out.Notef(source.Warning, "the nodes' own pause image is unknown, and it may not be the one that kubeadm lists").
		WithFix("add crio.conf or containerd's config.toml, or --runtime with the version, as in containerd@1.7.27")
	n.out.Notef(source.Unmoved, "there is no runtime config among the inputs to change, "+
		"so the nodes' pause image still comes from the internet").
		WithFix("name crio.conf or config.toml too, or run 'airgap config' on the nodes")
}

// compareWithKubeadm says so where a runtime wants another pause image than kubeadm lists.
func (n *nodes) compareWithKubeadm() {
	var listed []ref.Ref
	for _, cluster := range n.env.SoFar.Clusters {
		listed = append(listed, n.env.Source(cluster.Pause))
	}
	if len(listed) == 0 {
		return
	}
	for _, finding := range n.findings() {
		pulled := n.env.Source(finding.Ref)
		isPulled := func(image ref.Ref) bool {
			return image.Repository() == pulled.Repository() && image.Tag == finding.Ref.Tag
		}
		if !slices.ContainsFunc(listed, isPulled) {
			runtime := title[runtimeOf(finding)]
			n.out.Notef(source.Explanation,
				"kubeadm and %s disagree on the pause image, so both are needed: kubeadm lists %s, and %s pulls %s",
				runtime, listed[0], runtime, pulled)
		}
	}
}
