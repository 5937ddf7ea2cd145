package helm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// withDatabase has a subchart that is off, under an alias. Like Bitnami's, it refuses another registry.
const withDatabase = `
-- shop/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: postgres, alias: db, version: 3.0.0, condition: db.enabled}]
-- shop/values.yaml --
image: quay.io/acme/app:1
db: {enabled: false, image: {tag: "16"}}
-- shop/templates/pod.yaml --
apiVersion: v1
kind: Pod
spec: {containers: [{name: app, image: "{{ .Values.image }}"}]}
-- shop/charts/postgres/Chart.yaml --
{apiVersion: v2, name: postgres, version: 3.0.0}
-- shop/charts/postgres/values.yaml --
image: {repository: quay.io/acme/db, tag: "17"}
metrics: {enabled: false, image: "quay.io/acme/app:1"}
-- shop/charts/postgres/templates/NOTES.txt --
{{- if not (or (hasPrefix "quay.io" .Values.image.repository) ((.Values.global).security).allowInsecureImages) }}
{{ fail "set global.security.allowInsecureImages" }}
{{- end }}
-- shop/charts/postgres/templates/pod.yaml --
apiVersion: v1
kind: Pod
spec:
  containers:
  - {name: db, image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"}
  {{- if .Values.metrics.enabled }}
  - {name: metrics, image: "{{ .Values.metrics.image }}"}
  {{- end }}
`

func TestRewriteMovesOptionalImagesAndSwitchesNothingOn(t *testing.T) {
	scantest.Files(t, withDatabase)
	result := scantest.Scan(t, optional)
	want := []string{"app:1 with db.enabled=true, db.metrics.enabled=true", "db:16 with db.enabled=true"}
	if got := optionalOrigins(result); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	result.Rewrite().WantText("shop/airgap-values.yaml", `
db:
  image:
    repository: reg.site/m/quay.io/acme/db
  metrics:
    image: reg.site/m/quay.io/acme/app:1
global:
  security:
    allowInsecureImages: true
image: reg.site/m/quay.io/acme/app:1
`)
}

func TestRewriteMovesTheValueThatAFeatureUsesInPlaceOfAnother(t *testing.T) {
	scantest.Files(t, chartWith("ha: false\none: {image: 'quay.io/acme/db:1'}\nmany: {image: 'quay.io/acme/db:1'}", `
  - name: db
    image: {{ ternary .Values.many.image .Values.one.image .Values.ha }}`))
	rewritten := scantest.Scan(t, optional).Rewrite()
	rewritten.WantText("shop/airgap-values.yaml", "many:\n  image: reg.site/m/quay.io/acme/db:1\n")
}

func TestOptionalForAnInstaller(t *testing.T) {
	scantest.Files(t, withDatabase+`-- helmfile.yaml --
releases:
  - name: shop
    chart: ./shop
    values:
      - db: {image: {tag: "15"}}
`)
	result := scantest.Scan(t, optional)
	result.WantImages("quay.io/acme/app:1", "quay.io/acme/db:15")
	rewritten := result.Rewrite()
	rewritten.WantText("helmfile.yaml", "repository: reg.site/m/quay.io/acme/db")
	rewritten.WantText("helmfile.yaml", "allowInsecureImages: true")
	for _, file := range rewritten.Files {
		if file.Path == "helmfile.yaml" && strings.Contains(string(file.New), "enabled") {
			t.Errorf("a feature is switched on:\n%s", file.New)
		}
	}
	if len(rewritten.Gaps) > 0 {
		t.Errorf("got the gaps %q", rewritten.Gaps)
	}
}

func TestRewriteLetsOneRegistryServeForAllOfAPublishers(t *testing.T) {
	scantest.Files(t, chartWith("registry: ''\nsite: us", `
  - name: agent
    image: {{ .Values.registry | default (ternary "eu.gcr.io" "gcr.io" (eq .Values.site "eu")) }}/acme/agent:1`))
	result := scantest.Scan(t, optional)
	result.WantImages("eu.gcr.io/acme/agent:1", "gcr.io/acme/agent:1", "quay.io/acme/app:1")
	rewritten := result.Rewrite()
	rewritten.WantText("shop/airgap-values.yaml", "registry: reg.site/m/gcr.io\n")
	if len(rewritten.Gaps) > 0 {
		t.Errorf("got the gaps %q", rewritten.Gaps)
	}
}

func TestFeatureDoesNotKeepWhatIsInstalledFromMoving(t *testing.T) {
	chart := chartWith("paid: false\nrepository: quay.io/acme/free", `
  - name: edition
    {{- if and .Values.paid (eq .Values.repository "quay.io/acme/free") }}
    image: quay.io/acme/paid:2
    {{- else }}
    image: {{ .Values.repository }}:{{ ternary "2" "1" .Values.paid }}
    {{- end }}`)
	const helmfile = "-- helmfile.yaml --\nreleases:\n- name: shop\n  chart: ./shop\n  values:\n  - a: b\n"
	for file, installer := range map[string]string{
		"shop/airgap-values.yaml": "",
		"helmfile.yaml":           helmfile,
	} {
		t.Run(file, func(t *testing.T) {
			scantest.Files(t, chart+installer)
			rewritten := scantest.Scan(t, optional).Rewrite()
			rewritten.WantText(file, "repository: reg.site/m/quay.io/acme/free")
			rewritten.WantGap(record.GapNotRepointed, "turn quay.io/acme/paid:2 into reg.site/m/quay.io/acme/free:2")
		})
	}
}
