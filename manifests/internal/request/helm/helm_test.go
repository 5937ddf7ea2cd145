package helm_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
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
	scantest.Scan(t, manifests.Options{}).Rewrite().WantNote("no value of the chart moves quay.io/acme/fixed:v1")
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
	scantest.WantError(t, manifests.Options{}, "not in its charts folder: redis")
}
