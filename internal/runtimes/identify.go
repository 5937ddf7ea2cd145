package runtimes

import (
	"context"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// Identify returns the node's runtime and sets its version. given is NAME, NAME@VERSION or "" to detect it.
func (n *Node) Identify(ctx context.Context, given string) (string, error) {
	runtime, release, err := n.chooseRuntime(given)
	if err != nil {
		return "", err
	}
	if release == nil {
		release = n.installedVersion(ctx, runtime)
	}
	n.Release = release
	return runtime, nil
}

func (n Node) chooseRuntime(given string) (string, version.Version, error) {
	if given == "" {
		runtime, err := n.detectRuntime()
		return runtime, n.Release, err
	}
	name, number, _ := strings.Cut(given, "@")
	runtime, err := nodeRuntimeName(name)
	if err != nil {
		return "", nil, err
	}
	// The two take the same settings, so k3s stands for whichever the node has.
	if runtime == K3s && slices.Contains(n.installed(), RKE2) {
		runtime = RKE2
	}
	release, err := version.Parse(number)
	return runtime, release, err
}

// nodeRuntimeName is Name for the runtimes that a Node can have.
func nodeRuntimeName(name string) (string, error) {
	if name == K3s || name == RKE2 {
		return name, nil
	}
	if runtime := Name(name); runtime == CRIO || runtime == Containerd {
		return runtime, nil
	}
	return "", hint.Errorf("unknown runtime %q", name).
		WithFix("use crio, containerd, k3s or rke2, with a version if you like: containerd@1.7")
}

func (n Node) detectRuntime() (string, error) {
	installed := n.installed()
	switch {
	case len(installed) == 0:
		return "", hint.Errorf("found no container runtime under %s", n.Root).
			WithFix("install it first, or name it: crio, containerd, k3s or rke2")
	case len(installed) > 1:
		return "", hint.Errorf("the node has both %s", strings.Join(installed, " and ")).
			WithFix("name the runtime that the kubelet uses")
	case installed[0] == CRIDockerd:
		return "", hint.Errorf("the kubelet uses Docker, which can mirror only Docker Hub").
			WithFix("use 'airgap rewrite' on the manifests and on cri-dockerd's service file")
	default:
		return installed[0], nil
	}
}

// installed returns the runtimes that the node shows signs of, by the strongest kind of sign that any has.
func (n Node) installed() []string {
	if n.Files == nil {
		return nil
	}
	for _, distribution := range []string{RKE2, K3s} {
		if n.Has(RancherFolder(distribution)) || n.Has("/var/lib/rancher/"+distribution) {
			return []string{distribution}
		}
	}
	if runtime := n.kubeletRuntime(); runtime != "" {
		return []string{runtime}
	}
	return n.runtimesWithFiles()
}

// kubeletRuntime returns the runtime whose socket the kubelet is told to use, or "".
func (n Node) kubeletRuntime() string {
	for _, name := range []string{"kubeadm-flags.env", "instance-config.yaml", "config.yaml"} {
		content, _, _ := n.Read("/var/lib/kubelet/" + name)
		for _, runtime := range []string{CRIO, Containerd, CRIDockerd} {
			if strings.Contains(content, "/"+runtime+".sock") {
				return runtime
			}
		}
	}
	return ""
}

// runtimesWithFiles returns the runtimes that have a socket; or else a configuration folder; or else a program.
func (n Node) runtimesWithFiles() []string {
	sockets := map[string][]string{
		CRIO:       {"/run/crio/crio.sock"},
		Containerd: {"/run/containerd/containerd.sock"},
	}
	folders := map[string][]string{
		CRIO:       {"/etc/crio"},
		Containerd: {n.ContainerdFolder()},
	}
	programs := map[string][]string{
		CRIO:       {"/usr/bin/crio", "/usr/local/bin/crio"},
		Containerd: {"/usr/bin/containerd", "/usr/local/bin/containerd"},
	}
	for _, paths := range []map[string][]string{sockets, folders, programs} {
		var found []string
		for _, runtime := range []string{CRIO, Containerd} {
			if slices.ContainsFunc(paths[runtime], n.Has) {
				found = append(found, runtime)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// versionTimeout is far more than a program needs to print its version.
const versionTimeout = 10 * time.Second

var printedVersion = regexp.MustCompile(`\sv?(\d+\.\d+\.\d+)`)

// installedVersion asks this machine's runtime for its version. It is unknown for any other node.
func (n Node) installedVersion(ctx context.Context, runtime string) version.Version {
	if n.Files == nil || !n.Live() {
		return nil
	}
	if runtime != CRIO && runtime != Containerd {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	// sudo's PATH often lacks the folder into which containerd's archive unpacks.
	for _, program := range []string{runtime, "/usr/local/bin/" + runtime} {
		output, _ := exec.CommandContext(ctx, program, "--version").Output()
		if match := printedVersion.FindSubmatch(output); match != nil {
			release, _ := version.Parse(string(match[1]))
			return release
		}
	}
	return nil
}
