package helm

// This file reports the images of features that could not be rendered.

import (
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm/features"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

func (e *explorer) note(file *source.File, found *source.Found) {
	e.texts[renderedText{file.Template, file.Text}] = true
	for _, err := range found.Errors {
		e.misnamed = append(e.misnamed, err.Error())
	}
	for _, finding := range found.Findings {
		if hasStandIn(finding) {
			e.misnamed = append(e.misnamed, finding.Spelling)
		} else {
			e.named = append(e.named, finding.Spelling)
		}
	}
}

func (e *explorer) noteUnpatched(how *rendering) {
	e.unpatched = slices.AppendSeq(e.unpatched, maps.Values(how.unpatched))
}

func (e *explorer) isReached(goal *features.Goal) bool {
	return !slices.ContainsFunc(goal.Names, e.lacks)
}

// lacks reports whether no rendering has brought out a name. One that is rendered and is no image is not lacking.
func (e *explorer) lacks(name string) bool {
	hasName := func(text string) bool { return strings.Contains(text, name) }
	if slices.ContainsFunc(e.named, hasName) {
		return false
	}
	if slices.ContainsFunc(e.misnamed, hasName) {
		return true
	}
	for rendered := range e.texts {
		if hasName(rendered.text) {
			return false
		}
	}
	return !slices.ContainsFunc(e.unpatched, hasName)
}

// reportUnreached reports the images that a template plainly holds, and that no rendering has brought out.
func (e *explorer) reportUnreached(goals []*features.Goal, out *source.Found) {
	if e.stopped != nil {
		out.Gapf(record.GapChartValues, e.origin(), "not all the features of the chart %s were tried: %s",
			e.Name(), e.stopped).
			WithFix("scan it with the values of each feature that you may use; then accept this gap")
		return
	}
	seen := map[string]bool{}
	for _, goal := range goals {
		for _, name := range goal.Names {
			if !seen[name] && e.lacks(name) {
				e.reportLacking(name, goal, out)
			}
			seen[name] = true
		}
	}
}

func (e *explorer) reportLacking(name string, goal *features.Goal, out *source.Found) {
	out.Gapf(record.GapChartValues, e.origin(), "%s may name %s with %s, but needs more values to render it",
		goal.Template, name, goal.Switches).
		WithFix("if you may use that feature, scan the chart with the values for it too; then accept this gap")
}
