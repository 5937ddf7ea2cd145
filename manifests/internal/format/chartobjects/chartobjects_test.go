package chartobjects_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const helmChart = `
-- web.yaml --
apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: web, namespace: kube-system}
spec:
  repo: $CHARTS
  chart: web
  version: 1.0.0
  set: {metrics.enabled: "true"}
`

const helmChartConfig = `
-- config.yaml --
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata: {name: web, namespace: kube-system}
spec:
  valuesContent: |
    image: {tag: 3.0.0}
    metrics: {enabled: false}
`

func TestHelmChartOfK3s(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan(helmChart+"  jobImage: rancher/klipper-helm:v0.9.8\n"+helmChartConfig).
		Cross("docker.io/rancher/klipper-helm:v0.9.8", "ghcr.io/acme/web:3.0.0", scantest.Metrics)
	rewritten.WantText("web.yaml", "repo: \"\"\n  chart: oci://"+p.Parent+"/web\n  version: 1.0.0\n")
	rewritten.WantText("web.yaml", "plainHTTP: true")
}

func TestJobImageIsAGapUntilAListHasIt(t *testing.T) {
	scantest.NewPlatform(t).Scan(helmChart).WantGap(record.GapOperatorImages, "is installed by a job")
	scantest.NewPlatform(t).Scan(helmChart + "-- k3s-images.txt --\nrancher/klipper-helm:v0.9.8\n").WantNoGap()
}

func TestValuesForAChartThatIsNotAtHandAreAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(helmChartConfig).
		WantGap(record.GapChartValues, "its HelmChart is not among the inputs")
}

const proxy = `
-- addon.yaml --
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata: {name: web}
spec:
  repoURL: $CHARTS
  chartName: web
  valuesTemplate: |
`

func TestHelmChartProxyTakesTheNewestAndKeepsItsTemplate(t *testing.T) {
	p := scantest.NewPlatform(t)
	result := p.Scan(proxy + `    host: "{{ .Cluster.metadata.name }}"`)
	result.WantImages("ghcr.io/acme/web:2.0.0")
	result.WantNoGap()
	rewritten := result.Rewrite()
	rewritten.WantText("addon.yaml", "repoURL: oci://"+p.Parent)
	rewritten.WantText("addon.yaml", "name }}\"\n    image:\n      repository: reg.site/m/ghcr.io/acme/web\n")
}

func TestConditionInAProxysValuesIsAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(proxy+"    {{ if .Cluster.spec.paused }}hook: true{{ end }}\n").
		WantGap(record.GapChartValues, "a template that only the installer can fill in")
}

func TestReleaseOfCrossplane(t *testing.T) {
	scantest.NewPlatform(t).Scan(`
-- web.yaml --
apiVersion: helm.crossplane.io/v1beta1
kind: Release
metadata: {name: web}
spec:
  forProvider:
    chart: {repository: "$CHARTS", name: web, version: 1.0.0}
    valuesFrom: [configMapKeyRef: {name: web, key: values.yaml}]
    set: [{name: image.tag, value: 1.1.0}]
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {values.yaml: "metrics: {enabled: true}"}}
`).Cross("ghcr.io/acme/web:1.1.0", scantest.Metrics)
}
