package fields

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
)

const queueRules = `
rules:
  - name: queue
    match: {kind: Queue}
    images:
      - {field: spec.broker, default: quay.io/acme/broker, tag: [spec.sha, spec.release]}
    ignore: [spec.history.*]
  - name: queue-operator
    runs: "*/queue-operator"
    lacks: agent-image
    warn: "{metadata.name} pulls an agent hint: add agent:{tag}"
  - name: image-stream-repository
    match: {kind: Nothing}
`

func TestProductRules(t *testing.T) {
	checkExamples(t, map[string]example{
		"implied": {
			input:   `{kind: Queue, spec: {release: 1.2+a}}`,
			image:   "quay.io/acme/broker:1.2-a",
			certain: true,
		},
		"first tag field": {
			input:   `{kind: Queue, spec: {release: "1.2", sha: "` + exampleDigest + `"}}`,
			image:   "quay.io/acme/broker@" + exampleDigest,
			certain: true,
		},
		"named, and a path ignored": {
			input:   `{kind: Queue, spec: {broker: mine, history: ["quay.io/acme/broker:1.1"]}}`,
			image:   "docker.io/library/mine:latest",
			certain: true,
		},
		"no version": {input: `kind: Queue`, gap: "hint: set spec.release or spec.broker"},
		"stale override": {
			input:   `{kind: Queue, spec: {release: "1.2", broker: "reg.site/quay.io/acme/broker:1.1"}}`,
			image:   "reg.site/quay.io/acme/broker:1.1",
			certain: true,
			gap:     "spec.broker holds the image at another version than 1.2",
		},
		"runs": {
			input:   `{metadata: {name: q}, containers: [{image: "acme/queue-operator:2"}]}`,
			image:   "docker.io/acme/queue-operator:2",
			certain: true,
			gap:     "q pulls an agent\n  hint: add agent:2",
		},
		"lacks": {
			input:   `{metadata: {name: q}, containers: [{image: "acme/queue-operator:2", args: [--agent-image]}]}`,
			image:   "docker.io/acme/queue-operator:2",
			certain: true,
		},
		"a tag that the operator lengthens": {
			input: `{apiVersion: nvidia.com/v1, kind: ClusterPolicy, spec: {
				driver: {repository: nvcr.io/nvidia, image: driver, version: 580.95.05},
				gds: {repository: nvcr.io/nvidia/cloud-native, image: nvidia-fs, version: 2.26.6}}}`,
			gap: "pulls nvcr.io/nvidia/driver:580.95.05-SYSTEM",
		},
		"built-in rule replaced": {input: `{kind: ImageStream, spec: {dockerImageRepository: shop}}`},
	}, queueRules)
}

func TestFaultsInProductRules(t *testing.T) {
	for text, want := range map[string]string{
		`rules: [~]`:                       "rules.yaml: rule 1 has no name\n  hint: docs/",
		`rules: a`:                         "rules.yaml: line 1: expected a list\n",
		`[a]`:                              "rules.yaml: line 1: expected a map\n",
		`rules: [{name: [a]}]`:             "rules.yaml: line 1: expected one value\n",
		`rules: [{name: a, feild: b}]`:     "rules.yaml: line 1: field feild not found\n",
		`rules: [{name: a, images: [{}]}]`: "rule 1 (a) needs either field or repository",

		`rules: [{name: a, images: [{field: "*", default: b}]}]`: "has a default for a path with a *",
	} {
		_, err := New(nil, newFile("rules.yaml", text))
		if got := hint.Text(err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
