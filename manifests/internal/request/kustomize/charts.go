package kustomize

// This file renders a kustomization's helmCharts, for which Kustomize would run helm.

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// renderCharts returns a resource for each chart that renders.
func (l *localizer) renderCharts(root *yamldoc.Node) []any {
	var resources []any
	for i, entry := range root.Get("helmCharts").Items() {
		text, err := l.renderChart(entry, cmp.Or(root.Text("helmGlobals", "chartHome"), "charts"))
		if err != nil {
			l.skip(entry, hint.Errorf("the chart %s is not rendered: %w", entry.Text("name"), err))
			continue
		}
		name := fmt.Sprintf("%s/chart-%d.yaml", copiesFolder, i)
		in := l.file.Input
		in.Outside = true // what a chart renders is in no file
		l.added[filepath.Join(l.folder, name)] = &source.File{Input: in, Text: text, Line: entry.Line()}
		resources = append(resources, name)
	}
	return resources
}

func (l *localizer) renderChart(entry *yamldoc.Node, chartHome string) (string, error) {
	values, err := l.chartValues(entry)
	if err != nil {
		return "", err
	}
	release := &helm.Install{
		Installer:   source.NewEntry(l.file, entry, "the chart", entry.Text("name")),
		Name:        entry.Text("releaseName"),
		Namespace:   entry.Text("namespace"),
		KubeVersion: entry.Text("kubeVersion"),
		APIVersions: entry.Get("apiVersions").Texts(),
		SkipCRDs:    !source.IsTrue(entry.Text("includeCRDs")),
		Values:      values,
	}
	if entry.Text("repo") == "" {
		release.Tree = l.tree().With(l.fetched...)
		release.Path = path.Join(release.Tree.NameOf(l.file.Parent()), chartHome, entry.Text("name"))
	} else {
		release.Address = fetch.ChartAddress{
			Repository: entry.Text("repo"),
			Name:       entry.Text("name"),
			Version:    entry.Text("version"),
		}
		release.Repoint = func(to helm.SiteChart, edits *source.Edits) { l.repointChart(entry, to, edits) }
	}
	return release.Template(l.ctx, l.env, &l.build.remote)
}

// chartValues returns the values in Kustomize's order, the weakest first.
func (l *localizer) chartValues(entry *yamldoc.Node) ([]helm.Values, error) {
	fromFile, err := l.valuesFiles(entry.Get("valuesFile"))
	if err != nil {
		return nil, err
	}
	additional, err := l.valuesFiles(entry.Get("additionalValuesFiles").Items()...)
	inline := []helm.Values{helm.Inline(l.file, entry, "valuesInline")}
	switch entry.Text("valuesMerge") {
	case "merge":
		return slices.Concat(inline, fromFile, additional), err
	case "replace":
		return slices.Concat(inline, additional), err
	default:
		return slices.Concat(fromFile, inline, additional), err
	}
}

func (l *localizer) valuesFiles(names ...*yamldoc.Node) ([]helm.Values, error) {
	var values []helm.Values
	for _, name := range names {
		if name.Empty() {
			continue
		}
		file, err := l.valuesFile(name)
		if err != nil {
			return nil, err
		}
		values = append(values, helm.File(file))
	}
	return values, nil
}

func (l *localizer) valuesFile(name *yamldoc.Node) (*source.File, error) {
	if !webAddress.MatchString(name.Value) {
		return l.read(filepath.Join(l.folder, name.Value))
	}
	local, err := l.download(name)
	return l.added[filepath.Join(l.folder, local)], err
}

func (l *localizer) repointChart(entry *yamldoc.Node, to helm.SiteChart, edits *source.Edits) {
	to.SetParts(entry.Get("repo"), entry.Get("name"), entry.Get("version"), edits.YAML(l.file))
	to.ReportPlainHTTP(l.file.Origin(entry.Line(), "", ""), "Kustomize", edits)
}
