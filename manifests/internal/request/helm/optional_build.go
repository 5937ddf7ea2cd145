package helm

// This file hands the images of features to a build that goes on with what a chart renders. The features' own objects
// cannot go into it, since they repeat the names of the installed ones.

import (
	"context"
	"crypto/sha256"
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// featureKind is that of an object which no cluster sees. It has one container of a feature that is off, so that the
// build changes that image as it would with the feature on.
const featureKind = "AirgapChartFeature"

// FeatureOf returns what brings out the container of such an object, and reports whether the object is one.
func FeatureOf(object *source.Object) (string, bool) {
	if object == nil || object.Kind != featureKind {
		return "", false
	}
	return object.Node.Text("description"), true
}

// featureObjects returns an object for each container of a feature. The features' other images go to out.
func (r *release) featureObjects(ctx context.Context, plain []*source.File, out *source.Found) ([]string, error) {
	optional, err := r.addOptional(ctx, plain, out)
	if err != nil {
		return nil, err
	}
	r.readAside(plain)
	found := r.readAside(optional)
	out.Gaps = append(out.Gaps, found.Gaps...)
	var objects []string
	for i, finding := range found.Findings {
		if isContainer(finding) {
			objects = append(objects, r.featureObject(i, finding))
		} else {
			r.addOutOfReach(finding, out)
		}
	}
	return objects, nil
}

// readAside returns what some files would add to the scan. A build renders no upgrade.
func (r *release) readAside(files []*source.File) *source.Found {
	all := &source.Found{}
	for _, file := range files {
		if r.renderingOf[file].isUpgrade {
			continue
		}
		found := &source.Found{}
		r.env.Search(file, found)
		r.Adopt(file, found)
		all.Merge(found)
	}
	return all
}

func (r *release) featureObject(index int, finding *source.Finding) string {
	// A build refuses two objects of one name, and may have several charts.
	id := sha256.Sum256(fmt.Appendln(nil, r.origin(), r.Name(), r.install.Name, r.install.Namespace, index))
	container := map[string]string{"name": "feature", "image": finding.Spelling}
	text, _ := yaml.Marshal(map[string]any{ // it is all text
		"apiVersion":  "v1",
		"kind":        featureKind,
		"metadata":    map[string]string{"name": fmt.Sprintf("feature-%x", id[:8])},
		"description": finding.Origin.Detail,
		"spec":        map[string]any{"containers": []any{container}},
	})
	return string(text)
}

// addOutOfReach lists an image that only a patch would move, which would be for an object as it is not yet.
func (r *release) addOutOfReach(finding *source.Finding, out *source.Found) {
	out.Add(&source.Finding{
		Ref:         finding.Ref,
		Spelling:    finding.Spelling,
		Origin:      finding.Origin,
		Likely:      finding.Likely,
		Unconfirmed: finding.Unconfirmed,
		Optional:    true,
	})
	if !r.env.IsInSite(finding.Ref) {
		out.Gapf(record.GapNotRepointed, finding.Origin, "no patch moves %s while its feature is off", finding.Ref).
			WithFix("if you switch that feature on, rewrite again with it on; then accept this gap")
	}
}
