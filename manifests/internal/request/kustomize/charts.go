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
		l.added[filepath.Join(l.folder, name)] = renderedFor(l.file, entry.Line(), text)
		resources = append(resources, name)
	}
	return resources
}

// addInstallersChart does nothing unless the installer builds the kustomization over a chart.
func (d *disk) addInstallersChart(fields map[string]any) error {
	if d.install == nil || d.install.Chart == nil {
		return nil
	}
	text, err := d.install.Chart.Template(d.ctx, d.env, &d.build.remote)
	if err != nil {
		return err
	}
	const name = copiesFolder + "/chart.yaml"
	d.added[filepath.Join(d.top, name)] = renderedFor(d.install.Installer.File, d.install.Installer.Origin.Line, text)
	resources, _ := fields["resources"].([]any)
	fields["resources"] = append([]any{name}, resources...)
	return nil
}

// renderedFor returns what a chart has rendered for a line of a file. No rewrite can change it, since it is in no file.
func renderedFor(file *source.File, line int, text string) *source.File {
	in := file.Input
	in.Outside = true
	return &source.File{Input: in, Text: text, Line: line}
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
	switch merge := entry.Text("valuesMerge"); {
	case merge == "merge":
		return slices.Concat(inline, fromFile, additional), err
	case merge == "replace" && !entry.Get("valuesInline").Empty():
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
