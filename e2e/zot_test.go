//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// zotConfig takes a folder, a port, and the list of manifest formats to take besides OCI's.
const zotConfig = `{
  "storage": {"rootDirectory": %q},
  "http": {"address": "127.0.0.1", "port": %q, "compat": [%s]},
  "log": {"level": "error"}
}`

// TestZotAsTheSite makes two trips to a registry that has the referrers API, and prunes the first.
func TestZotAsTheSite(t *testing.T) {
	needSlowTool(t, "zot/zot")
	w := newWorkspace(t)
	w.bundleTwoTrips()
	site := w.startZot("")
	inSite := func(args ...string) string { return w.run("airgap", followedBy(args, "--registry", site)...) }

	inSite("load", "old.tar", "new.tar", "--chunk-size", "256KiB")
	wantContains(t, inSite("load", "old.tar", "new.tar", "--deep"), "no change")
	wantContains(t, inSite("inventory", "-o", "have.json"), "3 repositories")

	inSite("prune", "old.tar", "--keep", "new.tar", "--yes")
	wantContains(t, inSite("prune", "old.tar", "--keep", "new.tar"), "nothing to delete")
	inSite("check", "--bundle", "new.tar", "--deep")
	for _, format := range signatureFormats {
		if result := w.askCosign("verify", format, site+"/quay.io/acme/app:2"); result.code != 0 {
			t.Errorf("%s: %s", format.name, result.stderr)
		}
	}
}

func TestZotTakesDockersManifestsAsTheHintSays(t *testing.T) {
	needSlowTool(t, "zot/zot")
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	w.seed(upstream, "quay.io/acme/app:1", registrytest.Image{Docker: true})
	w.bundleFrom(upstream.Host, "--image", "quay.io/acme/app:1", "-o", "site.tar")

	wantContains(t, w.try("airgap", "load", "site.tar", "--registry", w.startZot("")).stderr, `"compat": ["docker2s2"]`)
	w.run("airgap", "load", "site.tar", "--registry", w.startZot(`"docker2s2"`))
}

func (w *workspace) startZot(compat string) string {
	w.t.Helper()
	host := freeAddress(w.t)
	_, port, _ := net.SplitHostPort(host)
	folder := w.t.TempDir()
	w.start("zot/zot", "serve", w.write(folder+"/zot.json", fmt.Sprintf(zotConfig, folder+"/data", port, compat)))
	waitForPort(w.t, host)
	return host
}
