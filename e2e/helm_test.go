//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestHelmAgrees compares scan with 'helm template', and then has helm apply both ways of repointing a chart.
func TestHelmAgrees(t *testing.T) {
	w := newWorkspace(t)
	w.copyExample("helm")
	want := imageList(w.helmImages())

	for _, chart := range w.publishShopChart() {
		wantImages(t, chart, want, w.run("airgap", "scan", chart, "--values", "values.yaml"))
	}

	values := w.run("airgap", "rewrite", "shop", "--values", "values.yaml", "--registry", mirrorName)
	w.write("moved.yaml", values)
	wantImages(t, "with the values", underMirror(want), w.helmImages("-f", "moved.yaml"))

	w.searchFirst(folderOf(t, "airgap"))
	w.run("helm", "plugin", "install", "./post-renderer")
	postRendered := w.helmImages("--post-renderer", "airgap", "--post-renderer-args", "--registry="+mirrorName)
	wantImages(t, "with the post-renderer", underMirror(want), postRendered)
}

// helmImages returns the images in what helm renders from the example's chart.
func (w *workspace) helmImages(flags ...string) string {
	w.t.Helper()
	template := []string{"template", "shop", "-f", "values.yaml"}
	return imagesIn(w.run("helm", followedBy(template, flags...)...))
}

// publishShopChart puts the example's chart in a chart repository and a registry. It returns every way to name it.
func (w *workspace) publishShopChart() []string {
	w.t.Helper()
	w.run("helm", "package", "shop", "-d", "repo")
	w.run("helm", "repo", "index", "repo")
	repository := httptest.NewServer(http.FileServer(http.Dir(w.path("repo"))))
	w.t.Cleanup(repository.Close)
	w.run("helm", "repo", "add", "acme", repository.URL)

	charts := "oci://" + w.startRegistry(registryOptions{}).host + "/charts"
	w.run("helm", "push", "repo/shop-1.0.0.tgz", charts, "--plain-http")

	return []string{
		"shop",
		"repo/shop-1.0.0.tgz",
		charts + "/shop:1.0.0",
		charts + "/shop",
		repository.URL + "/shop@1.0.0",
		repository.URL + "/shop-1.0.0.tgz",
		"--chart=acme/shop",
	}
}

// webChart has a plus sign in its version, which a tag cannot hold, and an appVersion that YAML reads as a number.
const webChart = `apiVersion: v2
name: web
version: 1.2.3+site
appVersion: 1.10
`

const webChartTemplate = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: {{ .Values.image }}
`

func TestHelmTakesACarriedChart(t *testing.T) {
	const imageLine = "image: quay.io/acme/web:v1"
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	site := w.startRegistry(registryOptions{tls: true})
	w.seed(upstream, "quay.io/acme/web:v1", registrytest.Image{})
	w.write("web/Chart.yaml", webChart)
	w.write("web/values.yaml", imageLine+"\n")
	w.write("web/templates/pod.yaml", webChartTemplate)
	w.bundleFrom(upstream.Host, "web", "-o", "site.tar")

	// From the registry. With no cluster, a dry run is all of an install but the last step.
	chart := "oci://" + site.host + "/k8s/charts/web"
	summary := w.run("airgap", "load", "site.tar", "--registry", site.host+"/k8s", "--ca-file", site.caFile)
	wantContains(t, summary, chart)
	install := w.run("helm", "install", "web", chart,
		"--version", "1.2.3+site", "--ca-file", site.caFile, "--dry-run=client")
	wantContains(t, install, "STATUS: pending-install", imageLine)

	// As a file.
	w.run("airgap", "extract", "site.tar", "-o", "files")
	wantContains(t, w.run("helm", "template", "files/charts/web-1.2.3+site.tgz"), imageLine)

	// The chart does not keep containerd from importing the bundle.
	w.importWithCtr("site.tar")
}
