package helm_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

const endless = `
-- shop/values.yaml --
self: '{{ tpl .Values.self . }}'
loop: '{{ range 1000000000000 }}{{ end }}'
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- shop/templates/x.yaml --
`

func TestChartThatDoesNotEndIsAnError(t *testing.T) {
	const nesting = "limit of 1000 nested templates"
	for name, c := range map[string]struct{ template, want string }{
		"tpl":             {`{{ . | tpl (print .Values.self) }}`, nesting},
		"include":         {`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, nesting},
		"template":        {`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, nesting},
		"file":            {`{{ include .Template.Name . }}`, nesting},
		"only in upgrade": {`{{ if .Release.IsUpgrade }}{{ tpl .Values.self . }}{{ end }}`, nesting},
		"long list":       {`{{ until 10000000000 }}`, "limit of 10000000 steps"},
		"long text":       {`{{ repeat 10000000000 "x" }}`, "limit of 256 MiB of memory"},
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, endless+c.template)
			scantest.WantError(t, manifests.Options{}, c.want)
		})
	}
}

func TestScanOfALoopEndsWithItsContext(t *testing.T) {
	scantest.Files(t, endless+`{{ tpl .Values.loop . }}`)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := manifests.Scan(ctx, manifests.Options{Paths: []string{"shop"}})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got the error %v", err)
	}
}

func TestRecursionThatEndsRenders(t *testing.T) {
	scantest.Files(t, shop+`-- shop/templates/down.yaml --
{{- define "down" }}{{ if . }}{{ include "down" (sub . 1) }}{{ end }}{{ end }}
{{- range until 3 }}{{ include "down" 900 }}{{ end }}
`)
	scantest.Scan(t, manifests.Options{}).WantImages(nginx)
}

func TestFailureIsInHelmsOwnWords(t *testing.T) {
	scantest.Files(t, endless+`{{ range until 1 }}{{ tpl "{{ .a.b }}" $ }}{{ end }}`)
	scantest.WantError(t, manifests.Options{Paths: []string{"shop"}}, `at <tpl "{{ .a.b }}" $>`)
}
