package preflight

// This file adds what the bundles and the inputs' charts call for in the registry, besides the inputs' images.

import (
	"cmp"
	"context"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// addExpected tells each pull what the bundles put under its name, and adds a pull for every other name of theirs.
func (c *checker) addExpected(ctx context.Context, pulls []*pull, charts []manifests.Chart) ([]*pull, error) {
	if c.Client == nil {
		return pulls, nil
	}
	ofBundles, err := mirror.Expect(c.Bundles, c.Mapping)
	if err != nil {
		return nil, err
	}
	ofInputs, err := c.expectCharts(ctx, charts)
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
