package helm_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const shop = `
-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
-- shop/values.yaml --
image: {registry: docker.io, repository: nginx, tag: "1.27"}
metrics: {enabled: false, image: quay.io/acme/exporter:v2}
-- shop/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - {name: web, image: "{{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag }}"}
    {{- if .Values.metrics.enabled }}
    - {name: metrics, image: "{{ .Values.metrics.image }}"}
    {{- end }}
`

const nginx = "docker.io/library/nginx:1.27"

func TestValuesDecideWhatIsListed(t *testing.T) {
	scantest.Files(t, shop+"-- on.yaml --\nmetrics: {enabled: true}\n")
	scantest.Scan(t, manifests.Options{Paths: []string{"shop"}}).WantImages(nginx)
	scantest.Scan(t, manifests.Options{Values: []string{"shop=on.yaml"}}).WantImages(nginx, "quay.io/acme/exporter:v2")

	setWins := manifests.Options{Values: []string{"on.yaml"}, Set: []string{"metrics.enabled=false"}}
	scantest.Scan(t, setWins).WantImages(nginx)
}

func TestValuesForNoChartAreAnError(t *testing.T) {
	scantest.Files(t, shop+"-- on.yaml --\nmetrics: {enabled: true}\n")
	scantest.WantError(t, manifests.Options{Values: []string{"shpo=on.yaml"}}, "is for no chart among the inputs")
}

func TestRewriteRepairsANameThatTheRegistryMakesWrong(t *testing.T) {
	scantest.Files(t, shop)
	rewritten := scantest.Scan(t, manifests.Options{}).Rewrite()
	rewritten.WantText("shop/airgap-values.yaml", "image:\n  registry: reg.site/m/docker.io/library\n")
}

func TestImageThatNoValueReaches(t *testing.T) {
	scantest.Files(t, shop+`-- shop/templates/job.yaml --
kind: Pod
spec: {containers: [{name: once, image: "quay.io/acme/fixed:v1"}]}
`)
	scantest.Scan(t, manifests.Options{}).Rewrite().
		WantGap(record.GapNotRepointed, "no value of the chart moves quay.io/acme/fixed:v1")
}

func TestWhatOnlyAnUpgradeRendersCounts(t *testing.T) {
	scantest.Files(t, shop+`-- shop/templates/migrate.yaml --
{{- if .Release.IsUpgrade }}
kind: Pod
spec: {containers: [{name: migrate, image: "{{ .Values.metrics.image }}"}]}
{{- end }}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages(nginx, "quay.io/acme/exporter:v2")
	result.Rewrite().WantText("shop/airgap-values.yaml", "image: reg.site/m/quay.io/acme/exporter:v2")
}

func TestChartSeesTheKubernetesOfTheInputs(t *testing.T) {
	scantest.Files(t, shop+`-- shop/templates/kubectl.yaml --
kind: Pod
spec: {containers: [{name: kubectl, image: "quay.io/acme/kubectl:{{ .Capabilities.KubeVersion.Version }}"}]}
`)
	o := manifests.Options{Paths: []string{"."}, Kubernetes: []string{"1.30.3"}, Exclude: []string{"registry.k8s.io/*"}}
	scantest.Scan(t, o).WantImages(nginx, "quay.io/acme/kubectl:v1.30.3")
}

func TestMissingSubchart(t *testing.T) {
	scantest.Files(t, `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: redis, version: 1.0.0}]}
`)
	scantest.WantError(t, manifests.Options{}, "needs the subchart redis: it is not in the charts folder")
}

func TestChartInAFolderThatIsNotReadyIsAGap(t *testing.T) {
	scantest.Files(t, `
-- unbuilt/Chart.yaml --
{apiVersion: v2, name: unbuilt, version: 1.0.0, dependencies: [{name: redis, version: 1.0.0}]}
-- needy/Chart.yaml --
{apiVersion: v2, name: needy, version: 1.0.0}
-- needy/templates/pod.yaml --
{{ required "say which" .Values.image }}
-- idle/Chart.yaml --
{apiVersion: v2, name: idle, version: 1.0.0}
-- idle/templates/pod.yaml --
{{- range .Values.images }}
image: {{ . }}
{{- end }}
-- crds/Chart.yaml --
{apiVersion: v2, name: crds, version: 1.0.0}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapSourceMissing, "unbuilt/Chart.yaml: none of the chart's images are listed")
	result.WantGap(record.GapChartValues, "say which")
	result.WantGap(record.GapChartValues, "the chart idle renders no image")
	if len(result.Gaps) != 3 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestManifestsBesideAChartCount(t *testing.T) {
	scantest.Files(t, shop+`-- shop/manifests/db.yaml --
apiVersion: v1
kind: Pod
spec: {containers: [{name: db, image: "quay.io/acme/db:16"}]}
-- shop/images.txt --
quay.io/acme/tools:2
-- shop/ci/test-values.yaml --
image: quay.io/acme/only-in-tests:1
-- shop/files/job.yaml --
apiVersion: v1
image: {{ .Values.never }}
-- shop/templates/_files.tpl --
{{ define "job" }}{{ .Files.Get "files/job.yaml" }}{{ end }}
`)
	result := scantest.Scan(t, manifests.Options{Paths: []string{"shop"}})
	result.WantImages(nginx, "quay.io/acme/db:16", "quay.io/acme/tools:2")
	result.WantNoGap()
}

func TestTemplateOfAReadmeIsNoGap(t *testing.T) {
	scantest.Files(t, shop+`-- shop/README.md.gotmpl --
{{ template "chart.header" . }}
apiVersion: v1
image: {{ .Example }}
`)
	scantest.Scan(t, manifests.Options{}).WantNoGap()
}

func TestNamespace(t *testing.T) {
	scantest.Files(t, chartWith("", `  - {name: own, image: "quay.io/{{ .Release.Namespace }}/own:1"}`))
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/app:1", "quay.io/default/own:1")
	scantest.Scan(t, manifests.Options{Namespace: "sales"}).WantImages("quay.io/acme/app:1", "quay.io/sales/own:1")
	scantest.WantError(t, manifests.Options{Namespace: "Sales"}, `"Sales" is not a namespace`)
}

func TestChartThatMakesCertificates(t *testing.T) {
	scantest.Files(t, shop+`-- shop/templates/secret.yaml --
{{- $ca := genCA "ca" 365 }}{{ $cert := genSignedCert "shop" nil (list "shop") 365 $ca }}
kind: Secret
data: {ca: {{ $ca.Cert | b64enc }}, key: {{ $cert.Key | b64enc }}, login: {{ htpasswd "a" "b" | b64enc }}}
`)
	scantest.Scan(t, manifests.Options{}).WantImages(nginx)
}
