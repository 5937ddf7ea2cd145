package helm

import (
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
	"helm.sh/helm/v4/pkg/engine"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// release is a chart with the user's values.
type release struct {
	*loaded
	env         *source.Env
	kubeVersion string
	apiVersions []string
	values      map[string]any
	earlier     map[string]any // those of values that an earlier rewrite wrote
	set         map[string]any // those of values that --set gave
	findings    []*source.Finding
	// onUpgrade names the templates that have further images when the release is an upgrade.
	onUpgrade map[string]bool
	// searched keeps what each rendered text held, since most stay the same while values are tried.
	searched map[[2]string]*source.Found
}

// first drops the subcharts that the values switch off, and renders the chart.
func (r *release) first() (*source.Found, error) {
	if err := chartutil.ProcessDependencies(r.Chart, r.values); err != nil {
		return nil, err
	}
	found, err := r.render(r.values)
	if err != nil || !mentionsUpgrade(r.Chart) {
		return found, err
	}
	// Many charts refuse to render an upgrade with no cluster to look into.
	texts, _ := r.texts(r.values, true)
	r.onUpgrade = map[string]bool{}
	for name, content := range texts {
		for _, f := range r.search(name, content).Findings {
			if !slices.ContainsFunc(found.Findings, func(installed *source.Finding) bool { return installed.Ref == f.Ref }) {
				r.onUpgrade[name] = true
			}
		}
	}
	if len(r.onUpgrade) == 0 {
		return found, nil
	}
	return r.render(r.values)
}

var upgradeTest = regexp.MustCompile(`\.Is(?:Upgrade|Install)\b`)

func mentionsUpgrade(c *chart.Chart) bool {
	return slices.ContainsFunc(c.Dependencies(), mentionsUpgrade) ||
		slices.ContainsFunc(c.Templates, func(f *common.File) bool { return upgradeTest.Match(f.Data) })
}

// render searches what the chart installs, and what only an upgrade adds.
func (r *release) render(values map[string]any) (*source.Found, error) {
	found := &source.Found{}
	for _, upgrade := range []bool{false, true} {
		if upgrade && len(r.onUpgrade) == 0 {
			break
		}
		texts, err := r.texts(values, upgrade)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if !upgrade || r.onUpgrade[name] {
				found.Merge(r.search(name, texts[name]))
			}
		}
	}
	return found, errors.Join(found.Errors...)
}

// texts does as 'helm template --include-crds' does, hooks and tests included. It leaves out the check
// against the chart's schema, which can fetch from any address.
func (r *release) texts(values map[string]any, upgrade bool) (map[string]string, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.apiVersions)
	if version, err := common.ParseKubeVersion(r.kubeVersion); err == nil {
		capabilities.KubeVersion = *version
	}
	options := common.ReleaseOptions{Name: "release-name", Namespace: "default", Revision: 1, IsInstall: !upgrade, IsUpgrade: upgrade}
	input, err := util.ToRenderValuesWithSchemaValidation(r.Chart, values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	texts, err := engine.Engine{}.RenderWithContext(r.env.Context, r.Chart, input)
	if err != nil {
		return nil, err
	}
	for _, crd := range r.CRDObjects() {
		texts[strings.ReplaceAll(crd.Filename, `\`, "/")], _, _ = text.Decode(crd.File.Data)
	}
	maps.DeleteFunc(texts, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return texts, nil
}

// separator is where Helm splits documents. It needs no line end after it, and "{{-" often leaves none.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

func (r *release) search(name, content string) *source.Found {
	key := [2]string{name, content}
	if r.searched[key] == nil {
		if r.searched == nil {
			r.searched = map[[2]string]*source.Found{}
		}
		_, within, _ := strings.Cut(name, "/")
		in := source.Input{Path: r.input.Path + "/" + within, Name: r.input.Name + "/" + within}
		if r.input.Name == "." {
			in.Name = path.Clean(in.Name)
		}
		r.searched[key] = &source.Found{}
		r.env.Search(&source.File{Input: in, Text: separator.ReplaceAllString(content, "---\n"), Rendered: true}, r.searched[key])
	}
	return r.searched[key]
}
