//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// manualsRelease is the release that docs/openshift.md mirrors.
const manualsRelease = "quay.io/openshift-release-dev/ocp-release:4.18.1-x86_64"

const bareInstallConfig = `apiVersion: v1
baseDomain: site.test
pullSecret: '{"auths": {}}'
`

// TestOpenShiftPages runs the commands of the pages against a registry with a login, and tries what they leave.
func TestOpenShiftPages(t *testing.T) {
	t.Run("openshift.md", testOpenShift4Page)
	t.Run("okd-3.11.md", testOKD3Page)
}

func testOpenShift4Page(t *testing.T) {
	w := newWorkspace(t)
	internet, site := w.stageOpenShiftPage()
	w.runPage("docs/openshift.md", internet, site, staging{})

	// What the installer would get must be enough to read the release.
	var config struct{ PullSecret, AdditionalTrustBundle string }
	w.check(yaml.Unmarshal([]byte(w.read("install-config.yaml")), &config))
	secret := w.write("secret.json", config.PullSecret)
	trust := w.write("trust.crt", config.AdditionalTrustBundle)
	info := w.run("oc", "adm", "release", "info", "-a", secret, "--certificate-authority", trust,
		site.host+"/ocp/"+manualsRelease)
	wantContains(t, info, "4.18.1")
	wantContains(t, w.read("mirrors.yaml"), "kind: ImageDigestMirrorSet")
}

func testOKD3Page(t *testing.T) {
	w := newWorkspace(t)
	internet, site := w.stageOpenShiftPage()
	output := w.runPage("docs/okd-3.11.md", internet, site, staging{})

	images := w.scan("hosts")
	wantContains(t, output, fmt.Sprintf("no problem found; images checked: %d", len(images)))
	w.run("skopeo", "inspect", "--cert-dir", w.trustFolder(site), "--authfile", site.authFile,
		"docker://"+site.host+"/okd/quay.io/openshift/origin-pod:v3.11.0")
}

// stageOpenShiftPage provides the files and the two registries that the pages take for granted.
func (w *workspace) stageOpenShiftPage() (internet *registrytest.Registry, site *registry) {
	w.t.Helper()
	internet = w.startInternet()
	_, _, err := internet.SeedRelease(manualsRelease, registrytest.Release{
		Version: "4.18.1",
		Content: "quay.io/openshift-release-dev/ocp-v4.0-art-dev",
		Members: []string{"cli", "pod"},
	})
	w.check(err)

	site = w.startRegistry(registryOptions{tls: true, login: true})
	w.write("push.json", w.read(site.authFile))
	w.write("pull.json", w.read(site.authFile))
	w.write("pull-secret.json", `{"auths": {}}`)
	w.write("install-config.yaml", bareInstallConfig)
	return internet, site
}
