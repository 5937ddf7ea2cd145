package helm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/manifests"
)

// BenchmarkOptional scans the chart in $AIRGAP_BENCH_CHART, or by default a made-up one, with and without its
// features. It reports how many plain scans the former costs.
func BenchmarkOptional(b *testing.B) {
	folder := os.Getenv("AIRGAP_BENCH_CHART")
	if folder == "" {
		folder = writeLargeChart(b)
	}
	var plain, optional time.Duration
	var images, optionalImages int
	for b.Loop() {
		images = timeScan(b, manifests.Options{Paths: []string{folder}}, &plain)
		optionalImages = timeScan(b, manifests.Options{Paths: []string{folder}, Optional: true}, &optional)
	}
	b.ReportMetric(float64(plain.Milliseconds())/float64(b.N), "plain-ms")
	b.ReportMetric(float64(optional)/float64(plain), "x-plain")
	b.ReportMetric(float64(images), "plain-images")
	b.ReportMetric(float64(optionalImages), "images")
}

// timeScan adds the time of a scan to a total, and returns the number of images.
func timeScan(b *testing.B, o manifests.Options, total *time.Duration) int {
	start := time.Now()
	result, err := manifests.Scan(b.Context(), o)
	*total += time.Since(start)
	if err != nil {
		b.Fatal(err)
	}
	return len(result.Needs())
}

// The made-up chart is a little larger than Bitnami's thanos, which has 117 templates in 450 kB, and 220 switches in
// 270 kB of values. One component is on.
const (
	components       = 15
	objectsInEach    = 8
	switchesInEach   = 14
	commentsOnEach   = 18
	repeatsOfOptions = 2
)

const largeHelpers = `
{{- define "labels" -}}
app.kubernetes.io/name: {{ .Chart.Name | trunc 63 | trimSuffix "-" }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}
{{- define "image" -}}
{{ .global.imageRegistry | default .image.registry }}/{{ .image.repository }}
{{- if .image.digest }}@{{ .image.digest }}{{ else }}:{{ .image.tag }}{{ end }}
{{- end -}}
{{- define "render" -}}
{{- $text := toYaml .value }}{{ if contains "{{" $text }}{{ tpl $text .context }}{{ else }}{{ $text }}{{ end }}
{{- end -}}
`

const componentValues = `PART:
  enabled: %t
  mode: single
  bucket: ""
  image: {registry: quay.io, repository: acme/PART, tag: "1", digest: ""}
  metrics: {enabled: false, image: {registry: quay.io, repository: acme/PART-exporter, tag: "1"}}
  arbiter: {image: {registry: quay.io, repository: acme/PART-arbiter, tag: "1"}}
  backup: {image: {registry: quay.io, repository: acme/PART-backup, tag: "1"}}
`

const objectStart = `{{- if .Values.PART.enabled }}
apiVersion: v1
kind: %s
metadata:
  name: PART-%d
  labels: {{- include "labels" . | nindent 4 }}
spec:
`

const containers = `  containers:
  - name: main
    image: {{ include "image" (dict "image" .Values.PART.image "global" .Values.global) }}
  {{- if and .Values.PART.metrics.enabled (ne .Values.PART.mode "cluster") }}
  - name: metrics
    image: {{ include "image" (dict "image" .Values.PART.metrics.image "global" .Values.global) }}
  {{- else if eq .Values.PART.mode "cluster" }}
  - name: arbiter
    image: {{ include "image" (dict "image" .Values.PART.arbiter.image "global" .Values.global) }}
  {{- end }}
  {{- if .Values.PART.bucket }}
  - name: backup
    image: {{ include "image" (dict "image" .Values.PART.backup.image "global" .Values.global) }}
  {{- end }}
`

const option = `  {{- if .Values.PART.option%[1]d.enabled }}
  option%[1]d-%[2]d: {{- include "render" (dict "value" .Values.PART.option%[1]d "context" $) | nindent 4 }}
  {{- end }}
`

func writeLargeChart(b *testing.B) string {
	files := map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: large, version: 1.0.0}",
		"values.yaml":            "global: {imageRegistry: ''}\n",
		"templates/_helpers.tpl": largeHelpers,
	}
	for i := range components {
		part := fmt.Sprintf("component%d", i)
		files["values.yaml"] += strings.ReplaceAll(valuesOfComponent(i == 0), "PART", part)
		for object := range objectsInEach {
			name := fmt.Sprintf("templates/%s/%d.yaml", part, object)
			files[name] = strings.ReplaceAll(templateOfObject(object), "PART", part)
		}
	}
	folder := b.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	return folder
}

func valuesOfComponent(isOn bool) string {
	const comment = "  ## What this option is for, and where to read more of it, at some length.\n"
	var values strings.Builder
	fmt.Fprintf(&values, componentValues, isOn)
	for i := range switchesInEach {
		values.WriteString(strings.Repeat(comment, commentsOnEach))
		fmt.Fprintf(&values, "  option%d: {enabled: %t, limits: {cpu: 1, memory: 1Gi}, labels: {}}\n", i, i%2 == 0)
	}
	return values.String()
}

// templateOfObject makes a component's first object a pod.
func templateOfObject(index int) string {
	var template strings.Builder
	if index == 0 {
		fmt.Fprintf(&template, objectStart+containers, "Pod", index)
	} else {
		fmt.Fprintf(&template, objectStart, "Service", index)
	}
	for i := range switchesInEach * repeatsOfOptions {
		fmt.Fprintf(&template, option, i%switchesInEach, i)
	}
	return template.String() + "{{- end }}\n"
}
