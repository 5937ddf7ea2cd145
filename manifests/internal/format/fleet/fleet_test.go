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

func TestKustomizationIsBuiltOverTheChart(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan(`
-- web/fleet.yaml --
helm: {repo: "$CHARTS", chart: web, version: 1.0.0, valuesFiles: [site.yaml]}
kustomize: {dir: overlay}
-- web/site.yaml --
metrics: {enabled: true}
-- web/overlay/kustomization.yaml --
images: [{name: ghcr.io/acme/web, newTag: 1.0.1}]
patches:
  - patch: '{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostNetwork: true}}'
`).Cross("ghcr.io/acme/web:1.0.1", scantest.Metrics)
	rewritten.WantText("web/fleet.yaml", "oci://"+p.Parent+"/web")
	rewritten.WantText("web/overlay/kustomization.yaml", "newName: reg.site/m/ghcr.io/acme/web")
}

func TestChartWithOnlyANamespaceGetsItsValuesInTheBundle(t *testing.T) {
	scantest.NewPlatform(t).Scan(scantest.WebChart("web", "1.0.0")+"-- web/fleet.yaml --\ndefaultNamespace: shop\n").
		Cross(scantest.Web).
		WantText("web/fleet.yaml", "repository: reg.site/m/ghcr.io/acme/web")
}

func TestValuesOfAllTargetsDoNotSwitchOffTheImagesOfOne(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(`
-- web/fleet.yaml --
helm: {repo: "$CHARTS", chart: web, version: 1.0.0}
targetCustomizations: [kustomize: {dir: edge}]
-- web/edge/kustomization.yaml --
images: [{name: ghcr.io/acme/web, newTag: 1.0.1}]
`).Rewrite()
	rewritten.WantText("web/edge/kustomization.yaml", "newName: reg.site/m/ghcr.io/acme/web")
	rewritten.WantGap(record.GapNotRepointed, "no value that rewrite can set for the Fleet bundle web moves")
}
