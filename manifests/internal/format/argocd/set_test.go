package argocd_test

import (
	"fmt"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// set returns an ApplicationSet with some generators and the source of its template.
func set(usesGo bool, generators, source string) string {
	return fmt.Sprintf(`
-- set.yaml --
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all, namespace: argocd}
spec:
  goTemplate: %t
  generators: %s
  template:
    metadata: {name: app}
    spec:
      project: default
      source: %s
`, usesGo, generators, source)
}

func TestListGeneratorInBothSyntaxes(t *testing.T) {
	const list = `[list: {elements: [{url: "$CHARTS", version: 1.0.0}, {url: "$CHARTS", version: 2.0.0}]}]`
	for usesGo, source := range map[bool]string{
		false: `{repoURL: "{{url}}", chart: web, targetRevision: "{{ version }}"}`,
		true:  `{repoURL: "{{ .url }}", chart: web, targetRevision: "{{ .version | trim }}"}`,
	} {
		p := scantest.NewPlatform(t)
		rewritten := p.Scan(set(usesGo, list, source)).Cross(scantest.Web, "ghcr.io/acme/web:2.0.0")
		rewritten.WantText("set.yaml", `{url: "`+p.Parent+`", version: 2.0.0}`)
		rewritten.WantText("set.yaml", "valuesObject: {image: {repository: reg.site/m/ghcr.io/acme/web}}")
	}
}

func TestTemplateKeepsItsActionsWhereValuesAreAdded(t *testing.T) {
	scantest.NewPlatform(t).Scan(set(false, `[list: {elements: [{tag: 1.1.0}, {tag: 1.2.0}]}]`, `
        repoURL: $CHARTS
        chart: web
        targetRevision: 1.0.0
        helm:
          values: |
            image:
              tag: "{{tag}}"
            host: a
`)).Cross("ghcr.io/acme/web:1.1.0", "ghcr.io/acme/web:1.2.0").
		WantText("set.yaml", "tag: \"{{tag}}\"\n              repository: reg.site/m/ghcr.io/acme/web\n")
}

func TestGitGeneratorOfFolders(t *testing.T) {
	const folders = `[git: {repoURL: "$ORIGIN", directories: [path: "apps/*", {path: apps/old, exclude: true}]}]`
	for usesGo, folder := range map[bool]string{false: "apps/{{path.basename}}", true: "{{ .path.path }}"} {
		rewritten := scantest.NewPlatform(t).Scan(
			set(usesGo, folders, `{repoURL: "$ORIGIN", path: "`+folder+`"}`)+shopBuild+
				scantest.WebChart("apps/web", "1.0.0")+"-- apps/old/.keep --\n",
		).Cross("ghcr.io/acme/shop:1.0.0", scantest.Web)
		rewritten.WantText("apps/web/values.yaml", "repository: reg.site/m/ghcr.io/acme/web")
		rewritten.WantText("apps/shop/kustomization.yaml", "newName: reg.site/m/ghcr.io/acme/shop")
	}
}

func TestGitGeneratorOfFiles(t *testing.T) {
	p := scantest.NewPlatform(t)
	p.Scan(set(true, `[git: {repoURL: "$ORIGIN", files: [path: "sites/**/config.json"]}]`,
		`{repoURL: "{{ .chart.url }}", chart: web, targetRevision: "{{ .chart.version }}"}`)+`
-- sites/eu/north/config.json --
{"chart": {"url": "$CHARTS", "version": "2.0.0"}}
`).Cross("ghcr.io/acme/web:2.0.0").WantText("sites/eu/north/config.json", p.Parent)
}

func TestMatrixAndSelector(t *testing.T) {
	scantest.NewPlatform(t).Scan(set(true, `
    - matrix:
        generators:
          - list: {elements: [{major: "1"}, {major: "2"}]}
          - list: {elements: [{version: "{{ .major }}.0.0"}]}
      selector: {matchLabels: {major: "2"}}
`, `{repoURL: "$CHARTS", chart: web, targetRevision: "{{ .version }}"}`)).WantImages("ghcr.io/acme/web:2.0.0")
}

func TestOtherGeneratorIsAGapWhereItDecidesSomething(t *testing.T) {
	scan := func(version, values string) scantest.Result {
		return scantest.NewPlatform(t).Scan(set(true, "[clusters: {}]",
			`{repoURL: "$CHARTS", chart: web, targetRevision: "`+version+`", helm: {valuesObject: `+values+`}}`))
	}
	scan("1.0.0", `{host: "web.{{ .name }}"}`).Cross(scantest.Web)
	scan("{{ .metadata.labels.version }}", "{}").WantGap(record.GapSourceMissing, "depends on its clusters generator")
	scan("1.0.0", `{metrics: {enabled: "{{ .values.on }}"}}`).WantGap(record.GapChartValues, "metrics.enabled")
	result := scan("1.0.0", `{image: {tag: "{{ .values.tag }}"}}`)
	result.WantImages()
	result.WantGap(record.GapPlaceholder, "a part of the image ghcr.io/acme/web:*")
}

func TestTemplateThatDoesNotEndIsAGap(t *testing.T) {
	scantest.NewPlatform(t).Scan(set(true, "[list: {elements: [{a: b}]}]", `{repoURL: "{{ until 2000000000 }}"}`)).
		WantGap(record.GapSourceMissing, "passes the limit")
}

func TestTemplatePatchThatTheGeneratorSpells(t *testing.T) {
	const list = `[list: {elements: [patch: {spec: {source: {targetRevision: 2.0.0}}}]}]`
	scantest.NewPlatform(t).
		Scan(set(true, list, `{repoURL: "$CHARTS", chart: web, targetRevision: 1.0.0}`) +
			"  templatePatch: '{{ toYaml .patch }}'\n").
		WantImages("ghcr.io/acme/web:2.0.0")
}

func TestValuesOfAnotherGeneratorAreKnown(t *testing.T) {
	const clusters = `[clusters: {values: {url: "$CHARTS", version: 1.0.0}}]`
	for usesGo, source := range map[bool]string{
		false: `{repoURL: "{{values.url}}", chart: web, targetRevision: "{{values.version}}"}`,
		true:  `{repoURL: "{{.values.url}}", chart: web, targetRevision: "{{.values.version}}"}`,
	} {
		p := scantest.NewPlatform(t)
		p.Scan(set(usesGo, clusters, source)).Cross(scantest.Web).WantText("set.yaml", `url: "`+p.Parent+`"`)
	}
}
