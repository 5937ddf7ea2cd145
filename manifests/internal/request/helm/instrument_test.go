package helm

import (
	"context"
	"errors"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

func chartWith(template string) *chart.Chart {
	return &chart.Chart{
		Metadata:  &chart.Metadata{Name: "c"},
		Templates: []*common.File{{Name: "templates/t", Data: []byte(template)}},
	}
}

func TestInstrumentedTemplateRendersTheSame(t *testing.T) {
	for template, want := range map[string]string{
		"a {{- range until 2 -}} \n b {{ end -}} \n c":                    "ab b c",
		"{{ range list }}a{{ else }} b {{ end }}":                         " b ",
		`{{ define "d" -}} x {{- end }}[{{ include "d" . }}]`:             "[x]",
		`{{ block "d" 1 }} {{ if . }}y{{ else if 2 }}{{ end }} {{ end }}`: " y ",
		`{{/* it's {{ end }} */}}{{ "}} {{ range" }}{{ '"' }} {`:          "}} {{ range34 {",
		"{{ `\"}}\n` }}{{-1}}":                                            "\"}}\n-1",
		`{{ tpl (tpl "{{ print \"{{ 1 }}\" }}" $) $ | quote }}`:           `"1"`,
		`{{ $ | tpl (dict "tpl" "{{ 2 }} ").tpl}}`:                        "2 ",
		`{{ seq 3 }} {{ untilStep 0 4 2 }} {{ repeat 2 "ab" }}`:           "1 2 3 [0 2] abab",
	} {
		instrumented := instrumentChart(chartWith(template))
		texts, err := renderWithinLimits(t.Context(), engine.Engine{}, instrumented, common.Values{})
		if got := texts["c/templates/t"]; got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", template, got, err, want)
		}
	}
}

func TestMeterEndsTheGoroutineAtItsLimit(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	m := &meter{ctx: ctx, stop: stop}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for {
			m.step()
		}
	}()
	<-ended
	if err := context.Cause(ctx); !errors.Is(err, errSteps) || m.steps != maxSteps+1 {
		t.Errorf("got %v after %d steps", err, m.steps)
	}
}
