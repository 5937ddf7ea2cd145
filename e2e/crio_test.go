//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// crioCase is a kind of site.
type crioCase struct {
	name     string
	registry registryOptions
	naming   []string // the flags that decide the images' names there
}

var crioCases = []crioCase{
	{name: "TLS and a login", registry: registryOptions{tls: true, login: true}},
	{name: "plain HTTP", naming: []string{"--layout", "path"}},
	{name: "flat, with --map", naming: []string{"--layout", "flat", "--map", "quay.io/acme=team"}},
}

// TestCRIORules has skopeo, which shares CRI-O's code for registries.conf, certs.d and auth files, pull
// upstream names by the files that config writes.
func TestCRIORules(t *testing.T) {
	w := newWorkspace(t)
	w.bundleSmallSite("--image", "quay.io/acme/shop:2")
	for _, test := range crioCases {
		site := &crioSite{workspace: w, crioCase: test, root: t.TempDir()}
		site.writeOperatorsFiles()
		site.loadAndConfigure()
		site.wantPullsToWork()
		site.wantNoFallback()
	}
}

// crioSite is a registry and the files of one node.
type crioSite struct {
	*workspace
	crioCase
	root string // stands for the node's /
}

// writeOperatorsFiles gives the node a main file in the old format, and a rule that airgap's must override.
func (s *crioSite) writeOperatorsFiles() {
	s.write(s.root+"/etc/containers/registries.conf", "[registries.search]\nregistries = ['docker.io']\n")
	s.write(s.root+"/etc/containers/registries.conf.d/site.conf",
		"[[registry]]\nlocation = 'quay.io/acme/shop'\nblocked = true\n")
}

func (s *crioSite) loadAndConfigure() {
	server := s.startRegistry(s.registry)
	target := server.host + "/k8s"
	load := []string{"load", "site.tar", "--registry", target}
	config := []string{"config", "crio", "--bundle", "site.tar", "--root", s.root, "--registry", target}
	if s.registry.tls {
		load = append(load, "--ca-file", server.caFile, "--authfile", server.authFile)
		config = append(config, "--ca-file", server.caFile, "--pull-authfile", server.authFile)
	} else {
		config = append(config, "--plain-http")
	}

	s.run("airgap", followedBy(load, s.naming...)...)
	s.run("airgap", followedBy(config, s.naming...)...)
	s.run("airgap", "check", "--node", "--root", s.root, "web.yaml", "--image", "quay.io/acme/shop:2")
}

func (s *crioSite) wantPullsToWork() {
	dropIn := s.read(s.root + "/etc/crio/crio.conf.d/99-airgap.conf")
	pause := textBetween(dropIn, `pause_image = "`, `"`)
	for _, image := range []string{pause, "registry.k8s.io/pause:3.9", "web:1", "quay.io/acme/shop:2"} {
		result := s.inspect(image)
		if result.code != 0 {
			s.t.Errorf("%s: %s: %s", s.name, image, result.stderr)
		}
	}
}

func (s *crioSite) wantNoFallback() {
	message := s.inspect("web:absent").stderr
	reportedMissing := strings.Contains(message, "manifest unknown")
	triedUpstream := strings.Contains(message, "registry-1.docker.io")
	if !reportedMissing || triedUpstream {
		s.t.Errorf("%s: a missing image must be reported as missing, with no fallback: %s", s.name, message)
	}
}

// inspect runs skopeo in a mount namespace, with the node's /etc/containers in place of the machine's.
func (s *crioSite) inspect(image string) outcome {
	s.t.Helper()
	const script = `mount --bind "$1/etc/containers" /etc/containers && shift && exec "$@"`
	withNodesFiles := []string{"--mount", "sh", "-c", script, "sh", s.root}

	skopeo := []string{tool(s.t, "skopeo"), "inspect", "--no-tags", "docker://" + image}
	if s.registry.login {
		skopeo = append(skopeo, "--authfile", s.root+"/etc/crio/airgap-auth.json")
	}
	return s.try("unshare", followedBy(withNodesFiles, skopeo...)...)
}
