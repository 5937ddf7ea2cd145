//go:build e2e

package e2e

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// pullAPIs are the parts of the OCI conformance suite that a read-only registry must pass, and not just skip.
var pullAPIs = []string{
	"Tag listing",
	"Blob get",
	"Blob head",
	"Manifest get by tag",
	"Manifest get by digest",
	"Manifest head by tag",
	"Referrers",
}

func TestServeConforms(t *testing.T) {
	const repository = "quay.io/acme/app"
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	index := w.seed(upstream, repository+":v1", twoPlatforms)
	manifest := w.seed(upstream, repository+":v2", registrytest.Image{})
	sbom, err := upstream.Attach(repository, manifest, "application/spdx+json", "{}")
	w.check(err)
	w.bundleFrom(upstream.Host, "--image", repository+":v1", "--image", repository+":v2", "-o", "site.tar")

	address := freeAddress(t)
	w.start("airgap", "serve", "site.tar", "--listen", address)
	waitForPort(t, address)

	w.setenv(
		"OCI_REGISTRY="+address,
		"OCI_TLS=disabled",
		"OCI_REPO1="+repository,
		"OCI_API_PUSH=false",
		"OCI_API_BLOBS_DELETE=false",
		"OCI_API_MANIFESTS_DELETE=false",
		"OCI_API_TAGS_DELETE=false",
		"OCI_API_BLOBS_DIGEST_HEADER=true",
		"OCI_RO_DATA_TAGS=v1 v2",
		"OCI_RO_DATA_MANIFESTS="+index+" "+manifest+" "+sbom,
		"OCI_RO_DATA_BLOBS="+w.firstLayer(upstream, repository, manifest),
		"OCI_RO_DATA_REFERRERS="+manifest,
	)
	w.wantConformance()

	served := address + "/" + repository + ":v1"
	wantContains(t, w.run("crane", "digest", served), index)
	w.run("crane", "validate", "--remote", served)
}

// wantConformance runs the OCI conformance suite, which takes its settings from the environment.
func (w *workspace) wantConformance() {
	w.t.Helper()
	// With read-only data the suite prints its verdict and then crashes while saving it, so its exit code
	// says nothing.
	results := w.try("conformance/conformance").stdout
	wantContains(w.t, results, "OCI Conformance Result: Pass")
	for _, api := range pullAPIs {
		passed := regexp.MustCompile(api + `\.*: +Pass`)
		if !passed.MatchString(results) {
			w.t.Errorf("%s has not passed", api)
		}
	}
}

// firstLayer returns the digest of an image's first layer.
func (w *workspace) firstLayer(upstream *registrytest.Registry, repository, digest string) string {
	w.t.Helper()
	var manifest struct {
		Layers []struct{ Digest string }
	}
	raw, _ := upstream.Manifest(repository, digest)
	w.check(json.Unmarshal(raw, &manifest))
	return manifest.Layers[0].Digest
}
