package rancher

// This file tells a config from other YAML, and k3s's from RKE2's. Neither says what it is.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var (
	// ownOptions are keys that other programs' files do not have.
	ownOptions = strings.Fields(`system-default-registry pause-image runtime-image etcd-image write-kubeconfig-mode
		tls-san cluster-init flannel-backend flannel-iface disable-default-registry-endpoint embedded-registry
		kubelet-arg kube-apiserver-arg kube-controller-manager-arg etcd-expose-metrics etcd-snapshot-schedule-cron
		disable-cloud-controller secrets-encryption node-taint node-external-ip agent-token`)
	ownOptionLine = regexp.MustCompile(`(?m)^(?:` + strings.Join(ownOptions, "|") + `)\+?:`)

	onlyRKE2 = append(strings.Fields(`cni profile ingress-controller`), imageOptions[1:]...)
	onlyK3s  = strings.Fields(`cluster-init flannel-backend flannel-iface disable-network-policy`)

	configPath = regexp.MustCompile(`(?:^|/)(?:k3s|rke2)/config\.yaml(?:\.d/[^/]+)?$`)
	nameInPath = regexp.MustCompile(`(?is).*(k3s|rke2)`)
	// An agent's config may have no more than its server and a token.
	serverAddress = regexp.MustCompile(`^https://.*:(?:6443|9345)/?$`)
)

// rke2Port is where RKE2's nodes join.
const rke2Port = ":9345"

func hasConfigPath(file *source.File) bool {
	return configPath.MatchString(filepath.ToSlash(file.Path))
}

func isConfig(file *source.File, root *yamldoc.Node) bool {
	if !root.Is(yamldoc.Map) {
		return false
	}
	isNamedAsOne := strings.HasPrefix(file.Base(), "config.y") || nameInPath.MatchString(file.Base())
	joinsServer := root.Get("token") != nil && serverAddress.MatchString(root.Text("server"))
	return hasAny(root, ownOptions) || isNamedAsOne && joinsServer || hasConfigPath(file) && isWholeFile(file, root)
}

// isWholeFile tells a file's root from a document in one of its strings, by a key that starts a line.
func isWholeFile(file *source.File, root *yamldoc.Node) bool {
	for key := range root.Entries() {
		return strings.HasPrefix(file.Text, key.Value) || strings.Contains(file.Text, "\n"+key.Value)
	}
	return false
}

func hasAny(root *yamldoc.Node, options []string) bool {
	for key := range root.Entries() {
		if slices.Contains(options, strings.TrimSuffix(key.Value, "+")) {
			return true
		}
	}
	return false
}

// readOtherFile takes a config that is not named as YAML, and notes a template of one, which no rewrite can edit.
func readOtherFile(env *source.Env, file *source.File, out *source.Found) bool {
	mayBeOne := strings.Contains(file.Base(), "config") || nameInPath.MatchString(file.Base())
	if !mayBeOne || !ownOptionLine.MatchString(file.Text) {
		return false
	}
	if _, parses := file.Documents(); !parses {
		out.Ask(distro.Use{Distribution: namedBy(file.Text + file.Path), At: file.Origin(0, "", "")}.Request())
		return false
	}
	env.Search(file, out)
	return true
}

// namedBy returns the distribution that a path or a text mentions last. k3s is the more common.
func namedBy(path string) *distro.Distribution {
	if match := nameInPath.FindStringSubmatch(path); match != nil && strings.EqualFold(match[1], "rke2") {
		return distro.RKE2
	}
	return distro.K3s
}

func (c config) distribution(env *source.Env) *distro.Distribution {
	path := c[0].file.Path
	if hasConfigPath(c[0].file) {
		return namedBy(path)
	}
	for _, p := range c {
		if hasAny(p.root, onlyRKE2) || strings.Contains(p.root.Text("server"), rke2Port) {
			return distro.RKE2
		}
		if hasAny(p.root, onlyK3s) {
			return distro.K3s
		}
	}
	if !nameInPath.MatchString(path) && slices.ContainsFunc(env.SoFar.Read, mentionsRKE2) {
		return distro.RKE2
	}
	return namedBy(path)
}

func mentionsRKE2(file *source.File) bool { return strings.Contains(file.Text, "rke2") }
