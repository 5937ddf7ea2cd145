package helm

// This file has a solver render the release with some settings.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// insecureImages is what Bitnami's charts demand before they take an image from another registry.
var insecureImages = setting{valuePath{"global", "security", "allowInsecureImages"}, true}

// renderWith reports false if the settings break the chart, change which places name an image, or do nothing in focus.
func (s *solver) renderWith(ctx context.Context, settings []setting, focus *rendering) (outcome, bool) {
	this := attempt{focus, fmt.Sprint(settings)}
	if s.idle[this] || slices.ContainsFunc(settings, func(set setting) bool { return !s.canSet(set.path) }) {
		return outcome{}, false
	}
	overrides := s.overridesWith(settings)
	findings, err := s.findingsWith(ctx, loader.MergeMaps(s.release.values.all, overrides), focus)
	if demandsInsecureImages(err) && valueAt(overrides, insecureImages.path) == nil {
		return s.renderWith(ctx, append(slices.Clone(settings), insecureImages), focus)
	}
	if err != nil {
		s.idle[this] = errors.Is(err, errNoEffect)
		return outcome{}, false
	}
	return outcome{overrides: overrides, kept: slices.Concat(s.kept, settings), current: findings}, true
}

var (
	errNoEffect    = errors.New("the values change no image")
	errOtherPlaces = errors.New("the values change which places name an image")
)

// findingsWith returns what s.current would be under other values. It starts with focus, since most values that are
// tried change nothing there.
func (s *solver) findingsWith(ctx context.Context, values map[string]any, focus *rendering) ([]*source.Finding, error) {
	r := s.release
	others := slices.DeleteFunc(slices.Clone(r.renderings), func(how *rendering) bool {
		return how == focus || how.plan != nil && how.findings == 0
	})
	all := slices.Clone(s.current)
	for _, how := range append([]*rendering{focus}, others...) {
		findings, err := r.findingsWith(ctx, how, values)
		part := r.partOf(all, how)
		switch {
		case err != nil:
			return nil, err
		case len(findings) != len(part):
			return nil, errOtherPlaces
		case how == focus && slices.EqualFunc(findings, part, haveOneName):
			return nil, errNoEffect
		}
		copy(part, findings)
	}
	return all, nil
}

func haveOneName(a, b *source.Finding) bool { return a.Ref == b.Ref }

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
