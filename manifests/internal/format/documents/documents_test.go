package documents_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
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
		"```yaml\nkind: Pod\n```":          "remove the Markdown fence",
		"spec:\n\timage: a":                "indent with spaces",
		"{{- if .Values.on }}\nkind: Pod:": "this looks like a template",
		"kind: [":                          "correct the file, or leave it out with --skip 'pod.yaml'",
	} {
		scantest.Files(t, "-- pod.yaml --\n"+content)
		scantest.WantError(t, manifests.Options{}, fix)
	}
}
