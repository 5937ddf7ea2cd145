package helm

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// release is a chart with the user's values. It is the source.Owner of what it renders.
type release struct {
	*loadedChart
	env         *source.Env
	values      *userValues
	install     *Install // nil for a chart that is an input itself
	kubeVersion string

	// instrumented is the chart as it is rendered. overLimit is set once a rendering has passed a limit.
	instrumented *chart.Chart
	overLimit    error
	crdTexts     map[string]string

	// upgradeOnly holds the paths of the files that have further images when the release is an upgrade.
	upgradeOnly map[string]bool
	// findings are those of the first rendering, in order. failed says that some of it could not be read.
	findings []*source.Finding
	failed   bool
	// searched keeps what each rendered text held, since most stay the same while values are tried.
	searched map[renderedText]*source.Found
}

type renderedText struct{ path, text string }

// action is what helm is asked to do, which templates can see.
type action int

const (
	installing action = iota
	upgrading
)

// Adopt implements source.Owner.
func (r *release) Adopt(found *source.Found) {
	// Such a release has checked its own values. It is rendered again only for the installers that it may hold.
	if r.env.Rereading && r.install == nil {
		found.Findings = nil
		found.Gaps = nil
	}
	dropUnknownImages(found)
	r.findings = append(r.findings, found.Findings...)
	r.failed = r.failed || len(found.Errors) > 0
}

// prepare drops the subcharts that the values switch off.
func (r *release) prepare() error {
	r.kubeVersion = cmp.Or(r.options().KubeVersion, newestKubernetes(r.env.SoFar.Clusters))
	if err := chartutil.ProcessDependencies(r.Chart, r.values.all); err != nil {
		return err
	}
	r.instrumented = instrumentChart(r.Chart)
	return nil
}

// options returns what the installer says of the release, which is nothing if there is none.
func (r *release) options() *Install { return cmp.Or(r.install, &Install{}) }

// renderFirst renders the chart with the values as they are.
func (r *release) renderFirst(ctx context.Context) ([]*source.File, error) {
	if err := r.prepare(); err != nil {
		return nil, err
	}
	installed, err := r.template(ctx, r.values.all, installing)
	if err != nil {
		return nil, r.inHelmsWords(ctx, err)
	}
	if !anyTemplateMatches(r.Chart, upgradeTest) {
		return installed, nil
	}
	// Many charts refuse to render an upgrade with no cluster to look into, and then add nothing.
	upgraded, _ := r.template(ctx, r.values.all, upgrading)
	r.upgradeOnly = r.filesWithNewImages(upgraded, installed)
	return append(installed, r.keepUpgradeOnly(upgraded)...), r.overLimit
}

// inHelmsWords has the chart as it was written fail again, since an error quotes the template and gives a column.
func (r *release) inHelmsWords(ctx context.Context, err error) error {
	_, plain := r.render(ctx, r.Chart, r.values.all, installing)
	return cmp.Or(plain, err)
}

var upgradeTest = regexp.MustCompile(`\.Is(?:Upgrade|Install)\b`)

// anyTemplateMatches looks into the subcharts too.
func anyTemplateMatches(c *chart.Chart, pattern *regexp.Regexp) bool {
	for _, template := range c.Templates {
		if pattern.Match(template.Data) {
			return true
		}
	}
	matches := func(subchart *chart.Chart) bool { return anyTemplateMatches(subchart, pattern) }
	return slices.ContainsFunc(c.Dependencies(), matches)
}

// filesWithNewImages returns the paths of those among files that name an image which none of known does.
func (r *release) filesWithNewImages(files, known []*source.File) map[string]bool {
	knownImages := map[ref.Ref]bool{}
	for _, finding := range r.search(known...).Findings {
		knownImages[finding.Ref] = true
	}
	paths := map[string]bool{}
	for _, file := range files {
		for _, finding := range r.search(file).Findings {
			if !knownImages[finding.Ref] {
				paths[file.Template] = true
			}
		}
	}
	return paths
}

func (r *release) keepUpgradeOnly(upgraded []*source.File) []*source.File {
	return slices.DeleteFunc(upgraded, func(file *source.File) bool { return !r.upgradeOnly[file.Template] })
}

// findingsWith returns what r.findings would be under other values.
func (r *release) findingsWith(ctx context.Context, values map[string]any) ([]*source.Finding, error) {
	found, err := r.foundWith(ctx, values)
	if err != nil {
		return nil, err
	}
	return found.Findings, nil
}

// foundWith returns all that the release would hold under other values.
func (r *release) foundWith(ctx context.Context, values map[string]any) (*source.Found, error) {
	files, err := r.template(ctx, values, installing)
	if err != nil {
		return nil, err
	}
	if len(r.upgradeOnly) > 0 {
		upgraded, err := r.template(ctx, values, upgrading)
		if err != nil {
			return nil, err
		}
		files = append(files, r.keepUpgradeOnly(upgraded)...)
	}
	found := r.search(files...)
	return found, errors.Join(found.Errors...)
}

// search looks into rendered files on the side, with no effect on the scan.
func (r *release) search(files ...*source.File) *source.Found {
	if r.searched == nil {
		r.searched = map[renderedText]*source.Found{}
	}
	all := &source.Found{}
	for _, file := range files {
		key := renderedText{file.Template, file.Text}
		if r.searched[key] == nil {
			r.searched[key] = &source.Found{}
			r.env.Search(file, r.searched[key])
			dropUnknownImages(r.searched[key])
		}
		all.Merge(r.searched[key])
	}
	return all
}
