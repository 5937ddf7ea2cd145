//go:build e2e

package e2e

import (
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// wholeCatalog has channels that the choice below leaves with a hole, with two heads, and without the default.
const wholeCatalog = `
	logging stable 1.0.0
	logging stable 1.1.0 replaces=1.0.0
	logging stable 1.2.0 replaces=1.1.0 range=<1.2.0 uses=Issuer
	storage stable 1.0.0
	storage stable 1.1.0 replaces=1.0.0
	storage stable 1.2.0 replaces=1.0.0
	storage stable 2.0.0 replaces=1.2.0 skips=1.1.0
	certs stable 1.0.0
	certs fast 2.0.0 has=Issuer
	unrelated stable 1.0.0`

const catalogChoice = `apiVersion: mirror.openshift.io/v2alpha1
kind: ImageSetConfiguration
mirror:
  operators:
    - catalog: quay.io/acme/index:1
      packages:
        - {name: logging, bundles: [{name: logging.v1.0.0}, {name: logging.v1.2.0}]}
        - {name: storage, maxVersion: 1.2.0}
`

// TestCatalogAgainstOPM has opm validate and serve the files that another program unpacks from a loaded catalog.
func TestCatalogAgainstOPM(t *testing.T) {
	opm, err := exec.LookPath("opm")
	if err != nil {
		t.Skip("opm is not on PATH; it takes too long to build for scripts/install-tools")
	}
	w := newWorkspace(t)
	internet := w.startInternet()
	site := w.startRegistry(registryOptions{})
	_, err = internet.Seed("quay.io/acme/index:1", registrytest.Catalog(wholeCatalog))
	w.check(err)
	w.write("imageset.yaml", catalogChoice)
	w.run("airgap", "bundle", "imageset.yaml", "--source-mirror", "*="+internet.Host, "-o", "site.tar")
	w.run("airgap", "load", "site.tar", "--registry", site.host)

	w.run("crane", "export", site.host+"/quay.io/acme/index:1", "files.tar")
	files := w.run("tar", "-xvf", "files.tar")
	if strings.Contains(files, "unrelated") || strings.Contains(files, "tmp/cache") {
		t.Errorf("the whole catalog shows through:\n%s", files)
	}
	w.run(opm, "validate", "configs")
	heads := w.run(opm, "alpha", "list", "channels", "configs")
	wantContains(t, heads, "logging.v1.2.0", "storage.v1.2.0", "certs.v2.0.0")

	_, port, _ := net.SplitHostPort(freeAddress(t))
	server := w.start(opm, "serve", "configs", "--port", port, "--pprof-addr=", "--termination-log", "ended")
	serves := func() bool { return strings.Contains(w.read(server.log), "serving registry") }
	waitFor(t, startupLimit, "opm to serve", serves)
}
