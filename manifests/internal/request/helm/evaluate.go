package helm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// Evaluator fills in an installer's own Go templates. They have a chart's functions and limits, so they reach nothing
// of this host.
type Evaluator struct {
	Funcs template.FuncMap // besides Helm's
	// Strict makes a key that the data lack an error.
	Strict bool
	// Helpers are texts that define further templates.
	Helpers []string
}

// errorPlace is the start of an error, which names templates that the user does not have.
var errorPlace = regexp.MustCompile(`(?s)^.*(?:\(installer/templates/text:[\d:]+\): |executing "text" at )`)

// Evaluate returns what a template gives for some data.
func (e Evaluator) Evaluate(ctx context.Context, text string, data any) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	// The data become the dot, in place of a chart's values.
	wrapped := `{{define "text"}}` + text + `{{end}}{{template "text" .Values.data}}`
	c := &chart.Chart{
		Metadata:  &chart.Metadata{Name: "installer"},
		Templates: []*common.File{{Name: "templates/text", Data: []byte(instrument(wrapped))}},
	}
	for i, helper := range e.Helpers {
		name := fmt.Sprintf("templates/_helper%d", i)
		c.Templates = append(c.Templates, &common.File{Name: name, Data: []byte(instrument(helper))})
	}
	input := common.Values{"Values": map[string]any{"data": data}}
	texts, err := renderWithinLimits(ctx, engine.Engine{CustomTemplateFuncs: e.Funcs, Strict: e.Strict}, c, input)
	if err != nil {
		return "", errors.New(errorPlace.ReplaceAllString(withoutSecrets(err).Error(), ""))
	}
	return texts["installer/templates/text"], nil
}
