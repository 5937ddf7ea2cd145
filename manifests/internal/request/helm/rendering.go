package helm

import (
	"context"
	"errors"
	"slices"
	"text/template"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm/features"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// rendering is one of the ways in which a release is rendered: as it is, as an upgrade, or with features switched on.
type rendering struct {
	// chart has the subcharts that are on.
	chart     *chart.Chart
	isUpgrade bool
	// plan is nil unless features are switched on. switches are its settings.
	plan     *features.Plan
	switches []setting
	// funcs replace some of Helm's.
	funcs template.FuncMap

	crds map[string]string
	// unpatched are the texts that a post-renderer was last given, by template.
	unpatched map[string]string

	// only holds the templates that count, or is nil if all do.
	only map[string]bool
	// findings is how many of the release's come from this rendering.
	findings int
}

// counted drops the files that add nothing to the renderings before this one.
func (how *rendering) counted(files []*source.File) []*source.File {
	if how.only == nil {
		return files
	}
	return slices.DeleteFunc(files, func(file *source.File) bool { return !how.only[file.Template] })
}

// keep makes a rendering one of the release's, and returns the files of it that are to be read.
func (r *release) keep(how *rendering, files []*source.File) []*source.File {
	files = how.counted(files)
	if len(files) == 0 {
		return nil
	}
	r.renderings = append(r.renderings, how)
	for _, file := range files {
		r.renderingOf[file] = how
	}
	return files
}

// findingsWith returns what the findings of a rendering would be under other values.
func (r *release) findingsWith(ctx context.Context, how *rendering, values map[string]any) ([]*source.Finding, error) {
	files, err := r.template(ctx, how, values)
	if err != nil {
		return nil, err
	}
	found := r.search(how.counted(files)...)
	how.dropStandIns(found)
	return found.Findings, errors.Join(found.Errors...)
}

// foundWith returns all that the release would add to the scan under other values.
func (r *release) foundWith(ctx context.Context, values map[string]any) (*source.Found, error) {
	all := &source.Found{}
	adopted := newAdopted()
	for _, how := range r.renderings {
		files, err := r.template(ctx, how, values)
		if err != nil {
			return nil, err
		}
		for _, file := range how.counted(files) {
			found := r.search(file)
			how.dropStandIns(found)
			adopted.add(how, file, found)
			all.Merge(found)
		}
	}
	return all, errors.Join(all.Errors...)
}

// withSwitches returns some values with those that switch a rendering's features on.
func (r *release) withSwitches(values map[string]any, switches []setting) map[string]any {
	for _, set := range switches {
		// Helm replaces lists, so a switch within one takes along the rest of it.
		list := set.path.beforeList()
		if len(list) < len(set.path) && valueAt(values, list) == nil {
			values = with(values, setting{list, valueAt(r.everyValue, list)})
		}
		values = with(values, set)
	}
	return values
}

// renderingWith returns the rendering that has the finding with an index.
func (r *release) renderingWith(index int) *rendering {
	for _, how := range r.renderings {
		if index -= how.findings; index < 0 {
			return how
		}
	}
	return nil
}

// partOf returns a rendering's part of a list that is in the order of the release's findings.
func (r *release) partOf(findings []*source.Finding, how *rendering) []*source.Finding {
	for _, before := range r.renderings[:slices.Index(r.renderings, how)] {
		findings = findings[before.findings:]
	}
	return findings[:how.findings]
}
