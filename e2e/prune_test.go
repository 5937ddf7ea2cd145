//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestPruneAndCollect has a real garbage collection follow a prune. The kept images share layers and a platform with
// those that go.
func TestPruneAndCollect(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.bundleTwoTrips()
	site := &registry{host: freeAddress(t)}
	config := w.configureRegistry(site, site.host, registryOptions{})
	site.daemon = w.start("docker-registry", "serve", config)
	waitForPort(t, site.host)
	w.run("airgap", "load", "old.tar", "new.tar", "--registry", site.host)
	w.run("crane", "tag", site.host+"/quay.io/acme/tool:1", "theirs")

	w.run("airgap", "prune", "old.tar", "--keep", "new.tar", "--registry", site.host, "--yes")
	site.stop()
	before := w.diskUse(filepath.Dir(config))
	w.run("docker-registry", "garbage-collect", config)
	if freed := before - w.diskUse(filepath.Dir(config)); freed < oldLayerSize {
		t.Errorf("the collection frees %d bytes", freed)
	}
	w.start("docker-registry", "serve", config)
	waitForPort(t, site.host)

	w.wantOnlyKept(site.host)
	w.run("crane", "validate", "--remote", site.host+"/quay.io/acme/tool:theirs")
	for _, format := range signatureFormats {
		if result := w.askCosign("verify", format, site.host+"/quay.io/acme/app:2"); result.code != 0 {
			t.Errorf("%s: %s", format.name, result.stderr)
		}
	}
}

const oldLayerSize = 1_000_000

// bundleTwoTrips writes old.tar and new.tar, whose app is signed in both formats.
func (w *workspace) bundleTwoTrips() {
	w.t.Helper()
	upstream := w.startUpstream(registrytest.Options{})
	w.setenv("COSIGN_PASSWORD=")
	w.run("cosign", "generate-key-pair")
	shared := registrytest.Layer{Seed: "shared", Size: 1000}
	for version, size := range map[string]int{"1": oldLayerSize, "2": 1000} {
		image := twoPlatforms
		image.Layers = []registrytest.Layer{shared, {Seed: version, Size: size}}
		digest := w.seed(upstream, "quay.io/acme/app:"+version, image)
		for _, format := range signatureFormats {
			w.signAndAttest(format, upstream.Host+"/quay.io/acme/app@"+digest)
		}
	}
	w.seed(upstream, "quay.io/acme/web:1", twoPlatforms)
	w.seed(upstream, "quay.io/acme/web:2", registrytest.Image{Platforms: []string{"linux/amd64"}})
	w.seed(upstream, "quay.io/acme/tool:1", twoPlatforms)
	w.write("old", "quay.io/acme/app:1\nquay.io/acme/web:1\nquay.io/acme/tool:1\n")
	w.write("new", "quay.io/acme/app:2\nquay.io/acme/web:2\n")
	w.bundleFrom(upstream.Host, "old", "-o", "old.tar")
	w.bundleFrom(upstream.Host, "new", "-o", "new.tar")
}

// wantOnlyKept has skopeo read every layer of the kept images.
func (w *workspace) wantOnlyKept(site string) {
	w.t.Helper()
	for _, image := range []string{"app:2", "web:2"} {
		w.run("skopeo", "copy", "--all", "--src-tls-verify=false", "docker://"+site+"/quay.io/acme/"+image, "oci:out")
	}
	// That is the image, cosign 2's signature and attestation, and the list of cosign 3's.
	if tags := strings.Fields(w.run("crane", "ls", site+"/quay.io/acme/app")); len(tags) != 4 {
		w.t.Errorf("app has the tags %v", tags)
	}
}

func (w *workspace) diskUse(folder string) int {
	w.t.Helper()
	var size int
	_, err := fmt.Sscan(w.run("du", "--bytes", "--summarize", folder), &size)
	w.check(err)
	return size
}
