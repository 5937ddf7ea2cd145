package helm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

var optional = manifests.Options{Optional: true}

// chartWith returns a chart whose pod has the container "app", and then some lines of a template.
func chartWith(values, containers string) string {
	return `
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- shop/values.yaml --
app: quay.io/acme/app:1
` + values + `
-- shop/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
  - {name: app, image: "{{ .Values.app }}"}
` + containers + "\n"
}

// optionalOrigins returns "IMAGE with SWITCHES" for each finding that has some, sorted.
func optionalOrigins(result scantest.Result) []string {
	var origins []string
	for _, finding := range result.Findings {
		if _, switches, isOptional := strings.Cut(finding.Origin.Detail, "with "); isOptional {
			origins = append(origins, strings.TrimPrefix(finding.Ref.String(), "quay.io/acme/")+" with "+switches)
		}
	}
	slices.Sort(origins)
	return origins
}

var featureTests = []struct {
	name, values, containers string
	want                     []string
}{
	{"a switch, and not its neighbour", "metrics: {enabled: false}\ndebug: false", `
  {{- if .Values.metrics.enabled }}
  - {name: metrics, image: "quay.io/acme/exporter:1"}
  {{- end }}
  {{- if .Values.debug }}
  - {name: debug, image: "quay.io/acme/shell:1"}
  {{- end }}`,
		[]string{"exporter:1 with metrics.enabled=true", "shell:1 with debug=true"}},
	{"features that exclude each other", "a: false\nb: false", `
  {{- if and .Values.a (not .Values.b) }}
  - {name: a, image: "quay.io/acme/a:1"}
  {{- else if .Values.b }}
  - {name: b, image: "quay.io/acme/b:1"}
  {{- end }}`,
		[]string{"a:1 with a=true", "b:1 with b=true"}},
	{"a switch that is on", "external: true", `
  {{- if not .Values.external }}
  - {name: db, image: "quay.io/acme/db:1"}
  {{- end }}`,
		[]string{"db:1 with external=false"}},
	{"a word and a number", "mode: single\nreplicas: 1", `
  {{- if and (eq .Values.mode "cluster") (gt (int .Values.replicas) 2) }}
  - {name: arbiter, image: "quay.io/acme/arbiter:1"}
  {{- end }}`,
		[]string{"arbiter:1 with mode=cluster, replicas=3"}},
	{"required and fail", "backup: {enabled: false, bucket: ''}", `
  {{- if .Values.backup.enabled }}{{ if not .Values.backup.key }}{{ fail "no key" }}{{ end }}
  - {name: backup, image: "quay.io/acme/backup:1", args: [{{ required "no bucket" .Values.backup.bucket }}]}
  {{- end }}`,
		[]string{"backup:1 with backup.enabled=true"}},
	{"values that only have to be set", "plugins: []\nurl: ''", `
  {{- range .Values.plugins }}
  - {name: plugin, image: "quay.io/acme/installer:1", args: ["{{ .name }}"]}
  {{- end }}
  {{- with .Values.url }}
  - {name: clone, image: "quay.io/acme/git:1", args: [{{ . }}]}
  {{- end }}`,
		[]string{"git:1 with url set", "installer:1 with plugins set"}},
	{"a list of texts", "hosts: []", `
  {{- range .Values.hosts }}
  - {name: wait, image: "quay.io/acme/wait:1", args: [{{ tpl . $ }}]}
  {{- end }}`,
		[]string{"wait:1 with hosts set"}},
	{"each form of a name", "fips: false\nproxy: false", `
  {{- if .Values.proxy }}
  - name: proxy
    image: quay.io/acme/proxy:1{{ if .Values.fips }}-fips{{ end }}
  {{- end }}`,
		[]string{"proxy:1 with proxy=true", "proxy:1-fips with proxy=true, fips=true"}},
	{"a key that chooses", "flavor: slim\nimages: {slim: 'quay.io/acme/slim:1', full: 'quay.io/acme/full:1'}", `
  - name: tool
    image: {{ index .Values.images .Values.flavor }}`,
		[]string{"full:1 with flavor=full"}},
	{"the choices of the schema", "engine: lua", `
  - name: engine
    image: quay.io/acme/{{ .Values.engine }}:1
-- shop/values.schema.json --
{"properties": {"engine": {"enum": ["lua", "wasm"]}}}`,
		[]string{"wasm:1 with engine=wasm"}},
	{"helpers, variables and set", "ha: {enabled: false}\nagent: {enabled: false, image: 'quay.io/acme/agent:1'}", `
  {{- template "mode" . }}
  {{- if eq .mode "ha" }}
  - {name: raft, image: "quay.io/acme/raft:1"}
  {{- end }}
  {{- include "sidecar" (dict "part" .Values.agent) }}
-- shop/templates/_helpers.tpl --
{{ define "mode" }}{{ $mode := "single" }}{{ if .Values.ha.enabled }}{{ $mode = "ha" }}{{ end }}
{{- $_ := set . "mode" $mode }}{{ end }}
{{ define "isOn" }}{{ if .enabled }}true{{ end }}{{ end }}
{{ define "sidecar" }}{{ if include "isOn" .part }}
  - {name: agent, image: "{{ .part.image }}"}
{{- end }}{{ end }}`,
		[]string{"agent:1 with agent.enabled=true", "raft:1 with ha.enabled=true"}},
	{"an item of a list", "jobs: [{active: false, image: 'quay.io/acme/job:1'}]", `
  {{- range .Values.jobs }}{{ if .active }}
  - {name: job, image: "{{ .image }}"}
  {{- end }}{{ end }}`,
		[]string{"job:1 with jobs[0].active=true"}},
	{"a template among the values", `sync: false
extra: '{{ if .Values.sync }}- {name: sync, image: "quay.io/acme/sync:1"}{{ end }}'`, `
  {{ tpl .Values.extra . }}`,
		[]string{"sync:1 with sync=true"}},
	{"what only an upgrade runs", "migrate: false", `
  {{- if and .Release.IsUpgrade .Values.migrate }}
  - {name: migrate, image: "quay.io/acme/migrate:1"}
  {{- end }}`,
		[]string{"migrate:1 with an upgrade, migrate=true"}},
	{"a helper that the reading does not see included", "windows: false", `
  {{- include (b64dec "QWdlbnQ=") . }}
-- shop/templates/_helpers.tpl --
{{ define "Agent" }}{{ if .Values.windows }}
  - {name: agent, image: "quay.io/acme/agent:1"}
{{- end }}{{ end }}`,
		[]string{"agent:1 with windows=true"}},
	{"arguments in a list", "tool: false", `
  {{- include "pick" (append (list .Values.tool) "quay.io/acme/tool:1") }}
-- shop/templates/_helpers.tpl --
{{ define "pick" }}{{ if first . }}
  - {name: tool, image: "{{ index . 1 }}"}
{{- end }}{{ end }}`,
		[]string{"tool:1 with tool=true"}},
	{"values that the reading loses", "parts: {cache: {enabled: false, image: 'quay.io/acme/cache:1'}}", `
  {{- range keys .Values.parts }}{{ with get $.Values.parts . }}
  {{- if .enabled }}
  - {name: cache, image: "{{ .image }}"}
  {{- end }}{{ end }}{{ end }}`,
		[]string{"cache:1 with parts.cache.enabled=true"}},

	{"no other tag, registry or digest", "tool: {registry: '', tag: '2', digest: ''}", `
  - name: tool
    image: {{ .Values.tool.registry | default "quay.io" }}/acme/tool
    {{- if .Values.tool.digest }}@{{ .Values.tool.digest }}
    {{- else }}:{{ .Values.tool.tag | default "1" }}{{ end }}`, nil},
	{"no image that only the user can name", "sidecar: {enabled: false, image: ''}\nextra: []", `
  {{- if .Values.sidecar.enabled }}
  - {name: sidecar, image: "{{ required "say which" .Values.sidecar.image }}"}
  {{- end }}
  {{- range .Values.extra }}
  - {name: extra, image: "{{ .repository }}:{{ .tag }}"}
  {{- end }}`, nil},
	{"no value that no template uses", "old: {enabled: false, image: 'quay.io/acme/old:1'}", "", nil},
	{"nothing for another cluster", "login: false", `
  {{- if and .Values.login (.Capabilities.APIVersions.Has "route.openshift.io/v1") }}
  - {name: oauth, image: "quay.io/acme/oauth:1"}
  {{- end }}
  {{- if semverCompare "<1.16-0" .Capabilities.KubeVersion.Version }}
  - {name: old, image: "quay.io/acme/old:1"}
  {{- end }}`, nil},
}

func TestOptionalFeatures(t *testing.T) {
	for _, test := range featureTests {
		t.Run(test.name, func(t *testing.T) {
			scantest.Files(t, chartWith(test.values, test.containers))
			result := scantest.Scan(t, optional)
			result.WantNoGap()
			if got := optionalOrigins(result); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestFeatureThatDoesNotRenderIsAGapAndHidesNoOther(t *testing.T) {
	scantest.Files(t, chartWith("sso: false\ncache: false\npaid: {enabled: false, repository: quay.io/acme/paid}", `
  {{- if .Values.sso }}
  - {name: sso, image: "sso:1", args: [{{ .Values.issuer.url }}]}
  {{- end }}
  {{- if .Values.cache }}
  - {name: cache, image: "quay.io/acme/cache:1"}
  {{- end }}
  {{- if .Values.paid.enabled }}
  - {name: paid, image: "{{ .Values.paid.repository }}:{{ .Values.paid.tag }}"}
  {{- end }}`))
	result := scantest.Scan(t, optional)
	result.WantImages("quay.io/acme/app:1", "quay.io/acme/cache:1")
	result.WantGap(record.GapChartValues, "may name sso:1 with sso=true")
	result.WantGap(record.GapChartValues, "may name quay.io/acme/paid with paid.enabled=true")
}

func TestFeatureThatNeverEndsIsAGap(t *testing.T) {
	scantest.Files(t, chartWith("loop: false", `
  {{- if .Values.loop }}{{ range until 100000000 }}{{ end }}
  - {name: loop, image: "quay.io/acme/loop:1"}
  {{- end }}`))
	scantest.Scan(t, optional).WantGap(record.GapChartValues, "not all the features of the chart shop were tried")
}

func TestDeclaredImages(t *testing.T) {
	scantest.Files(t, strings.Replace(chartWith("", ""), "{apiVersion: v2, name: shop, version: 1.0.0}", `
apiVersion: v2
name: shop
version: 1.0.0
annotations:
  artifacthub.io/images: |
    - {name: app, image: "quay.io/acme/app:0.9"}
    - {name: worker, image: "quay.io/acme/worker:1"}`, 1))
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/app:1")

	result := scantest.Scan(t, optional)
	result.WantImages("quay.io/acme/app:1", "quay.io/acme/worker:1")
	result.WantNoGap()
	result.Rewrite().WantGap(record.GapNotRepointed, "no template names quay.io/acme/worker:1")
}
