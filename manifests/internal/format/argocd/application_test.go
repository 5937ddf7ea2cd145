package argocd_test

import (
	"path"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// application returns an Application whose spec has further lines.
func application(file, spec string) string {
	return `
-- ` + file + ` --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "` + strings.TrimSuffix(path.Base(file), ".yaml") + `", namespace: argocd}
spec:
  project: shop
  destination: {namespace: shop}
` + spec
}

const shop = `
-- apps/shop/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - {name: shop, image: "ghcr.io/acme/shop:1.0.0"}
`

const shopBuild = shop + "-- apps/shop/kustomization.yaml --\nresources: [pod.yaml]\n"

func TestChartCrossesAndItsProjectAllowsTheSite(t *testing.T) {
	p := scantest.NewPlatform(t)
	const source = `  source: {repoURL: "$CHARTS", chart: web, targetRevision: 1.0.0}`
	rewritten := p.Scan(application("web.yaml", source) + application("second.yaml", source) + `
-- project.yaml --
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: shop}, spec: {sourceRepos: ["https://*"]}}
`).Cross(scantest.Web)
	rewritten.WantText("web.yaml", `repoURL: "`+p.Parent+`"`)
	rewritten.WantText("web.yaml", "valuesObject: {image: {repository: reg.site/m/ghcr.io/acme/web}}")
	rewritten.WantText("project.yaml", `sourceRepos: ["https://*", `+p.Parent+"]")
	rewritten.WantText("airgap-repositories.yaml", `insecureOCIForceHttp: "true"`)
}

func TestValuesCountInArgosOrder(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(application("web.yaml", `
  sources:
    - repoURL: $CHARTS
      chart: web
      targetRevision: "1.*"
      helm:
        ignoreMissingValueFiles: true
        valueFiles: [values-metrics.yaml, $values/values/*.yaml, $values/absent.yaml]
        values: |
          image: {tag: 1.2.0} # stays a string
        parameters: [{name: image.tag, value: "1.10", forceString: true}]
    - {repoURL: "$ORIGIN", ref: values}
-- values/web.yaml --
image: {repository: ghcr.io/acme/fork, tag: 1.1.0}
`)).Cross("ghcr.io/acme/fork:1.10", scantest.Metrics)
	rewritten.WantText("values/web.yaml", "repository: reg.site/m/ghcr.io/acme/fork")
	rewritten.WantText("web.yaml", "# stays a string\n          metrics:\n")
}

func TestImageThatNoValueMovesIsAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(application("web.yaml", `
  source: {repoURL: "$CHARTS", chart: web, targetRevision: 1.0.0, helm: {valuesObject: {hook: true}}}
`)).Rewrite().WantGap(record.GapNotRepointed, "moves docker.io/library/busybox:1.36")
}

func TestImageUpdatersFileBeatsTheApplication(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(shopBuild + application("shop.yaml", `
  source: {repoURL: "$ORIGIN", path: apps/shop, kustomize: {images: ["ghcr.io/acme/shop:2.0.0"]}}
-- apps/shop/.argocd-source-shop.yaml --
kustomize:
  images: ["ghcr.io/acme/shop:3.0.0"]
`)).Cross("ghcr.io/acme/shop:3.0.0")
	rewritten.WantText("apps/shop/.argocd-source-shop.yaml", "ghcr.io/acme/shop=reg.site/m/ghcr.io/acme/shop:3.0.0")
}

func TestAppOfAppsInAnotherRepository(t *testing.T) {
	p := scantest.NewPlatform(t)
	url, _ := p.Commit("acme/apps.git", strings.ReplaceAll(shop+application("apps/web.yaml", `
  source: {repoURL: "$CHARTS", chart: web, targetRevision: 1.0.0}
`)+application("apps/skipped.yaml", `
  source: {repoURL: "$CHARTS", chart: web, targetRevision: 2.0.0}
`), "$CHARTS", p.Repository))
	result := p.Scan(application("root.yaml", `
  source: {repoURL: "`+url+`", path: apps, directory: {exclude: "{skip*,none}"}}
`))
	result.WantImages(scantest.Web)
	result.Rewrite().WantGap(record.GapNotRepointed, "the chart web is still read from outside")
}

func TestChartOfApplicationsCountsWithTheRootsValues(t *testing.T) {
	scantest.NewPlatform(t).Scan(application("root.yaml", `
  source: {repoURL: "$ORIGIN", path: apps, helm: {valuesObject: {version: 2.0.0}}}
-- apps/Chart.yaml --
{apiVersion: v2, name: apps, version: 1.0.0}
-- apps/values.yaml --
version: 1.0.0
`) + application("apps/templates/web.yaml", `
  source: {repoURL: "$CHARTS", chart: web, targetRevision: "{{ .Values.version }}"}
`)).WantImages("ghcr.io/acme/web:2.0.0")
}

func TestJsonnetIsEvaluatedWithinItsRepository(t *testing.T) {
	files := application("shop.yaml", `
  source:
    repoURL: $ORIGIN
    path: shop
    directory: {jsonnet: {libs: [lib], tlas: [{name: tag, value: 2.0.0}]}}
-- lib/pod.libsonnet --
function(image) {apiVersion: "v1", kind: "Pod", metadata: {name: "a"}, spec: {containers: [{name: "a", image: image}]}}
-- shop/main.jsonnet --
function(tag) [(import "pod.libsonnet")("ghcr.io/acme/shop:" + tag)]
`)
	result := scantest.NewPlatform(t).Scan(files)
	result.WantImages("ghcr.io/acme/shop:2.0.0")
	result.WantNoGap()
	result.Rewrite().WantGap(record.GapNotRepointed, "comes out of Jsonnet")
	scantest.NewPlatform(t).Scan(strings.Replace(files, `"pod.libsonnet"`, `"../../pod.libsonnet"`, 1)).
		WantGap(record.GapSourceMissing, "leads out of its repository")
}

func TestPluginIsAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(shop+application("shop.yaml", `
  source: {repoURL: "$ORIGIN", path: apps/shop, plugin: {}}
`)).WantGap(record.GapSourceMissing, "a plugin makes its manifests")
}

func TestAddressOfARegistryIsTheChartsWholeOne(t *testing.T) {
	const source = `  source: {repoURL: "oci://ghcr.io/acme/charts/web", chart: web, targetRevision: 1.0.0, path: .}`
	result := scantest.NewPlatform(t).Scan(application("web.yaml", source))
	result.WantGap(record.GapSourceMissing, "ghcr.io/acme/charts/web:1.0.0")
}

func TestChartThatNothingIsSeenToInstallGetsItsOwnValuesEdited(t *testing.T) {
	rewritten := scantest.NewPlatform(t).
		Scan(application("shop.yaml", `  source: {repoURL: "$ORIGIN", path: apps/shop}`)+shop+
			scantest.WebChart("charts/web", "1.0.0")).
		Cross("ghcr.io/acme/shop:1.0.0", scantest.Web)
	rewritten.WantText("charts/web/values.yaml", "repository: reg.site/m/ghcr.io/acme/web")
	for _, file := range rewritten.Files {
		if file.Generated {
			t.Errorf("%s is written, and nothing would use it", file.Path)
		}
	}
}

func TestKustomizationOfAPluginIsStillListed(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(shopBuild + "-- apps/kustomization.yaml --\nresources: [shop.yaml]\n" +
		application("apps/shop.yaml", `  source: {repoURL: "$ORIGIN", path: apps/shop, plugin: {name: with-helm}}`))
	result.WantImages("ghcr.io/acme/shop:1.0.0")
	result.WantGap(record.GapSourceMissing, "a plugin makes its manifests")
}

func TestChartWithNoValuesOfItsOwnGetsSome(t *testing.T) {
	scantest.NewPlatform(t).
		Scan(application("shop.yaml", `  source: {repoURL: "$ORIGIN", path: apps/shop}`)+shop+`
-- charts/all/Chart.yaml --
{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, repository: "$CHARTS"}]}
`).Cross("ghcr.io/acme/shop:1.0.0", scantest.Web).
		WantText("charts/all/values.yaml", "web:\n  image:\n    repository: reg.site/m/ghcr.io/acme/web\n")
}
