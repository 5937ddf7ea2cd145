package helm

// This file has a solver render the release with some settings.

import (
	"context"
	"errors"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// insecureImages is what Bitnami's charts demand before they take an image from another registry.
var insecureImages = setting{valuePath{"global", "security", "allowInsecureImages"}, true}

var (
	errCannotSet   = errors.New("no edit can set the value")
	errOtherPlaces = errors.New("the values change which places name an image")
	errTwoHosts    = errors.New("the values put a host into a name that gets a registry before it")
)

// renderRepaired is renderWith, with further settings for the names that the first have made wrong.
func (s *solver) renderRepaired(ctx context.Context, settings []setting, renderings []*rendering) (outcome, error) {
	result, err := s.renderWith(ctx, settings, renderings)
	if repairs := s.repairs(result.current); len(repairs) > 0 {
		return s.renderWith(ctx, slices.Concat(settings, repairs), renderings)
	}
	return result, err
}

// renderWith takes the findings of the other renderings to stay as they are.
func (s *solver) renderWith(ctx context.Context, settings []setting, renderings []*rendering) (outcome, error) {
	if slices.ContainsFunc(settings, func(set setting) bool { return !s.canSet(set.path) }) {
		return outcome{}, errCannotSet
	}
	overrides := s.overridesWith(settings)
	findings, err := s.findingsWith(ctx, loader.MergeMaps(s.release.values.all, overrides), renderings)
	if demandsInsecureImages(err) && valueAt(overrides, insecureImages.path) == nil {
		return s.renderWith(ctx, append(slices.Clone(settings), insecureImages), renderings)
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{overrides: overrides, kept: slices.Concat(s.kept, settings), current: findings}, nil
}

// findingsWith returns what s.current would be under other values.
func (s *solver) findingsWith(
	ctx context.Context, values map[string]any, renderings []*rendering,
) ([]*source.Finding, error) {
	all := slices.Clone(s.current)
	for _, how := range renderings {
		findings, err := s.release.findingsWith(ctx, how, values)
		if err != nil {
			return nil, err
		}
		part := s.release.partOf(all, how)
		if len(findings) != len(part) {
			return nil, errOtherPlaces
		}
		if !slices.EqualFunc(part, findings, keepsPrefix) {
			return nil, errTwoHosts
		}
		copy(part, findings)
	}
	return all, nil
}

// keepsPrefix is false once a split name has a host of its own. A search then passes over the registry beside it,
// while the program that joins the two may not.
func keepsPrefix(before, after *source.Finding) bool { return after.Prefixed || !before.Prefixed }

// demandsInsecureImages goes by the text, which is all that a template's "fail" gives.
func demandsInsecureImages(err error) bool {
	return err != nil && strings.Contains(err.Error(), "allowInsecureImages")
}

func (s *solver) overridesWith(settings []setting) map[string]any {
	overrides := s.overrides
	merged := s.merged
	for _, set := range settings {
		merged = with(merged, set)
		// Helm merges maps and replaces lists, so a change within a list takes the whole list along.
		keys := set.path.beforeList()
		overrides = with(overrides, setting{keys, valueAt(merged, keys)})
	}
	return overrides
}
