package preflight

import (
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// inferMapping lets rewritten inputs be checked against a bundle when the caller names no registry.
func (c *checker) inferMapping(findings []*manifests.Finding) {
	if c.Mapping != nil {
		return
	}
	registry, ok := rewrittenFor(findings, c.Bundles)
	if !ok {
		return
	}
	mapping, err := ref.NewMapping(registry, ref.LayoutHost)
	if err != nil {
		return
	}
	c.Mapping = mapping
	c.mappingInferred = true
	c.report.notef("the inputs are taken to be rewritten for %s, so the bundle must be loaded there",
		mapping.Registry())
}

// rewrittenFor returns the one registry that the inputs were rewritten for. Only the default layout shows it,
// and only inputs that are rewritten throughout count: one such name among upstream ones is more likely
// a new image from a company's own mirror, which the bundle does lack.
func rewrittenFor(findings []*manifests.Finding, bundles record.Set) (string, bool) {
	sources := newSourceIndex(bundles, ref.LayoutHost)
	registry := ""
	for _, finding := range findings {
		if _, isUpstream := bundles.Find(finding.Ref); isUpstream {
			if isAlwaysRewritten(finding) {
				return "", false
			}
			continue
		}
		for _, reading := range sources.readings(finding.Ref) {
			if registry != "" && registry != reading.registry {
				return "", false
			}
			registry = reading.registry
		}
	}
	return registry, registry != ""
}

// isAlwaysRewritten is false for an implied or a likely image, which may keep its name in rewritten inputs.
func isAlwaysRewritten(finding *manifests.Finding) bool {
	return len(finding.Roles) == 0 && !finding.Likely
}
