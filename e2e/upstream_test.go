//go:build e2e

package e2e

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

var twoPlatforms = registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64/v8"}}

// startUpstream starts a registry for bundles to be made from. Its images are stand-ins, which cannot run.
func (w *workspace) startUpstream(options registrytest.Options) *registrytest.Registry {
	w.t.Helper()
	upstream, err := registrytest.Start(options)
	w.check(err)
	w.t.Cleanup(upstream.Close)
	return upstream
}

// seed puts an image where --source-mirror '*=UPSTREAM' looks for the name, and returns its digest.
func (w *workspace) seed(upstream *registrytest.Registry, name string, image registrytest.Image) string {
	w.t.Helper()
	digest, err := upstream.Seed(name, image)
	w.check(err)
	return digest
}

// bundleFrom runs 'airgap bundle', which takes every image from the registry at host.
func (w *workspace) bundleFrom(host string, args ...string) {
	w.t.Helper()
	w.run("airgap", followedBy([]string{"bundle", "--source-mirror", "*=" + host}, args...)...)
}

// scan returns the images that 'airgap scan' lists.
func (w *workspace) scan(args ...string) []string {
	w.t.Helper()
	output := w.run("airgap", followedBy([]string{"scan"}, args...)...)
	return strings.Fields(output)
}

const crioConfig = `[crio.image]
pause_image = "registry.k8s.io/pause:3.9"
`

const webPod = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - {name: web, image: "web:1"}
`

// bundleSmallSite writes crio.conf and web.yaml, and bundles them and any further inputs as site.tar.
func (w *workspace) bundleSmallSite(more ...string) {
	w.t.Helper()
	w.bundleSmallSiteWith(nil, more...)
}

// bundleSmallSiteWith also takes flags that only bundle has.
func (w *workspace) bundleSmallSiteWith(flags []string, more ...string) {
	w.t.Helper()
	w.write("crio.conf", crioConfig)
	w.write("web.yaml", webPod)
	inputs := followedBy([]string{"crio.conf", "web.yaml"}, more...)

	internet := w.startRegistry(registryOptions{})
	w.publish(internet, w.scan(inputs...))
	w.bundleFrom(internet.host, slices.Concat(inputs, flags, []string{"-o", "site.tar"})...)
	internet.stop()
}
