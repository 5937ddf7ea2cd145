package runtimes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/airgap-tools/airgap/internal/version"
)

// The distributions that bring their own containerd and generate its configuration.
const (
	K3s  = "k3s"
	RKE2 = "rke2"
)

// Where CRI-O's files are on a node.
const (
	CRIOFile    = "/etc/crio/crio.conf"
	CRIODropIns = "/etc/crio/crio.conf.d"
)

// Node is a machine's files. Its methods take paths as the node itself names them.
type Node struct {
	// Root is the folder that stands for the node's "/".
	Root    string
	Windows bool
	Files   Files // nil for an empty node
	// Release is the version of the node's runtime, if known.
	Release version.Version
}

// NewNode returns the node whose files are under root.
func NewNode(root string) Node { return Node{Root: root, Files: confined(root)} }

// Live reports whether the node is this machine.
func (n Node) Live() bool { return isTop(n.Root) }

func isTop(root string) bool {
	absolute, err := filepath.Abs(root)
	return root != "" && err == nil && filepath.Dir(absolute) == absolute
}

// Path returns where a file of the node is on this machine.
func (n Node) Path(name string) string { return Under(n.Root, name) }

// Resolve follows the symbolic links in a result of Path as the node would, so that none leads out of Root.
func (n Node) Resolve(path string) (string, error) { return confined(n.Root).resolve(path) }

// Read returns a file's text, and whether it exists.
func (n Node) Read(name string) (string, bool, error) {
	s, err := n.Files.ReadText(n.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return s, err == nil, err
}

// List returns the names in a folder, and whether it exists.
func (n Node) List(folder string) ([]string, bool) {
	entries, err := n.Files.ReadDir(n.Path(folder))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err == nil
}

// Has reports whether a file or folder exists, without reading it.
func (n Node) Has(name string) bool {
	path := n.Path(name)
	entries, _ := n.Files.ReadDir(filepath.Dir(path))
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) })
}

// confined is the Files below a folder, in which an absolute link starts at that folder.
type confined string

func (root confined) resolve(path string) (string, error) {
	if isTop(string(root)) {
		return path, nil
	}
	below, err := filepath.Rel(string(root), path)
	if err != nil {
		return "", err
	}
	return securejoin.SecureJoin(filepath.Clean(string(root)), below)
}

func (root confined) ReadText(path string) (string, error) {
	path, err := root.resolve(path)
	if err != nil {
		return "", err
	}
	return Disk{}.ReadText(path)
}

func (root confined) ReadDir(path string) ([]fs.DirEntry, error) {
	path, err := root.resolve(path)
	if err != nil {
		return nil, err
	}
	return Disk{}.ReadDir(path)
}

// ContainerdFolder returns the folder of config.toml.
func (n Node) ContainerdFolder() string {
	if n.Windows {
		return "C:/Program Files/containerd"
	}
	return "/etc/containerd"
}

// CRIO loads CRI-O's files.
func (n Node) CRIO() (*Config, error) {
	return LoadCRIO(n.Files, n.Path(CRIOFile), n.Path(CRIODropIns), n.Release)
}

// Containerd loads containerd's files. An absent config.toml counts as an empty one, as it does for containerd.
func (n Node) Containerd() (*Config, error) {
	path := n.Path(n.ContainerdFolder() + "/config.toml")
	return LoadContainerd(orEmpty{n.Files, path}, path, ContainerdOptions{Release: n.Release, Root: n.Root})
}

type orEmpty struct {
	Files
	path string
}

func (o orEmpty) ReadText(path string) (string, error) {
	s, err := o.Files.ReadText(path)
	if path == o.path && errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return s, err
}

var pauseOption = regexp.MustCompile(`(?m)^[^#\n]*(?:--pause-image[= ]|CONTAINER_PAUSE_IMAGE=)["']?([^\s"'\\]+)`)

// CRIOPauseOption returns the pause image that CRI-O's service gives it as a flag or variable, which beats
// every file; or nil.
func (n Node) CRIOPauseOption() *Setting {
	names := []string{"/etc/sysconfig/crio", "/etc/default/crio", "/etc/systemd/system/crio.service"}
	const dropIns = "/etc/systemd/system/crio.service.d"
	units, _ := n.List(dropIns)
	for _, unit := range units {
		if strings.HasSuffix(unit, ".conf") {
			names = append(names, dropIns+"/"+unit)
		}
	}
	for _, name := range slices.Backward(names) {
		s, _, _ := n.Read(name)
		if match := pauseOption.FindStringSubmatchIndex(s); match != nil {
			setting := &Setting{File: n.Path(name)}
			setting.Value, setting.Line = s[match[2]:match[3]], strings.Count(s[:match[2]], "\n")+1
			return setting
		}
	}
	return nil
}

// Identify returns the node's runtime and sets its version. given is NAME, NAME@VERSION or "" to detect it.
func (n *Node) Identify(ctx context.Context, given string) (runtime string, err error) {
	if given != "" {
		if runtime, n.Release, err = parseRuntime(given); err != nil {
			return "", err
		}
	}
	switch installed := n.installed(); {
	case runtime == K3s && slices.Contains(installed, RKE2):
		runtime = RKE2
	case runtime != "":
	case len(installed) == 0:
		return "", fmt.Errorf("found no container runtime under %s\n  hint: install it first, or name it: crio, containerd, k3s or rke2", n.Root)
	case len(installed) > 1:
		return "", fmt.Errorf("the node has both %s\n  hint: name the runtime that the kubelet uses", strings.Join(installed, " and "))
	case installed[0] == CRIDockerd:
		return "", errors.New("the kubelet uses Docker, which can mirror only Docker Hub\n  hint: use 'airgap rewrite' on the manifests and on cri-dockerd's service file")
	default:
		runtime = installed[0]
	}
	if n.Release == nil {
		n.Release = n.installedVersion(ctx, runtime)
	}
	return runtime, nil
}

// installed returns the runtimes that the node shows signs of, by the strongest kind of sign that any has:
// the kubelet's own setting, a socket, a configuration folder, a program.
func (n Node) installed() []string {
	if n.Files == nil {
		return nil
	}
	for _, distribution := range []string{RKE2, K3s} {
		if n.Has("/etc/rancher/"+distribution) || n.Has("/var/lib/rancher/"+distribution) {
			return []string{distribution}
		}
	}
	for _, name := range []string{"/var/lib/kubelet/kubeadm-flags.env", "/var/lib/kubelet/instance-config.yaml", "/var/lib/kubelet/config.yaml"} {
		s, _, _ := n.Read(name)
		for _, runtime := range []string{CRIO, Containerd, CRIDockerd} {
			if strings.Contains(s, "/"+runtime+".sock") {
				return []string{runtime}
			}
		}
	}
	for _, signs := range [][2][]string{
		{{"/run/crio/crio.sock"}, {"/run/containerd/containerd.sock"}},
		{{"/etc/crio"}, {n.ContainerdFolder()}},
		{{"/usr/bin/crio", "/usr/local/bin/crio"}, {"/usr/bin/containerd", "/usr/local/bin/containerd"}},
	} {
		var found []string
		for i, runtime := range []string{CRIO, Containerd} {
			if slices.ContainsFunc(signs[i], n.Has) {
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
	if n.Files == nil || !n.Live() || runtime != CRIO && runtime != Containerd {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	// sudo's PATH often lacks the folder into which containerd's archive unpacks.
	for _, program := range []string{runtime, "/usr/local/bin/" + runtime} {
		out, _ := exec.CommandContext(ctx, program, "--version").Output()
		if match := printedVersion.FindSubmatch(out); match != nil {
			v, _ := version.Parse(string(match[1]))
			return v
		}
	}
	return nil
}

// parseRuntime reads NAME or NAME@VERSION, where NAME is a runtime that a Node can have.
func parseRuntime(s string) (string, version.Version, error) {
	given, number, _ := strings.Cut(s, "@")
	name := given
	if name != K3s && name != RKE2 {
		if name = Name(name); name != CRIO && name != Containerd {
			return "", nil, fmt.Errorf("unknown runtime %q\n  hint: use crio, containerd, k3s or rke2, with a version if you like: containerd@1.7", given)
		}
	}
	v, err := version.Parse(number)
	return name, v, err
}
