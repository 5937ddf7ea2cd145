package documents_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestFilesAreRecognisedByContent(t *testing.T) {
	scantest.Files(t, `
-- manifest --
kind: Pod
spec: {containers: [{name: a, image: "quay.io/acme/unnamed:v1"}]}
-- agent.env --
AGENT_IMAGE=quay.io/acme/setting:v1
-- tsconfig.json --
{
  // not JSON, and not an input
}
-- README.md --
kind: Pod
spec: {containers: [{name: a, image: "quay.io/acme/quoted:v1"}]}
`)
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/setting:v1", "quay.io/acme/unnamed:v1")
}

func TestFixFitsTheFault(t *testing.T) {
	for content, fix := range map[string]string{
		"```yaml\nkind: Pod\n```": "remove the Markdown fence",
		"spec:\n\timage: a":       "indent with spaces",
		"kind: [":                 "correct the file, or leave it out with --skip 'pod.yaml'",
	} {
		scantest.Files(t, "-- pod.yaml --\n"+content)
		scantest.WantError(t, manifests.Options{}, fix)
	}
}

func TestTemplateIsAGapIfItMayCallForAnImage(t *testing.T) {
	scantest.Files(t, `
-- service.yaml.j2 --
{% if web %}
kind: Service
{% endif %}
-- deployment.yaml --
kind: Deployment
{{- with .Values.spec }}
spec: {{ toYaml . }}
{{- end }}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapUnreadFile, "deployment.yaml:2: this is a template")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
	scantest.WantError(t, manifests.Options{Paths: []string{"deployment.yaml"}}, "this looks like a template")
}

func TestTemplateOfTerraformIsAGap(t *testing.T) {
	scantest.Files(t, `
-- node.yaml.tftpl --
kubelet:
  image: ghcr.io/acme/kubelet:${version}
  ${indent(2, settings)}
labels: {}
`)
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, "node.yaml.tftpl:3: this is a template")
}
