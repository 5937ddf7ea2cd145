//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// fluxApps are a range in a Helm repository, a chart in a registry, and a pod whose tag is a variable.
const fluxApps = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: acme}
spec: {interval: 1h, url: "CHARTS"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  interval: 1h
  install: {disableWait: true}
  chart:
    spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: acme}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: db}
spec: {interval: 1h, url: "oci://ghcr.io/acme/charts/db", ref: {tag: 2.0.0}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db}
spec:
  interval: 1h
  install: {disableWait: true}
  chartRef: {kind: OCIRepository, name: db}
  targetNamespace: default
---
apiVersion: v1
kind: Pod
metadata: {name: tool}
spec:
  containers: [{name: tool, image: "quay.io/acme/tool:${TOOL}"}]
`

const fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 1h
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps
  targetNamespace: flux-system
  postBuild: {substitute: {TOOL: v3}}
`

const fluxOwnSource = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1h, url: "ADDRESS", ref: {branch: main}}
`

// TestFluxInTheSite has Flux install a rewritten repository from Gitea and a registry, once the sources are gone.
func TestFluxInTheSite(t *testing.T) {
	needSlowTool(t, "flux/helm-controller")
	needRoot(t)
	w := newWorkspace(t)
	w.bundleFluxRepository()

	site := w.startRegistry(registryOptions{})
	w.run("airgap", "load", "site.tar", "--registry", site.host)
	w.run("airgap", "rewrite", "platform", "--in-place",
		"--registry", site.host, "--bundle", "site.tar", "--plain-http")
	w.run("airgap", "check", "platform", "--registry", site.host)
	w.write("source.yaml", strings.Replace(fluxOwnSource, "ADDRESS", w.pushToGitea("platform"), 1))

	w.startFlux()
	w.run("kubectl", "create", "-f", "source.yaml", "-f", "platform/cluster/apps.yaml")
	var images string
	waitFor(t, 2*time.Minute, "three pods", func() bool {
		images = w.run("kubectl", "get", "pods", "-A", "-o=jsonpath={..image}")
		return len(strings.Fields(images)) == 3
	})
	inSite := site.host + "/quay.io/acme/"
	wantContains(t, images, inSite+"web:1", inSite+"db:2", inSite+"tool:v3")
}

// bundleFluxRepository writes the checkout "platform" and its site.tar.
func (w *workspace) bundleFluxRepository() {
	w.t.Helper()
	upstream := w.startUpstream(registrytest.Options{})
	for _, image := range []string{"web:1", "db:2", "tool:v3"} {
		w.seed(upstream, "quay.io/acme/"+image, registrytest.Image{})
	}
	db := registrytest.Chart{Name: "db", Version: "2.0.0", Image: "quay.io/acme/db:2"}
	_, err := upstream.PushChart("ghcr.io/acme/charts", db)
	w.check(err)
	web := registrytest.Chart{Name: "web", Version: "1.2.0", Image: "quay.io/acme/web:1"}
	w.write("served/web-1.2.0.tgz", string(web.Archive()))
	w.run("helm", "repo", "index", "served")
	charts := httptest.NewServer(http.FileServer(http.Dir(w.path("served"))))
	defer charts.Close()

	w.write("platform/apps/apps.yaml", strings.Replace(fluxApps, "CHARTS", charts.URL, 1))
	w.write("platform/cluster/apps.yaml", fluxKustomization)
	w.run("git", "init", "--initial-branch", "main", "platform")
	w.bundleFrom(upstream.Host, "platform", "-o", "site.tar")
	w.check(os.RemoveAll(upstream.Dir))
}

// pushToGitea commits a checkout, and returns the address of its public copy.
func (w *workspace) pushToGitea(checkout string) string {
	w.t.Helper()
	gitea := w.startGitea()
	w.postToGitea(gitea, "/api/v1/user/repos", "application/json", []byte(`{"name": "platform"}`))
	address := url.URL{Scheme: "http", Host: gitea.host, Path: "/" + siteUser + "/platform.git"}
	withLogin := address
	withLogin.User = url.UserPassword(siteUser, sitePassword)
	git := []string{"-C", checkout, "-c", "user.name=site", "-c", "user.email=site@example.test"}
	w.run("git", followedBy(git, "add", ".")...)
	w.run("git", followedBy(git, "commit", "--message", "Point at the site")...)
	w.run("git", followedBy(git, "push", withLogin.String(), "main")...)
	return address.String()
}

// startFlux runs its controllers beside an API server.
func (w *workspace) startFlux() {
	w.t.Helper()
	w.startAPIServer()
	w.run("kubectl", "create", "namespace", "flux-system")
	w.run("kubectl", "create", "-f", filepath.Join(toolsFolder(), "flux/crds"))
	w.run("kubectl", "wait", "--for=condition=Established", "crd", "--all")

	storage := freeAddress(w.t)
	for controller, flags := range map[string][]string{
		"source":    {"--storage-path", w.t.TempDir(), "--storage-addr", storage, "--storage-adv-addr", storage},
		"kustomize": nil,
		"helm":      nil,
	} {
		flags = followedBy(flags, "--metrics-addr", freeAddress(w.t), "--health-addr", freeAddress(w.t))
		w.start("flux/"+controller+"-controller", flags...)
	}
}
