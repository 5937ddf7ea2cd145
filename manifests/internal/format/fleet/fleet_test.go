package fleet_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const bundle = `
-- web/fleet.yaml --
helm:
  repo: $CHARTS
  chart: web
  version: 1.0.0
  values:
    image: {tag: 1.1.0}
    host: web.${ .ClusterName }
  valuesFiles: [site.yaml]
targetCustomizations:
  - name: edge
    helm: {version: 2.0.0, values: {metrics: {enabled: true}}}
-- web/site.yaml --
image: {tag: ""}
`

func TestEachCustomizationIsOneMoreInstall(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan(bundle).Cross(scantest.Web, "ghcr.io/acme/web:2.0.0", scantest.Metrics)
	rewritten.WantText("web/fleet.yaml", "repo: oci://"+p.Parent+"/web\n  chart: \"\"\n")
}

func TestOptionsBesideAChart(t *testing.T) {
	scantest.NewPlatform(t).Scan(scantest.WebChart("web", "1.0.0") + `
-- web/fleet.yaml --
helm: {values: {image: {tag: 3.0.0}}}
`).Cross("ghcr.io/acme/web:3.0.0")
}

func TestGitRepoBringsTheBundlesOfAnotherRepository(t *testing.T) {
	p := scantest.NewPlatform(t)
	url, _ := p.Commit("acme/apps.git", strings.ReplaceAll(bundle, "$CHARTS", p.Repository)+`
-- pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "ghcr.io/acme/shop:1.0.0"}]}}
`)
	result := p.Scan(`
-- repo.yaml --
{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, metadata: {name: apps}, spec: {repo: "` + url + `", branch: main}}
`)
	result.WantImages("ghcr.io/acme/shop:1.0.0", scantest.Web, "ghcr.io/acme/web:2.0.0", scantest.Metrics)
	result.WantNoGap()
}

func TestValuesOfTheDownstreamClusterAreAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(`
-- web/fleet.yaml --
helm: {repo: "$CHARTS", chart: web, valuesFrom: [secretKeyRef: {name: web}]}
`).WantGap(record.GapChartValues, "the Secret web is not among the inputs")
}
