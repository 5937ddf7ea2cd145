package argocd

import (
	"cmp"
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxApplications is far above what one controller can keep in sync. A matrix multiplies.
const maxApplications = 10_000

// parameters are what a generator gives for one Application.
type parameters struct {
	values map[string]any
	// elements are the maps in the user's files that the values come from.
	elements []options
	// unknown names a generator that adds values which only the cluster knows, if there is one.
	unknown string
}

// generation runs the generators of one ApplicationSet.
type generation struct {
	*applicationSet
	env *source.Env
	out *source.Found
}

func (g generation) generate(ctx context.Context, generator *yamldoc.Node) ([]parameters, error) {
	all, err := g.generateAfter(ctx, generator, parameters{})
	if err != nil {
		return nil, err
	}
	return selected(all, generator.Get("selector"))
}

// generateAfter takes the parameters of a matrix's first generator, which the second may use.
func (g generation) generateAfter(
	ctx context.Context, generator *yamldoc.Node, first parameters,
) ([]parameters, error) {
	switch {
	case generator.Get("list") != nil:
		return g.list(ctx, generator.Get("list"), first)
	case generator.Get("git") != nil:
		return g.git(ctx, generator.Get("git"), first)
	case len(generator.Get("matrix", "generators").Items()) == 2:
		pair := generator.Get("matrix", "generators").Items()
		return g.matrix(ctx, pair[0], pair[1])
	}
	for kind, settings := range generator.Entries() {
		if kind.Value != "selector" {
			return g.other(ctx, kind.Value, settings, first)
		}
	}
	return nil, nil
}

// other stands for a generator that only the cluster can run. The files still decide what its "values" spell out.
func (g generation) other(
	ctx context.Context, kind string, settings *yamldoc.Node, first parameters,
) ([]parameters, error) {
	p := parameters{unknown: kind, elements: []options{{g.File, settings}}}
	values, err := install.FillIn(settings.Get("values").Any(), g.filler(ctx, p.with(first)))
	if values != nil {
		p.values = map[string]any{"values": values}
	}
	return []parameters{p}, err
}

func (g generation) list(ctx context.Context, list *yamldoc.Node, first parameters) ([]parameters, error) {
	var all []parameters
	for _, element := range list.Get("elements").Items() {
		values, err := g.fillFrom(ctx, first, element.Any())
		if err != nil {
			return nil, err
		}
		all = append(all, parameters{values: asMap(values), elements: []options{{g.File, element}}})
	}
	text, err := g.fillFrom(ctx, first, list.Text("elementsYaml"))
	if err != nil {
		return nil, err
	}
	var more []map[string]any
	if yaml.Unmarshal([]byte(text.(string)), &more) != nil {
		return nil, hint.Errorf("its elementsYaml is no list that the files decide")
	}
	for _, values := range more {
		all = append(all, parameters{values: values})
	}
	return all, nil
}

// fillFrom fills in a part of a matrix's second generator. It leaves that of any other as it is.
func (g generation) fillFrom(ctx context.Context, first parameters, value any) (any, error) {
	if first.values == nil && first.unknown == "" {
		return value, nil
	}
	return install.FillIn(value, g.filler(ctx, first))
}

func (g generation) matrix(ctx context.Context, first, second *yamldoc.Node) ([]parameters, error) {
	firsts, err := g.generate(ctx, first)
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, a := range firsts {
		seconds, err := g.generateAfter(ctx, second, a)
		if err == nil {
			seconds, err = selected(seconds, second.Get("selector"))
		}
		if err != nil {
			return nil, err
		}
		for _, b := range seconds {
			all = append(all, a.with(b))
		}
		if len(all) > maxApplications {
			return nil, hint.Errorf("it makes more than the limit of %d Applications", maxApplications)
		}
	}
	return all, nil
}

// with returns the parameters of both. Those of p win.
func (p parameters) with(other parameters) parameters {
	return parameters{
		values:   loader.MergeMaps(other.values, p.values),
		elements: slices.Concat(p.elements, other.elements),
		unknown:  cmp.Or(p.unknown, other.unknown),
	}
}

// selected returns the parameters that a label selector lets through, or may. The selector may be nil.
func selected(all []parameters, written *yamldoc.Node) ([]parameters, error) {
	var selector metav1.LabelSelector
	err := yaml.Unmarshal([]byte(written.String()), &selector)
	matcher, invalid := metav1.LabelSelectorAsSelector(&selector)
	if err = cmp.Or(err, invalid); err != nil {
		return nil, hint.Errorf("its selector is not valid: %w", err).WithFix("correct it")
	}
	return slices.DeleteFunc(all, func(p parameters) bool {
		return p.unknown == "" && !matcher.Matches(labels.Set(flatten(p.values)))
	}), nil
}
