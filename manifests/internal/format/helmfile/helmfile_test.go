package helmfile_test

import (
	"os"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const repositories = `
repositories:
  - {name: acme, url: "$CHARTS"}
`

func TestOneChartTwiceWithDifferentValues(t *testing.T) {
	p := scantest.NewPlatform(t)
	rewritten := p.Scan("-- helmfile.yaml --"+repositories+`
templates:
  web: {chart: acme/web, version: 1.0.0, values: [values.yaml]}
releases:
  - name: north
    inherit: [template: web]
    setString: [{name: image.tag, value: "1.10"}]
  - name: south
    inherit: [{template: web, except: [values]}]
    set: [{name: metrics.enabled, value: true}]
  - {name: old, chart: acme/web, installed: false}
-- values.yaml --
image: {repository: ghcr.io/acme/fork, tag: 1.1.0}
`).Cross("ghcr.io/acme/fork:1.10", scantest.Web, scantest.Metrics)
	rewritten.WantText("helmfile.yaml", `url: "`+p.Parent+`"`)
	rewritten.WantText("helmfile.yaml", "oci: true")
	rewritten.WantText("helmfile.yaml", "plainHttp: true")
	rewritten.WantText("values.yaml", "repository: reg.site/m/ghcr.io/acme/fork")
}

func TestFolderOfStatesWithABase(t *testing.T) {
	scantest.NewPlatform(t).Scan("-- repositories.yaml --"+repositories+`
-- helmfile.d/10-web.yaml --
bases: [../repositories.yaml]
releases: [{name: web, chart: acme/web, version: 1.0.0}]
-- helmfile.d/20-own.yaml --
releases: [{name: own, chart: ../charts/web, values: [image: {tag: 3.0.0}]}]
`+scantest.WebChart("charts/web", "2.0.0")).Cross(scantest.Web, "ghcr.io/acme/web:3.0.0")
}

func TestEveryEnvironmentCounts(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(`
-- helmfile.yaml.gotmpl --
environments:
  test: {values: [version: 2.0.0]}
  prod: {values: [prod.yaml]}
---` + repositories + `
releases:
  - {name: web, chart: acme/web, version: {{ .Values.version }}, values: [web.yaml.gotmpl]}
-- prod.yaml --
{version: 1.0.0, metrics: true}
-- web.yaml.gotmpl --
metrics: {enabled: {{ .Values | get "metrics" false }}}
host: {{ .Release.Name }}.{{ requiredEnv "DOMAIN" }}
`)
	result.WantImages(scantest.Web, "ghcr.io/acme/web:2.0.0", scantest.Metrics)
	result.WantNoGap()
	result.Rewrite().WantGap(record.GapNotRepointed, "the chart web is still read from outside")
}

func TestDefaultTemplateThatReadsAFile(t *testing.T) {
	scantest.NewPlatform(t).Scan("-- helmfile.yaml --" + repositories + `
templates:
  all: {chart: acme/web, version: '{{ readFile (printf "%s.txt" .Release.Name) | trim }}'}
defaultInherit: all
releases: [{name: web}]
-- web.txt --
1.0.0
`).Cross(scantest.Web)
}

func TestNothingIsRun(t *testing.T) {
	result := scantest.NewPlatform(t).Scan("-- helmfile.yaml.gotmpl --" + repositories + `
releases:
  - {name: web, chart: acme/web, version: {{ exec "touch" (list "ran") }}}
  - {name: sealed, chart: acme/web, version: 1.0.0, secrets: [secrets.yaml]}
`)
	result.WantGap(record.GapSourceMissing, "no file decides its chart")
	result.WantGap(record.GapChartValues, "airgap does not read its secrets")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the command has run")
	}
}

func TestStateThatIncludesItselfIsAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan("-- helmfile.yaml --\nhelmfiles: [helmfile.yaml]\n").
		WantGap(record.GapUnreadFile, "deeper than the limit")
}

func TestListThatAnAnchorSharesTakesNoValues(t *testing.T) {
	own := strings.ReplaceAll(scantest.WebChart("own", "2.0.0"), "acme/web", "acme/own")
	rewritten := scantest.NewPlatform(t).Scan(own+"-- helmfile.yaml --"+repositories+`
templates:
  all: &all
    values: [host: shop.example]
releases:
  - {<<: *all, name: web, chart: acme/web, version: 1.0.0}
  - {<<: *all, name: own, chart: ./own}
`).Cross("ghcr.io/acme/own:2.0.0", scantest.Web)
	rewritten.WantText("helmfile.yaml", "values: [host: shop.example]\n")
}

func TestLockDecidesTheVersion(t *testing.T) {
	scantest.NewPlatform(t).Scan("-- helmfile.yaml --" + repositories + `
releases: [{name: web, chart: acme/web, version: ">=1"}]
-- helmfile.lock --
dependencies: [{name: web, version: 0.1.0}, {name: web, version: 1.0.0}]
`).Cross(scantest.Web)
}

func TestEnvironmentsOfAnIncludedStateCount(t *testing.T) {
	result := scantest.NewPlatform(t).Scan(`
-- helmfile.yaml --
helmfiles: [web/helmfile.yaml.gotmpl]
-- web/helmfile.yaml.gotmpl --
environments:
  default: {values: [version: 1.0.0]}
  next: {values: [version: 2.0.0]}
---` + repositories + `
releases: [{name: web, chart: acme/web, version: {{ .Values.version }}}]
`)
	result.WantImages(scantest.Web, "ghcr.io/acme/web:2.0.0")
	result.WantNoGap()
}

func TestTemplatesSeeWhatHelmfileShowsThem(t *testing.T) {
	result := scantest.NewPlatform(t).Scan("-- helmfile.yaml --" + repositories + `
environments: {default: {values: [{replicas: 3, build: 20240101}]}}
commonLabels: {team: shop}
releases:
  - {name: web, chart: acme/web, version: 1.0.0, valuesPathPrefix: values/, values: [web.gotmpl]}
  - {name: off, chart: acme/web, conditionTemplate: "{{ eq .Values.replicas 1 }}"}
-- values/_helpers.tpl --
{{ define "tag" }}{{ .Release.ChartVersion }}-{{ .Release.Labels.team }}-{{ sprigGet .Values "build" }}{{ end }}
-- values/web.gotmpl --
image: {tag: {{ include "tag" . }}}
metrics: {enabled: {{ and (gt .Values.replicas 2) (isDir "../values") (has "web.gotmpl" (readDir ".")) }}}
`)
	result.WantImages("ghcr.io/acme/web:1.0.0-shop-20240101", scantest.Metrics)
	result.WantNoGap()
}

func TestBranchOnTheHostIsAGap(t *testing.T) {
	for _, values := range []string{
		`metrics: {enabled: {{ eq (env "STAGE") "prod" }}}`,
		`{{ $small := env "SMALL" }}{{ if not $small }}metrics: {enabled: true}{{ end }}`,
	} {
		scantest.NewPlatform(t).Scan("-- helmfile.yaml --"+repositories+`
releases: [{name: web, chart: acme/web, values: [web.gotmpl]}]
-- web.gotmpl --
`+values).WantGap(record.GapChartValues, "it branches on what a command or the environment gives")
	}
}

func TestWhatIsNotFollowedIsAGap(t *testing.T) {
	result := scantest.NewPlatform(t).Scan("-- helmfile.yaml --" + repositories + `
environments: {prod: {secrets: [prod.enc.yaml]}}
helmDefaults: {postRenderer: ./render}
releases:
  - name: web
    chart: acme/web
    hooks: [{events: [presync], command: kubectl, args: [apply, -f, "https://acme.example/operator.yaml"]}]
`)
	result.WantGap(record.GapChartValues, "the environment prod has encrypted values")
	result.WantGap(record.GapChartValues, "this post-renderer may change the images")
	result.WantGap(record.GapSourceMissing, "this hook installs something from another host")
}

func TestEveryKindOfLineEnding(t *testing.T) {
	for _, ending := range []string{"\r\n", "\r"} {
		state := strings.ReplaceAll(repositories+"releases: [{name: web, chart: acme/web}]\n", "\n", ending)
		scantest.NewPlatform(t).Scan("-- helmfile.yaml --\n" + state).WantImages("ghcr.io/acme/web:2.0.0")
	}
}
