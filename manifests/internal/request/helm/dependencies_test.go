package helm_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const umbrella = `
-- site/Chart.yaml --
apiVersion: v2
name: site
version: 1.0.0
dependencies:
  - {name: web, repository: "$CHARTS", version: ">=1.0.0"}
`

func TestDependencyIsFetchedAtItsLockedVersion(t *testing.T) {
	p := scantest.NewPlatform(t)
	p.Scan(umbrella).WantImages("ghcr.io/acme/web:2.0.0")
	rewritten := p.Scan(umbrella + `
-- site/Chart.lock --
dependencies:
  - {name: web, repository: "$CHARTS", version: 1.0.0}
digest: stale
`).Cross(scantest.Web)
	rewritten.WantText("site/Chart.yaml", "oci://"+p.Parent)
	rewritten.WantText("site/Chart.lock", "digest: sha256:")
}

func TestDependencyAtAPathStaysInTheRepository(t *testing.T) {
	p := scantest.NewPlatform(t)
	beside := strings.Replace(umbrella, "$CHARTS", "file://../web", 1)
	p.Scan(beside+"-- site/values.yaml --\nweb: {metrics: {enabled: true}}\n"+scantest.WebChart("web", "1.0.0")).
		WantImages(scantest.Web, scantest.Metrics)
	p.Scan(strings.Replace(umbrella, "$CHARTS", "file://../../web", 1)).
		WantGap(record.GapSourceMissing, "leads out of the repository")
}
