package helm

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// release is a chart with the user's values. It is the source.Owner of what it renders.
type release struct {
	*loadedChart
	env         *source.Env
	values      *userValues
	install     *Install // nil for a chart that is an input itself
	kubeVersion string

	// instrumented is the chart as it is rendered, and settled is that without the subcharts that are off.
	instrumented, settled *chart.Chart
	// overLimit is set once a rendering has passed a limit.
	overLimit error
	// everyValue has the values of the subcharts that are off too. It is nil unless their images are wanted.
	everyValue map[string]any

	renderings  []*rendering
	renderingOf map[*source.File]*rendering
	// findings are those of the renderings, in order. failed says that some of it could not be read.
	findings []*source.Finding
	failed   bool
	adopted  *adopted
	// searched keeps what each rendered text held, since most stay the same while values are tried.
	searched map[renderedText]*source.Found
}

func newRelease(env *source.Env, chart *loadedChart, values *userValues, install *Install) *release {
	return &release{
		loadedChart: chart,
		env:         env,
		values:      values,
		install:     install,
		renderingOf: map[*source.File]*rendering{},
		adopted:     newAdopted(),
		searched:    map[renderedText]*source.Found{},
	}
}

type renderedText struct{ path, text string }

// Adopt implements source.Owner.
func (r *release) Adopt(file *source.File, found *source.Found) {
	if r.hasCheckedItself() {
		found.Findings = nil
		found.Gaps = nil
	}
	how := r.renderingOf[file]
	how.dropStandIns(found)
	dropUnknownImages(found)
	how.findings += len(found.Findings)
	r.findings = append(r.findings, found.Findings...)
	r.failed = r.failed || len(found.Errors) > 0
	if r.env.Optional {
		r.adopted.add(how, file, found)
		r.adopted.nameSwitches(how, file, found.Findings)
	}
}

// hasCheckedItself reports whether a rewrite has the release rendered again only for the installers that it may hold.
func (r *release) hasCheckedItself() bool { return r.env.Rereading && r.install == nil }

// prepare returns the rendering of the release as it is.
func (r *release) prepare() (*rendering, error) {
	r.kubeVersion = cmp.Or(r.options().KubeVersion, newestKubernetes(r.env.SoFar.Clusters))
	r.instrumented = instrumentChart(r.Chart)
	var err error
	r.settled, err = withSubchartsFor(r.instrumented, r.values.all)
	return &rendering{chart: r.settled}, err
}

// options returns what the installer says of the release, which is nothing if there is none.
func (r *release) options() *Install { return cmp.Or(r.install, &Install{}) }

// origin returns the place that the user has for the release.
func (r *release) origin() record.Origin {
	if r.install != nil {
		return r.install.Installer.Origin
	}
	return r.input.Whole()
}

// renderAll returns the files of every rendering that the scan asks for.
func (r *release) renderAll(ctx context.Context, out *source.Found) ([]*source.File, error) {
	files, err := r.renderPlain(ctx)
	if err != nil || !r.env.Optional {
		return files, err
	}
	optional, err := r.addOptional(ctx, files, out)
	return append(files, optional...), err
}

// renderPlain renders the chart with the values as they are.
func (r *release) renderPlain(ctx context.Context) ([]*source.File, error) {
	install, err := r.prepare()
	if err != nil {
		return nil, err
	}
	installed, err := r.template(ctx, install, r.values.all)
	if err != nil {
		return nil, r.inHelmsWords(ctx, err)
	}
	installed = r.keep(install, installed)
	if !anyTemplateMatches(install.chart, upgradeTest) {
		return installed, nil
	}
	// Many charts refuse to render an upgrade with no cluster to look into, and then add nothing.
	upgrade := &rendering{chart: install.chart, isUpgrade: true}
	upgraded, _ := r.template(ctx, upgrade, r.values.all)
	upgrade.only = r.filesWithNewImages(upgraded, installed)
	return append(installed, r.keep(upgrade, upgraded)...), r.overLimit
}

// inHelmsWords has the chart as it was written fail again, since an error quotes the template and gives a column.
func (r *release) inHelmsWords(ctx context.Context, err error) error {
	written, _ := withSubchartsFor(r.Chart, r.values.all) // as for the rendering that failed
	_, plain := r.render(ctx, &rendering{chart: written}, r.values.all)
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

// search looks into rendered files on the side, with no effect on the scan.
func (r *release) search(files ...*source.File) *source.Found {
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
