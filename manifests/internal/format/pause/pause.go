// Package pause finds the pause image that each node's runtime would pull: the one that its files
// name, or else the one built into it.
package pause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// running is the fact that nodes run a runtime, of a version that may be unknown.
type running struct {
	runtime string
	version version.Version
	origin  record.Origin
}

type reader struct {
	env   *source.Env
	flags []running
	all   *source.Found
	known []running
}

// Format reads runtime configs, flag files and Node objects. specs are the values of --runtime.
func Format(env *source.Env, specs []string) source.Format {
	r := &reader{env: env}
	for _, spec := range specs {
		run, _ := parseRuntime(spec) // CheckRuntime has passed it
		r.flags = append(r.flags, run)
	}
	return source.Format{File: r.readFile, Object: readNode, Finish: r.finish}
}

// CheckRuntime returns an error unless spec is a runtime with an optional version.
func CheckRuntime(spec string) error {
	_, err := parseRuntime(spec)
	return err
}

func parseRuntime(spec string) (running, error) {
	name, number, _ := strings.Cut(spec, "@")
	release, err := version.Parse(number)
	run := running{runtimes.Name(name), release, record.Origin{File: "--runtime " + spec}}
	if defaults, _ := runtimes.DefaultPause(run.runtime, release); err != nil || len(defaults) == 0 {
		return run, fmt.Errorf("--runtime %q is not a runtime and version that airgap knows\n  hint: write crio@1.18, containerd@1.7.27 or cri-dockerd@0.3.17", spec)
	}
	return run, nil
}

// readNode takes the versions from a Node object, as 'kubectl get nodes -o yaml' prints it.
func readNode(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	info := object.Get("status", "nodeInfo")
	reported := info.Get("containerRuntimeVersion")
	if reported.Empty() {
		return false
	}
	origin := file.Origin(reported.Line(), "", fmt.Sprintf("node %q", object.Text("metadata", "name")))
	name, number, _ := strings.Cut(reported.Value, "://")
	if name == "docker" {
		name, number = runtimes.CRIDockerd, ""
		if kubelet, _ := version.Parse(info.Text("kubeletVersion")); kubelet.Before(1, 24) {
			name, number = runtimes.Kubelet, info.Text("kubeletVersion")
		}
	}
	release, _ := version.Parse(number) // one that does not parse counts as unknown
	switch {
	case strings.Contains(number, "rhaos") || strings.Contains(info.Text("osImage"), "CoreOS") && object.Get("metadata", "labels", "node.openshift.io/os_id") != nil:
		out.Notef(source.Info, "%s: OpenShift nodes take their pause image from the release; --release adds it", file.At(0))
	case strings.Contains(number, "k3s"):
		out.Notef(source.Warning, "%s: k3s and RKE2 nodes have a pause image of their own\n  hint: add the image list of their release, such as k3s-images.txt", file.At(0))
	case runtimes.Name(name) == "":
		out.Notef(source.Warning, "%s: the pause image of the runtime %s is not known\n  hint: add it with --image", origin, reported.Value)
	default:
		out.Facts = append(out.Facts, running{runtimes.Name(name), release, origin})
	}
	return false // it is still an object, for check to place pods on
}

func socketRuntime(address string) string {
	for _, socket := range [][2]string{
		{"k3s", ""}, {"crio", runtimes.CRIO}, {"cri-o", runtimes.CRIO}, {"containerd", runtimes.Containerd},
		{"cri-dockerd", runtimes.CRIDockerd}, {"dockershim", runtimes.Kubelet},
	} {
		if strings.Contains(address, socket[0]) {
			return socket[1]
		}
	}
	return ""
}

func (r *reader) finish(all *source.Found) {
	r.all, r.known = all, slices.Concat(r.flags, source.Facts[running](all))
	clusters := source.Facts[source.Cluster](all)
	byKubeadm := slices.ContainsFunc(clusters, func(c source.Cluster) bool { return c.Pause != ref.Ref{} })
	for _, socket := range source.Facts[source.Socket](all) {
		if name := socketRuntime(socket.Address); name != "" {
			r.known = append(r.known, running{runtime: name, origin: socket.Origin})
		}
	}
	configured := r.readConfigs()
	for _, f := range all.Findings {
		if name := runtimeOf(f); name != "" && f.Place != nil {
			configured[name] = true
		}
	}
	for _, run := range r.known {
		// With Docker's shim the kubelet chooses the image, and kubeadm tells it its own.
		if configured[run.runtime] || run.runtime == runtimes.Kubelet && (byKubeadm || run.version == nil) {
			continue
		}
		configured[run.runtime] = true
		r.addDefaults(run.runtime, run.origin, 0)
		all.Notef(source.Unmoved, "there is no %s config among the inputs, so its pause image still comes from the internet\n  hint: name %s too, or run 'airgap config' on the nodes", title[run.runtime], usualFile[run.runtime])
	}
	delete(configured, runtimes.Kubelet) // its flag has never chosen the image for CRI-O or containerd
	if byKubeadm && len(configured) == 0 && len(r.known) == 0 {
		all.Notef(source.Warning, "the nodes' own pause image is unknown, and it may not be the one that kubeadm lists\n  hint: add crio.conf or containerd's config.toml, or --runtime with the version, as in containerd@1.7.27")
		all.Notef(source.Unmoved, "there is no runtime config among the inputs to change, so the nodes' pause image still comes from the internet\n  hint: name crio.conf or config.toml too, or run 'airgap config' on the nodes")
	}
	r.compare(clusters)
}

var (
	title     = map[string]string{runtimes.CRIO: "CRI-O", runtimes.Containerd: "containerd", runtimes.CRIDockerd: "cri-dockerd", runtimes.Kubelet: "kubelet"}
	usualFile = map[string]string{
		runtimes.CRIO: "crio.conf", runtimes.Containerd: "config.toml",
		runtimes.CRIDockerd: "a cri-docker.service with " + infraFlag, runtimes.Kubelet: "a flags file with " + infraFlag,
	}
)

func runtimeOf(f *source.Finding) string {
	for _, role := range f.Roles {
		if role.Kind == record.RolePause && title[role.Runtime] != "" {
			return role.Runtime
		}
	}
	return ""
}

func newFinding(runtime string, image ref.Ref, origin record.Origin) *source.Finding {
	return &source.Finding{Ref: image, Origin: origin, Roles: []record.Role{{Kind: record.RolePause, Runtime: runtime}}}
}

// compare says so where a runtime wants another pause image than kubeadm lists.
func (r *reader) compare(clusters []source.Cluster) {
	var listed []ref.Ref
	for _, c := range clusters {
		if c.Pause != (ref.Ref{}) {
			listed = append(listed, r.env.Source(c.Pause))
		}
	}
	for _, f := range r.all.Findings {
		if name := runtimeOf(f); name != "" && len(listed) > 0 && !slices.ContainsFunc(listed, func(kubeadm ref.Ref) bool {
			return kubeadm.Repository() == r.env.Source(f.Ref).Repository() && kubeadm.Tag == f.Ref.Tag
		}) {
			r.all.Notef(source.Info, "kubeadm and %s disagree on the pause image, so both are needed: kubeadm lists %s, and %s pulls %s", title[name], listed[0], title[name], r.env.Source(f.Ref))
		}
	}
}
