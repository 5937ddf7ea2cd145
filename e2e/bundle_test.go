//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestOtherToolsReadTheTar gives skopeo, crane and containerd a bundle that also holds things other than images:
// an attachment, a file and a signature.
func TestOtherToolsReadTheTar(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	appDigest := w.seed(upstream, "quay.io/acme/app:v1", twoPlatforms)
	nginxDigest := w.seed(upstream, "nginx", registrytest.Image{})
	_, err := upstream.Attach("quay.io/acme/app", appDigest, "application/spdx+json", "{}")
	w.check(err)
	w.write("notes.txt", "carried")
	w.run("openssl", "genpkey", "-algorithm", "ed25519", "-out", "key.pem")
	w.bundleFrom(upstream.Host, "--image", "quay.io/acme/app:v1", "--image", "nginx@"+nginxDigest,
		"--file", "notes.txt", "--sign-key", "key.pem", "-o", "site.tar")
	site := w.startRegistry(registryOptions{})

	// skopeo reads the tar as it is.
	w.run("skopeo", "copy", "--insecure-policy", "--all", "--preserve-digests", "--dest-tls-verify=false",
		"oci-archive:site.tar:quay.io/acme/app:v1", "docker://"+site.host+"/skopeo:v1")
	wantContains(t, w.run("crane", "digest", site.host+"/skopeo:v1"), appDigest)

	// crane reads it unpacked.
	w.run("mkdir", "layout")
	w.run("tar", "-xf", "site.tar", "-C", "layout")
	w.run("crane", "push", "--index", "layout", site.host+"/crane:all")
	w.run("crane", "validate", "--remote", site.host+"/crane@"+nginxDigest)
	wantContains(t, w.run("crane", "manifest", site.host+"/crane:all"), appDigest)

	// containerd imports it under the upstream names.
	imported := w.importWithCtr("site.tar")
	wantContains(t, imported, "quay.io/acme/app:v1", appDigest, "docker.io/library/nginx@"+nginxDigest)
}

// importOnlyConfig is for a containerd that runs nothing. It takes two folders and a socket.
const importOnlyConfig = `version = 2
root = %q
state = %q
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
grpc.address = %q
`

// importWithCtr gives a bundle to a containerd of its own, and returns that one's list of images.
func (w *workspace) importWithCtr(bundle string) string {
	w.t.Helper()
	ctr := w.startImporter()
	ctr("import", "--all-platforms", "--snapshotter", "native", bundle)
	return ctr("list")
}

// startImporter starts a containerd, and returns a function that runs "ctr images" on it.
func (w *workspace) startImporter() func(args ...string) string {
	w.t.Helper()
	needRoot(w.t)
	// A socket's path has at most 107 bytes, which a test's own temporary folder may pass.
	dir, err := os.MkdirTemp("", "ctr")
	w.check(err)
	w.t.Cleanup(func() { _ = os.RemoveAll(dir) })

	socket := dir + "/containerd.sock"
	w.write("containerd.toml", fmt.Sprintf(importOnlyConfig, dir+"/root", dir+"/state", socket))
	w.start("containerd", "--config", w.path("containerd.toml"))
	waitFor(w.t, commandTimeout, "containerd", func() bool {
		return w.try("ctr", "-a", socket, "version").code == 0
	})

	return func(args ...string) string {
		w.t.Helper()
		return w.run("ctr", followedBy([]string{"-a", socket, "images"}, args...)...)
	}
}
