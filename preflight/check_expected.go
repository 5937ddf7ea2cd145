package preflight

// This file adds what the bundles and the inputs' charts call for in the registry, besides the inputs' images.

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// addExpected tells each pull what the bundles put under its name, and adds a pull for every other name of theirs.
func (c *checker) addExpected(pulls []*pull, charts []manifests.Chart) ([]*pull, error) {
	if c.Client == nil {
		return pulls, nil
	}
	ofBundles, err := mirror.Expect(c.Bundles, c.Mapping)
	if err != nil {
		return nil, err
	}
	ofInputs, err := c.expectCharts(charts)
	if err != nil {
		return nil, err
	}
	byName := map[ref.Ref]*pull{}
	for _, p := range pulls {
		byName[p.name] = p
	}
	// The bundles come last, since they know a chart's digest too.
	for _, expected := range append(ofInputs, ofBundles...) {
		p, planned := byName[expected.Name]
		if !planned {
			p = newExpectedPull(expected)
			byName[p.name] = p
			pulls = append(pulls, p)
		}
		p.expected = expected
	}
	return pulls, nil
}

// expectCharts names the inputs' charts with no digest, since a chart whose values were rewritten has another.
func (c *checker) expectCharts(charts []manifests.Chart) ([]mirror.Expected, error) {
	wanted := &record.Record{}
	for _, chart := range c.chartsToCarry(charts) {
		wanted.Charts = append(wanted.Charts, record.Chart{Name: chart.Name, Version: chart.Version})
	}
	return mirror.Expect(record.Set{wanted}, c.Mapping)
}

// chartsToCarry leaves out the charts that the scan has just fetched from the site's own registry.
func (c *checker) chartsToCarry(charts []manifests.Chart) []manifests.Chart {
	var outside []manifests.Chart
	for _, chart := range charts {
		isInSite := c.Mapping != nil && strings.Contains(chart.Source, "://"+c.Mapping.Host()+"/")
		if !isInSite {
			outside = append(outside, chart)
		}
	}
	return outside
}

func newExpectedPull(expected mirror.Expected) *pull {
	p := &pull{source: expected.Source, name: expected.Name}
	if expected.Image != nil {
		p.findings = []*manifests.Finding{findingOf(expected.Image.Need)}
	}
	return p
}

// findingOf returns an image of a bundle as if a scan had found it.
func findingOf(need record.Need) *manifests.Finding {
	finding := &manifests.Finding{
		Ref:    need.Ref,
		Source: need.Ref,
		Roles:  need.Roles,
		Origin: record.Origin{File: "--bundle"},
	}
	if len(need.Origins) > 0 {
		finding.Origin = need.Origins[0]
	}
	return finding
}

// isImage is false for a chart or a signature, which no finding calls for.
func (p *pull) isImage() bool { return len(p.findings) > 0 }

// title names what a pull is for in the registry.
func (p *pull) title() string {
	switch {
	case p.expected.Chart != nil:
		return "the chart " + p.name.String()
	case p.expected.Attachment != nil:
		return "the signature or attestation " + p.name.String()
	}
	return p.name.String()
}

// carriedImages returns the bundles' images by digest. Two bundles may hold different platforms of one index.
func carriedImages(bundles record.Set) map[string][]*record.Image {
	images := map[string][]*record.Image{}
	for _, rec := range bundles {
		for i := range rec.Images {
			image := &rec.Images[i]
			images[image.Digest] = append(images[image.Digest], image)
		}
	}
	return images
}

// carriedAs returns the bundles' images that a pull gets, given the digest that the registry has for it.
func (c *checker) carriedAs(p *pull, inRegistry string) []*record.Image {
	return c.carried[cmp.Or(p.expected.Digest, inRegistry)]
}
