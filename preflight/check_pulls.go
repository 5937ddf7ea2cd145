package preflight

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const missingChartFix = "bundle these inputs again, which carries their charts, and load that"

// pull is a name that nodes, Helm or a verifier of signatures will ask for, and all that needs it.
type pull struct {
	source   ref.Ref // the image's upstream name
	name     ref.Ref // its name in the site's registry, where one is checked
	findings []*manifests.Finding
	demands  []demand
	expected mirror.Expected // zero if no load gives this name

	// What looking for the image has shown.
	platforms []record.Platform // nil if they are unknown or do not matter
	problem   *Problem
	isSparse  bool // its index has entries that cannot be pulled, and nothing tells whether they matter
}

// planPulls gathers the findings that lead to the same name. It fails if the mapping cannot name them all.
func (c *checker) planPulls(findings []*manifests.Finding, demands map[*manifests.Finding]demand) ([]*pull, error) {
	var pulls []*pull
	var sources []ref.Ref
	byName := map[ref.Ref]*pull{}
	for _, finding := range findings {
		source := c.sourceOf(finding)
		sources = append(sources, source)
		name := source
		if c.Client != nil && !finding.Own {
			name, _ = c.Mapping.Target(finding.Ref) // Mapping.Check reports the error
		}
		p, ok := byName[name]
		if !ok {
			p = &pull{source: source, name: name}
			byName[name] = p
			pulls = append(pulls, p)
		}
		p.findings = append(p.findings, finding)
		if demand := demands[finding]; len(demand.nodes) > 0 {
			p.demands = append(p.demands, demand)
		}
	}
	slices.SortFunc(pulls, comparePulls)
	if c.Mapping == nil {
		return pulls, nil
	}
	return pulls, c.Mapping.Check(sources)
}

// countImages counts an image once, although a bundle may give it several tags.
func countImages(pulls []*pull) int {
	sources := map[ref.Ref]bool{}
	for _, p := range pulls {
		if p.isImage() {
			sources[p.source] = true
		}
	}
	return len(sources)
}

func comparePulls(a, b *pull) int {
	return cmp.Or(ref.Compare(a.source, b.source), ref.Compare(a.name, b.name))
}

func (c *checker) sourceOf(finding *manifests.Finding) ref.Ref {
	if !c.mappingInferred {
		return finding.Source
	}
	upstream, _ := c.Mapping.Source(finding.Ref)
	return cmp.Or(upstream, finding.Source)
}

func (p *pull) fail(code Code, message, fix string) {
	p.problem = &Problem{Code: code, Image: p.source, Message: message, Fix: fix, Origins: p.origins()}
}

// origins returns each place that needs the image, once.
func (p *pull) origins() []record.Origin {
	var origins []record.Origin
	seen := map[record.Origin]bool{}
	for _, finding := range p.findings {
		if !seen[finding.Origin] {
			seen[finding.Origin] = true
			origins = append(origins, finding.Origin)
		}
	}
	return origins
}

// isOnlyLikely reports whether every finding only looks like an image, and none has been rewritten as one.
func (p *pull) isOnlyLikely() bool {
	for _, finding := range p.findings {
		if !finding.Likely || finding.Ref != p.source {
			return false
		}
	}
	return p.isImage()
}

// missingFix says how to bring what no bundle has to the site.
func (p *pull) missingFix() string {
	if !p.isImage() {
		return missingChartFix
	}
	if p.findings[0].Own {
		return "if the site builds this image, push it, and leave it out of a check of a bundle with --exclude; " +
			"otherwise give load, rewrite and check the same --registry, --layout and --map"
	}
	// --platform gives an index a digest that its source has never had.
	isRewrittenPin := p.source.Digest != "" && p.findings[0].Ref != p.source
	if isRewrittenPin {
		return "load the bundle that these inputs were rewritten with, " +
			"or bundle them again with --registry R, giving that one as --bundle"
	}
	return fmt.Sprintf("bundle these inputs again, "+
		"or just this image with 'airgap bundle --image %s -o more.tar', and load that", p.source)
}

// withoutPin returns the tag of a name that has both a tag and a digest.
func withoutPin(name ref.Ref) (ref.Ref, bool) {
	hasBoth := name.Tag != "" && name.Digest != ""
	name.Digest = ""
	return name, hasBoth
}

func isPause(finding *manifests.Finding) bool {
	_, found := pauseRole(finding.Roles)
	return found
}

func pauseRole(roles []record.Role) (record.Role, bool) {
	for _, role := range roles {
		if role.Kind == record.RolePause {
			return role, true
		}
	}
	return record.Role{}, false
}
