package helm

// This file lists the images that a Chart.yaml declares.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// imageAnnotations each hold a YAML list of maps with an "image". They are Artifact Hub's, Helm's and Bitnami's.
var imageAnnotations = []string{"artifacthub.io/images", "helm.sh/images", "images"}

// askForDeclared waits until the renderings have been read, since most declared images are among theirs.
func (r *release) askForDeclared(whole *chart.Chart, out *source.Found) {
	if r.hasCheckedItself() {
		return
	}
	run := func(out *source.Found) { r.addDeclared(whole, out) }
	out.Ask(source.Task{Name: "images declared for " + r.Key(), At: source.Charts, Run: run})
}

func (r *release) addDeclared(c *chart.Chart, out *source.Found) {
	file := r.renderedFile(path.Join(c.ChartFullPath(), chartFile), "")
	for _, annotation := range imageAnnotations {
		origin := file.Origin(0, "chart-annotation", "annotation "+annotation)
		declared := parseDeclared(c.Metadata.Annotations[annotation], origin, out)
		for _, image := range declared {
			if !r.rendersInPlaceOf(c, image, declared) {
				r.addUnrendered(image, origin, out)
			}
		}
	}
	for _, subchart := range c.Dependencies() {
		r.addDeclared(subchart, out)
	}
}

func parseDeclared(list string, origin record.Origin, out *source.Found) []ref.Ref {
	const fix = "add what the chart needs with --image, and accept this gap"
	roots, err := yamldoc.Parse(list)
	if err != nil {
		out.Gapf(record.GapUnreadFile, origin, "the list of images is not valid YAML").WithFix(fix)
	}
	var images []ref.Ref
	for _, item := range first(roots).Items() {
		name := cmp.Or(item.Text("image"), item.Text())
		image, err := ref.Parse(name)
		if err != nil {
			out.Gapf(record.GapPlaceholder, origin, "the image %q is no valid name, so it is not listed", name).
				WithFix(fix)
			continue
		}
		images = append(images, image)
	}
	return images
}

// rendersInPlaceOf reports whether the release has an image that a chart declares, or the chart has another that the
// values have put in its place.
func (r *release) rendersInPlaceOf(c *chart.Chart, image ref.Ref, declared []ref.Ref) bool {
	for place := range r.adopted.places {
		rendered := r.env.Source(place.image)
		isOwn := strings.HasPrefix(place.template, c.ChartFullPath()+"/templates/")
		endsAlike := path.Base(rendered.Path) == path.Base(image.Path)
		isAlike := rendered.Repository() == image.Repository() || isOwn && endsAlike
		if rendered == image || isAlike && !slices.Contains(declared, rendered) {
			return true
		}
	}
	return false
}

func (r *release) addUnrendered(image ref.Ref, origin record.Origin, out *source.Found) {
	out.Add(&source.Finding{Ref: image, Spelling: image.String(), Origin: origin})
	if !r.env.IsInSite(image) {
		out.Gapf(record.GapNotRepointed, origin, "no template names %s, so no value of the chart moves it", image).
			WithFix("point the nodes at the mirror with 'airgap config', and accept this gap")
	}
}
