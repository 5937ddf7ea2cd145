//go:build e2e

package e2e

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestLoadIntoDockerRegistry loads one platform of two images, and later the rest, over TLS and with a login.
func TestLoadIntoDockerRegistry(t *testing.T) {
	trip := newLoadTrip(t)
	trip.loadAMD64Alone()
	trip.wantAMD64Alone()
	trip.loadEveryPlatform()
	trip.wantEveryPlatform()
}

// loadTrip carries two names of one image from an upstream registry to a site's.
type loadTrip struct {
	*workspace
	upstream *registrytest.Registry
	site     *registry
	digest   string // of the image's index
	app      string // the name that is carried by digest
}

// taggedImage is the name that a loadTrip carries by tag.
const taggedImage = "quay.io/acme/other:v1"

func newLoadTrip(t *testing.T) *loadTrip {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	// The layer is larger than a part of the bundle, and than a chunk of an upload.
	image := twoPlatforms
	image.Layers = []registrytest.Layer{{Seed: "shared", Size: 3 << 20}}
	digest := w.seed(upstream, "quay.io/acme/app:v1", image)
	w.seed(upstream, taggedImage, image)
	return &loadTrip{
		workspace: w,
		upstream:  upstream,
		site:      w.startRegistry(registryOptions{tls: true, login: true}),
		digest:    digest,
		app:       "quay.io/acme/app@" + digest,
	}
}

func (l *loadTrip) loadAMD64Alone() {
	l.bundle("--platform", "linux/amd64", "--sparse", "--split", "1MB")
	l.run("sha256sum", "--check", "--strict", "site.tar.sha256")
	l.run("sh", "-c", "cat site.tar.0* | tar -tf - index.json")
	wantContains(l.t, l.load(), "loaded 2 images")
	wantContains(l.t, l.load(), "no change")
}

func (l *loadTrip) wantAMD64Alone() {
	amd64 := l.pullApp("amd64")
	arm64 := l.pullApp("arm64")
	if amd64.code != 0 || arm64.code == 0 {
		l.t.Errorf("a sparse index should give amd64 alone:\n%s%s", amd64.stderr, arm64.stderr)
	}

	// This registry answers for the absent child's manifest, which it holds as a plain blob.
	l.wantCheckToExit("linux/amd64", 0)
	l.wantCheckToExit("linux/arm64", 1)
}

func (l *loadTrip) loadEveryPlatform() {
	l.bundle()
	wantContains(l.t, l.load(), "loaded 2 images")
}

func (l *loadTrip) wantEveryPlatform() {
	arm64 := l.pullApp("arm64")
	if arm64.code != 0 {
		l.t.Errorf("the full bundle has not added arm64:\n%s", arm64.stderr)
	}

	details := l.run("skopeo", "inspect", "docker://"+l.site.host+"/k8s/"+taggedImage,
		"--cert-dir", l.trustFolder(l.site), "--authfile", l.site.authFile)
	wantContains(l.t, details, l.digest)
}

func (l *loadTrip) bundle(flags ...string) {
	l.t.Helper()
	l.bundleFrom(l.upstream.Host, followedBy(flags, "--image", l.app, "--image", taggedImage, "-o", "site.tar")...)
}

func (l *loadTrip) load() string {
	l.t.Helper()
	return l.run("airgap", "load", "site.tar", "--chunk-size", "1MiB",
		"--registry", l.site.host+"/k8s", "--ca-file", l.site.caFile, "--authfile", l.site.authFile)
}

// pullApp has skopeo pull from the site, as a node of that architecture would.
func (l *loadTrip) pullApp(architecture string) outcome {
	l.t.Helper()
	return l.try("skopeo", "copy", "--insecure-policy", "--override-arch", architecture,
		"--src-cert-dir", l.trustFolder(l.site), "--authfile", l.site.authFile,
		"docker://"+l.site.host+"/k8s/"+l.app, "dir:"+l.t.TempDir())
}

func (l *loadTrip) wantCheckToExit(platform string, code int) {
	l.t.Helper()
	result := l.try("airgap", "check", "--image", l.app, "--platform", platform,
		"--registry", l.site.host+"/k8s", "--ca-file", l.site.caFile, "--authfile", l.site.authFile)
	if result.code != code {
		l.t.Errorf("check for %s exits %d:\n%s%s", platform, result.code, result.stdout, result.stderr)
	}
}
