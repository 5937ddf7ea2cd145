package flux_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const repository = `
-- sources.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: acme, namespace: apps}
spec:
  url: $CHARTS # upstream
`

// release returns a HelmRelease whose spec has further lines.
func release(version, spec string) string {
	return `
-- web.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: apps}
spec:
  chart:
    spec: {chart: web, version: "` + version + `", sourceRef: {kind: HelmRepository, name: acme}}
` + spec
}

func TestReleaseCrossesWithItsRangeAndComments(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan(repository + release("1.x", "")).Cross(scantest.Web)
	rewritten.WantText("sources.yaml", "url: oci://"+p.Parent+" # upstream\n  type: oci\n  insecure: true\n")
	rewritten.WantText("web.yaml", `version: "1.x"`)
	rewritten.WantText("web.yaml", "  values:\n    image:\n      repository: reg.site/m/ghcr.io/acme/web\n")
}

func TestValuesCountInFluxsOrder(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(repository+release("1.0.0", `
  valuesFrom:
    - {kind: ConfigMap, name: web}
    - {kind: Secret, name: web, valuesKey: on, targetPath: metrics.enabled}
    - {kind: ConfigMap, name: absent, optional: true}
  values:
    image: {tag: 1.2.0}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: apps}
data:
  values.yaml: |
    image: {repository: ghcr.io/acme/fork, tag: 1.1.0}
---
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: apps}
data: {"on": dHJ1ZQ==}
`)).Cross("ghcr.io/acme/fork:1.2.0", scantest.Metrics)
	rewritten.WantText("web.yaml", "image: {repository: reg.site/m/ghcr.io/acme/fork, tag: 1.1.0}")
}

func TestImageThatNoValueMovesGetsAPostRenderer(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(repository+release("1.0.0", `
  values: {hook: true}
  postRenderers:
    - kustomize:
        images: [{name: ghcr.io/acme/web, newTag: 1.0.1}]
`)).Cross("docker.io/library/busybox:1.36", "ghcr.io/acme/web:1.0.1")
	rewritten.WantText("web.yaml", "images: [{name: ghcr.io/acme/web, newTag: 1.0.1}]")
	rewritten.WantText("web.yaml", "newName: reg.site/m/docker.io/library/busybox")
}

func TestChartInTheCheckoutCountsOnlyWithItsValues(t *testing.T) {
	scantest.NewPlatform(t).Scan(scantest.WebChart("charts/web", "1.0.0")+`
-- web.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart:
    spec:
      chart: ./charts/web
      valuesFiles: [charts/web/values.yaml, charts/web/values-metrics.yaml]
      sourceRef: {kind: GitRepository, name: flux-system}
  values: {image: {tag: 3.0.0}}
`).Cross("ghcr.io/acme/web:3.0.0", scantest.Metrics)
}

func TestWhatNoFileDecidesIsAGap(t *testing.T) {
	const fromSecret = "  valuesFrom: [{kind: Secret, name: web}]\n"
	for name, c := range map[string]struct {
		files string
		code  record.GapCode
		text  string
	}{
		"no source":  {release("1.0.0", ""), record.GapSourceMissing, "the HelmRepository acme is not among"},
		"no version": {repository + release("9.x", ""), record.GapSourceMissing, "9.x"},
		"no Secret":  {repository + release("1.0.0", fromSecret), record.GapChartValues, "the Secret web is not among"},
		"encrypted": {repository + release("1.0.0", fromSecret) + `
-- secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {values.yaml: "ENC[AES256_GCM,data:AA==]"}}
`, record.GapChartValues, "the Secret web is encrypted"},
	} {
		t.Run(name, func(t *testing.T) { scantest.NewPlatform(t).Scan(c.files).WantGap(c.code, c.text) })
	}
}

func TestSourceThatNothingUsesStillPointsOutside(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(`
-- sources.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: spare}
spec: {url: "https://charts.acme.io"}
`)
	result.Rewrite().WantGap(record.GapNotRepointed, "the cluster will still ask https://charts.acme.io")
}

func TestIndexAndChartAreFetchedOnce(t *testing.T) {
	p := scantest.NewPlatform(t)
	second := strings.NewReplacer("web.yaml", "second.yaml", "name: web", "name: second").Replace(release("1.x", ""))
	p.Scan(repository + release("1.0.0", "") + second).WantImages(scantest.Web)
	if got := p.Requests(); !slices.Equal(got, []string{"/charts/index.yaml", "/charts/web-1.0.0.tgz"}) {
		t.Errorf("got the requests %q", got)
	}
}

func TestChartThatIsVerifiedWithNoKeyStillAsksOutside(t *testing.T) {
	verified := strings.Replace(release("1.0.0", ""), "chart: web,", "chart: web, verify: {provider: cosign},", 1)
	scantest.NewPlatform(t).Scan(repository+verified).Rewrite().WantGap(record.GapNotRepointed, "Flux asks Sigstore")
}

func TestWhatTheOperatorWorksOutIsAGap(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(`
-- operator.yaml --
apiVersion: fluxcd.controlplane.io/v1
kind: ResourceSet
metadata: {name: apps}
spec:
  resourcesTemplate: |
    <<- range $app := inputs.apps >>
    kind: HelmRelease
    <<- end >>
---
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux}
spec: {distribution: {artifact: "oci://registry.example/manifests"}}
`)
	result.WantGap(record.GapSourceMissing, "airgap does not fill in its resourcesTemplate")
	result.Rewrite().WantGap(record.GapNotRepointed, "the cluster will still ask oci://registry.example/manifests")
}

func TestVariableThatIsAWholeValueIsAGapIfItMayBeASwitch(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(repository + release("1.0.0", `
  values: {host: "${HOST}", loadBalancerIP: "${ADDRESS}", hook: "${HOOK}"}
`) + kustomization("all.yaml", ".", "  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}\n"))
	result.WantGap(record.GapPlaceholder, "the variable HOOK")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestPlainCopyOfASecretIsNotEdited(t *testing.T) {
	for _, original := range []string{
		`{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {values.yaml: "ENC[AES256_GCM,data:x]"}}`,
		`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: web}}`,
	} {
		rewritten := scantest.NewPlatform(t).Scan(repository + release("1.0.0", `
  valuesFrom: [{kind: Secret, name: web}]
-- copy.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {values.yaml: "image: {repository: ghcr.io/acme/a}"}}
-- original.yaml --
`) + original).Cross("ghcr.io/acme/a:1.0.0")
		rewritten.WantText("web.yaml", "repository: reg.site/m/ghcr.io/acme/a")
		rewritten.WantText("copy.yaml", "{repository: ghcr.io/acme/a}")
	}
}

func TestFileOfValuesWithVariablesIsEditedItself(t *testing.T) {
	scantest.NewPlatform(t).Scan(repository+release("1.0.0", `
  valuesFrom: [{kind: ConfigMap, name: web}]
-- kustomization.yaml --
resources: [sources.yaml, web.yaml, all.yaml]
configMapGenerator: [{name: web, files: [values.yaml], options: {disableNameSuffixHash: true}}]
-- values.yaml --
image:
  repository: ghcr.io/acme/fork
  tag: ${TAG}
`)+kustomization("all.yaml", ".", "  postBuild: {substitute: {TAG: 1.5.0}}\n")).
		Cross("ghcr.io/acme/fork:1.5.0").
		WantText("values.yaml", "repository: reg.site/m/ghcr.io/acme/fork\n  tag: ${TAG}\n")
}

func TestOptionalImagesPassThePostRenderersAndGetOne(t *testing.T) {
	result := scantest.NewPlatform(t).ScanOptional(scantest.WebChart("charts/web", "1.0.0") + `
-- web.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart:
    spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system}}
  postRenderers:
    - kustomize:
        images: [{name: quay.io/acme/exporter, newTag: 1.1.0}]
`)
	rewritten := result.Cross("docker.io/library/busybox:1.36", scantest.Web, "quay.io/acme/exporter:1.1.0")
	rewritten.WantText("web.yaml", "newName: reg.site/m/docker.io/library/busybox")
	rewritten.WantText("web.yaml", "reg.site/m/quay.io/acme/exporter")
}
