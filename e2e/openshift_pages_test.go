//go:build e2e

package e2e

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// manualsRelease is the release that docs/openshift.md mirrors.
const manualsRelease = "quay.io/openshift-release-dev/ocp-release:4.18.1-x86_64"

const manualsContent = "quay.io/openshift-release-dev/ocp-v4.0-art-dev"

const bareInstallConfig = `apiVersion: v1
baseDomain: site.test
pullSecret: '{"auths": {}}'
`

// TestOpenShiftPages runs the commands of the pages against a registry with a login, and tries what they leave.
func TestOpenShiftPages(t *testing.T) {
	t.Run("openshift.md", testOpenShift4Page)
	t.Run("okd-3.11.md", testOKD3Page)
	t.Run("oc-mirror.md", testOCMirrorPage)
	t.Run("catalogs.md", testCatalogsPage)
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

func testOCMirrorPage(t *testing.T) {
	w := newWorkspace(t)
	internet, site := w.stageOpenShiftPage()
	w.seedManualsCatalog(internet)
	for _, version := range []string{"4.18.2", "4.18.3"} {
		payload := strings.Replace(manualsRelease, "4.18.1", version, 1)
		release := registrytest.Release{Version: version, Content: manualsContent, Members: []string{"pod"}}
		_, _, err := internet.SeedRelease(payload, release)
		w.check(err)
	}
	updates := httptest.NewServer(registrytest.UpdateService("stable-4.18 4.18.1 4.18.2 4.18.3"))
	defer updates.Close()
	w.write("data.tgz", string(registrytest.Layer{Files: map[string]string{"version": "1.1.0"}}.Bytes()))

	const command = "bundle imageset.yaml"
	standIns := []string{command, command + " --graph-data data.tgz --update-url " + updates.URL}
	output := w.runPage("docs/oc-mirror.md", internet, site, staging{replace: standIns})
	wantContains(t, output, "ocp-release:4.18.2-x86_64")
	wantContains(t, output, registrytest.OperatorImage("lvms-operator", "4.18.2"))
}

func testCatalogsPage(t *testing.T) {
	w := newWorkspace(t)
	internet, site := w.stageOpenShiftPage()
	w.seedManualsCatalog(internet)
	output := w.runPage("docs/catalogs.md", internet, site, staging{})
	wantContains(t, output, registrytest.OperatorImage("lvms-operator", "4.18.2"))
}

func (w *workspace) seedManualsCatalog(internet *registrytest.Registry) {
	w.t.Helper()
	_, err := internet.Seed("registry.redhat.io/redhat/redhat-operator-index:v4.18", registrytest.Catalog(`
		cincinnati-operator v1 5.0.3
		lvms-operator stable-4.18 4.18.0
		lvms-operator stable-4.18 4.18.1 replaces=4.18.0
		lvms-operator stable-4.18 4.18.2 replaces=4.18.1`))
	w.check(err)
}

// stageOpenShiftPage provides the files and the two registries that the pages take for granted.
func (w *workspace) stageOpenShiftPage() (internet *registrytest.Registry, site *registry) {
	w.t.Helper()
	internet = w.startInternet()
	_, _, err := internet.SeedRelease(manualsRelease, registrytest.Release{
		Version: "4.18.1",
		Content: manualsContent,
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
