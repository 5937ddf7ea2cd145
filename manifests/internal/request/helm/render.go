package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// release is a chart with the user's values. It is the source.Owner of what it renders.
type release struct {
	*loadedChart
	env         *source.Env
	values      *userValues
	kubeVersion string

	// instrumented is the chart as it is rendered. overLimit is set once a rendering has passed a limit.
	instrumented *chart.Chart
	overLimit    error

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
	r.findings = append(r.findings, found.Findings...)
	r.failed = r.failed || len(found.Errors) > 0
}

// renderFirst drops the subcharts that the values switch off, and renders the chart.
func (r *release) renderFirst(ctx context.Context) ([]*source.File, error) {
	if err := chartutil.ProcessDependencies(r.Chart, r.values.all); err != nil {
		return nil, err
	}
	r.instrumented = instrumentChart(r.Chart)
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
				paths[file.Path] = true
			}
		}
	}
	return paths
}

func (r *release) keepUpgradeOnly(upgraded []*source.File) []*source.File {
	return slices.DeleteFunc(upgraded, func(file *source.File) bool { return !r.upgradeOnly[file.Path] })
}

// findingsWith returns what r.findings would be under other values.
func (r *release) findingsWith(ctx context.Context, values map[string]any) ([]*source.Finding, error) {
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
	return found.Findings, errors.Join(found.Errors...)
}

// search looks into rendered files on the side, with no effect on the scan.
func (r *release) search(files ...*source.File) *source.Found {
	if r.searched == nil {
		r.searched = map[renderedText]*source.Found{}
	}
	all := &source.Found{}
	for _, file := range files {
		key := renderedText{file.Path, file.Text}
		if r.searched[key] == nil {
			r.searched[key] = &source.Found{}
			r.env.Search(file, r.searched[key])
		}
		all.Merge(r.searched[key])
	}
	return all
}

// template does as 'helm template --include-crds' does, hooks and tests included, and returns the files by name.
func (r *release) template(ctx context.Context, values map[string]any, act action) ([]*source.File, error) {
	texts, err := r.render(ctx, r.instrumented, values, act)
	if err != nil {
		return nil, err
	}
	for _, crd := range r.CRDObjects() {
		content, _, _ := text.Decode(crd.File.Data) // what is no text names no image
		texts[strings.ReplaceAll(crd.Filename, `\`, "/")] = content
	}
	var files []*source.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			files = append(files, r.renderedFile(name, texts[name]))
		}
	}
	return files, nil
}

// render returns each template's text. It does not try a chart again that has passed a limit.
func (r *release) render(
	ctx context.Context, c *chart.Chart, values map[string]any, act action,
) (map[string]string, error) {
	if err := cmp.Or(r.overLimit, ctx.Err()); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{
		Name:      "release-name",
		Namespace: "default",
		Revision:  1,
		IsInstall: act == installing,
		IsUpgrade: act == upgrading,
	}
	const skipSchema = true // a schema can fetch from any address
	input, err := util.ToRenderValuesWithSchemaValidation(r.Chart, values, options, r.capabilities(), skipSchema)
	if err != nil {
		return nil, err
	}
	texts, err := renderWithinLimits(ctx, c, input)
	if errors.Is(err, errLimit) {
		r.overLimit = err
	}
	return texts, err
}

func (r *release) capabilities() *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.env.ChartFlags.APIVersions)
	if kubeVersion, err := common.ParseKubeVersion(r.kubeVersion); err == nil {
		capabilities.KubeVersion = *kubeVersion
	}
	return capabilities
}

// separator is where Helm splits documents. It needs no line end after it, and "{{-" often leaves none.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

// renderedFile takes a template's name as Helm gives it: CHART/templates/FILE.
func (r *release) renderedFile(name, content string) *source.File {
	_, within, _ := strings.Cut(name, "/")
	in := source.Input{Path: r.input.Path + "/" + within, Name: r.input.Name + "/" + within, Prefix: r.input.Prefix}
	if r.input.Name == "." {
		in.Name = path.Clean(in.Name)
	}
	return &source.File{Input: in, Text: separator.ReplaceAllString(content, "---\n"), Owner: r}
}
