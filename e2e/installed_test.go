//go:build e2e

package e2e

import "testing"

// TestInstalledProgram runs the main job outside the checkout. .ci/installs points it at each kind of install.
func TestInstalledProgram(t *testing.T) {
	w := newWorkspace(t)
	w.bundleSmallSite()
	site := w.startRegistry(registryOptions{}).host + "/k8s"

	w.run("airgap", "load", "site.tar", "--registry", site)
	w.run("airgap", "rewrite", "crio.conf", "web.yaml", "--registry", site, "--in-place")
	w.run("airgap", "check", "crio.conf", "web.yaml", "--registry", site, "--deep")

	pause := site + "/registry.k8s.io/pause:3.9"
	wantContains(t, w.read("crio.conf"), pause)
	w.run("skopeo", "inspect", "--tls-verify=false", "docker://"+pause)
}
