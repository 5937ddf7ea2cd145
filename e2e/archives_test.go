//go:build e2e

package e2e

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestArchivesAsInputs bundles what skopeo, crane and containerd save. skopeo shares its writer with Podman.
func TestArchivesAsInputs(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	indexDigest := w.seed(upstream, "quay.io/acme/app:v1", twoPlatforms)
	app := upstream.Host + "/quay.io/acme/app:v1"
	save := []string{"copy", "--insecure-policy", "--src-tls-verify=false", "--override-arch=amd64", "docker://" + app}
	w.run("skopeo", followedBy(save, "docker-archive:docker.tar:localhost/built:1")...)
	w.run("gzip", "docker.tar")
	w.run("skopeo", followedBy(save, "oci-archive:oci.tar:quay.io/acme/packed:1")...)
	w.run("skopeo", followedBy(save, "--all", "--preserve-digests", "oci:layout:quay.io/acme/whole:1")...)
	w.run("crane", "pull", app, "crane.tar")
	w.bundleFrom(upstream.Host, "--image", "quay.io/acme/app:v1", "-o", "first.tar")
	ctr := w.startImporter()
	ctr("import", "--all-platforms", "--snapshotter", "native", "first.tar")
	ctr("export", "--platform", "linux/amd64", "ctr.tar", "quay.io/acme/app:v1")

	site := w.startRegistry(registryOptions{})
	w.bundleFrom(site.host, "docker.tar.gz", "oci.tar", "layout", "crane.tar", "ctr.tar", "-o", "site.tar")
	w.run("airgap", "load", "site.tar", "--registry", site.host)
	wantContains(t, w.run("crane", "digest", site.host+"/quay.io/acme/whole:1"), indexDigest)
	wantLayers := w.layersOf("docker://" + app)
	for _, name := range []string{"localhost/built:1", "quay.io/acme/packed:1", "quay.io/acme/app:v1"} {
		wantContains(t, w.layersOf("docker://"+site.host+"/"+name), wantLayers)
		// containerd checks each layer against the config as it unpacks it.
		ctr("pull", "--plain-http", "--platform", "linux/amd64", "--snapshotter", "native", site.host+"/"+name)
	}
}

// TestDockerArchive gives what extract writes to containerd, and to the readers of Podman and RKE2.
func TestDockerArchive(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	w.seed(upstream, "quay.io/acme/app:v1", twoPlatforms)
	pinned := "quay.io/acme/job@" + w.seed(upstream, "quay.io/acme/job:v2", twoPlatforms)
	w.bundleFrom(upstream.Host, "--image", "quay.io/acme/app:v1", "--image", pinned, "-o", "site.tar")
	extract := []string{"extract", "site.tar", "--platform", "linux/amd64", "--docker-archive"}
	w.run("airgap", followedBy(extract, "all.tar", "--registry", "reg.site")...)
	w.run("airgap", followedBy(extract, "app.tar", "--only", "*/app")...)

	wantContains(t, w.importWithCtr("all.tar"), "quay.io/acme/app:v1", "reg.site/quay.io/acme/app:v1", pinned)
	w.run("skopeo", "copy", "--insecure-policy", "docker-archive:all.tar:quay.io/acme/app:v1", "dir:copied")
	wantContains(t, w.layersOf("dir:copied"), w.layersOf("docker://"+upstream.Host+"/quay.io/acme/app:v1"))
	w.run("crane", "validate", "--tarball", "app.tar")
}

// layersOf returns the digests of the uncompressed layers of an image for amd64.
func (w *workspace) layersOf(image string) string {
	w.t.Helper()
	return w.run("skopeo", "inspect", "--tls-verify=false", "--override-arch=amd64", "--config",
		"--format", "{{.RootFS.DiffIDs}}", image)
}
