package helm

// This file has Helm render a release.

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
	"helm.sh/helm/v4/pkg/engine"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// template does as 'helm template --include-crds' does, hooks and tests included, and returns the files by name.
func (r *release) template(ctx context.Context, how *rendering, values map[string]any) ([]*source.File, error) {
	texts, err := r.render(ctx, how, r.withSwitches(values, how.switches))
	if err != nil {
		return nil, err
	}
	for name, content := range texts {
		texts[name] = separator.ReplaceAllString(content, "---\n")
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(content) == "" {
			delete(texts, name)
		}
	}
	if renderer := r.options().PostRenderer; renderer != nil {
		how.unpatched = texts
		if texts, err = renderer.Render(texts); err != nil {
			return nil, err
		}
	}
	maps.Copy(texts, r.crds(how))
	var files []*source.File
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		files = append(files, r.renderedFile(name, texts[name]))
	}
	return files, nil
}

// crds returns the files in the chart's crds folders, which are no templates.
func (r *release) crds(how *rendering) map[string]string {
	if how.crds != nil || r.options().SkipCRDs {
		return how.crds
	}
	how.crds = map[string]string{}
	for _, crd := range how.chart.CRDObjects() {
		content, _, _ := text.Decode(crd.File.Data) // what is no text names no image
		how.crds[strings.ReplaceAll(crd.Filename, `\`, "/")] = separator.ReplaceAllString(content, "---\n")
	}
	return how.crds
}

// render returns each template's text. It does not try a chart again that has passed a limit.
func (r *release) render(ctx context.Context, how *rendering, values map[string]any) (map[string]string, error) {
	if err := cmp.Or(r.overLimit, ctx.Err()); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{
		Name:      cmp.Or(r.options().Name, "release-name"),
		Namespace: r.namespace(),
		Revision:  1,
		IsInstall: !how.isUpgrade,
		IsUpgrade: how.isUpgrade,
	}
	const skipSchema = true // a schema can fetch from any address
	input, err := util.ToRenderValuesWithSchemaValidation(how.chart, values, options, r.capabilities(), skipSchema)
	if err != nil {
		return nil, err
	}
	renderer := engine.Engine{CustomTemplateFuncs: withoutKeys(how.funcs)}
	texts, err := renderWithinLimits(ctx, renderer, how.chart, input)
	if errors.Is(err, errLimit) && how.plan == nil {
		r.overLimit = err
	}
	return texts, err
}

// namespace leaves the flag to the charts that are inputs themselves, like the values of flags.
func (r *release) namespace() string {
	if r.install != nil {
		return cmp.Or(r.install.Namespace, "default")
	}
	return cmp.Or(r.env.ChartFlags.Namespace, "default")
}

func (r *release) capabilities() *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	further := slices.Concat(r.env.ChartFlags.APIVersions, r.options().APIVersions)
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, further)
	if kubeVersion, err := common.ParseKubeVersion(r.kubeVersion); err == nil {
		capabilities.KubeVersion = *kubeVersion
	}
	return capabilities
}

// separator is where Helm splits documents. It needs no line end after it, and "{{-" often leaves none.
var separator = regexp.MustCompile(`(?m)^---[ \t]*`)

// renderedFile takes a template's name as Helm gives it: CHART/templates/FILE.
func (r *release) renderedFile(name, content string) *source.File {
	file := &source.File{Text: content, Owner: r, Template: name}
	if r.install != nil {
		// The installer is the place that the user has, and can change.
		file.InstalledBy = r.install.Installer
		file.Input = file.InstalledBy.File.Input
		file.Line = file.InstalledBy.Origin.Line
		return file
	}
	_, within, _ := strings.Cut(name, "/")
	in := source.Input{Path: r.input.Path + "/" + within, Name: r.input.Name + "/" + within, Prefix: r.input.Prefix}
	if r.input.Name == "." {
		in.Name = path.Clean(in.Name)
	}
	file.Input = in
	return file
}
