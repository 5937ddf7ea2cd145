package argocd

// This file fills in an ApplicationSet's template, in either of its syntaxes.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (s *applicationSet) usesGo() bool { return source.IsTrue(s.spec.Text("goTemplate")) }

// filler returns what fills in one string. It gives install.Unknown for what an unknown generator may decide.
func (s *applicationSet) filler(ctx context.Context, p parameters) func(string) (any, error) {
	if !s.usesGo() {
		return func(text string) (any, error) { return p.replaceNames(text), nil }
	}
	evaluator := helm.Evaluator{
		Funcs:  template.FuncMap{"normalize": normalize, "slugify": slugify},
		Strict: p.unknown != "" || slices.Contains(s.spec.Get("goTemplateOptions").Texts(), "missingkey=error"),
	}
	return func(text string) (any, error) {
		filled, err := evaluator.Evaluate(ctx, text, p.values)
		if err == nil || p.unknown == "" {
			return filled, err
		}
		if _, isPlain := install.WithUnknowns(text, install.Action); !isPlain {
			return install.Unknown, nil
		}
		return install.Action.ReplaceAllStringFunc(text, func(action string) string {
			if filled, err := evaluator.Evaluate(ctx, action, p.values); err == nil {
				return filled
			}
			return install.Unknown
		}), nil
	}
}

// replaceNames is the older syntax, which has only {{NAME}} and leaves a name that it does not know.
func (p parameters) replaceNames(text string) string {
	flat := flatten(p.values)
	return install.Action.ReplaceAllStringFunc(text, func(action string) string {
		value, isKnown := flat[strings.Trim(action, "{} ")]
		switch {
		case isKnown:
			return value
		case p.unknown != "":
			return install.Unknown
		default:
			return action
		}
	})
}

// flatten returns each scalar under its path, with dots between the steps.
func flatten(values map[string]any) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, item := range value {
				add(name+"."+key, item)
			}
		case []any:
			for i, item := range value {
				add(fmt.Sprint(name, ".", i), item)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range values {
		add(name, value)
	}
	return flat
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize makes a name fit for a Kubernetes object.
func normalize(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-.")
}

// slugify takes options before the name. They limit its length, which decides no image.
func slugify(arguments ...any) string {
	if len(arguments) == 0 {
		return ""
	}
	return strings.ReplaceAll(normalize(fmt.Sprint(arguments[len(arguments)-1])), ".", "-")
}
