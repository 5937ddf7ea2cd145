package helm

import (
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// SiteChart is where a chart is in the site's registry: at oci://PARENT/NAME, under its version.
type SiteChart struct {
	Parent, Name, Version string
	// PlainHTTP is set if the registry has no TLS.
	PlainHTTP bool
}

// URL returns the chart's whole address, with no version.
func (c SiteChart) URL() string { return "oci://" + c.Parent + "/" + c.Name }

// SetVersion corrects an exact version that a repository's index took loosely, such as 1.2.0 for v1.2.0, since
// a registry will not. It leaves a range, and takes nil.
func (c SiteChart) SetVersion(version *yamldoc.Node, editor *yamldoc.Editor) {
	if version.Empty() {
		return
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version.Value, "v")); err == nil {
		editor.Set(version, c.Version)
	}
}

// SetURL is for an installer that takes a chart in a registry by its whole address, and then no repository.
// blank is the field that must be empty for that, and may be nil.
func (c SiteChart) SetURL(url, blank *yamldoc.Node, editor *yamldoc.Editor) {
	editor.Set(url, c.URL())
	if !blank.Empty() {
		editor.Set(blank, "")
	}
}

// SetParts is for an installer that takes a registry as it takes a repository: beside the chart's name and version.
func (c SiteChart) SetParts(repository, name, version *yamldoc.Node, editor *yamldoc.Editor) {
	editor.Set(repository, "oci://"+c.Parent)
	editor.Set(name, c.Name)
	c.SetVersion(version, editor)
}

// PutVersion is SetVersion for the key of a map, which it adds if it is absent. The address may have held the version.
func (c SiteChart) PutVersion(parent *yamldoc.Node, key string, editor *yamldoc.Editor) {
	if parent.Get(key).Empty() {
		editor.Put(parent, c.Version, key)
	}
	c.SetVersion(parent.Get(key), editor)
}

// ReportPlainHTTP reports a gap if the registry has no TLS. It is for an installer whose file has no setting for that.
func (c SiteChart) ReportPlainHTTP(at record.Origin, installer string, edits *source.Edits) {
	if !c.PlainHTTP {
		return
	}
	edits.Gapf(record.GapNotRepointed, at, "%s cannot be told to get the chart %s by plain HTTP", installer, c.Name).
		WithFix("give the registry a certificate; or see to it in another way, and accept this gap")
}

// carried returns a chart that something else has asked for, as a bundle is to carry it.
func carried(chart *fetch.Chart) source.Chart {
	return source.Chart{
		Name:     chart.Name,
		Version:  chart.Version,
		Source:   chart.Source,
		Path:     chart.Source,
		Archive:  chart.Archive,
		Indirect: true,
		Fetched:  chart,
	}
}

// chartLink takes a nil repoint for a place that cannot be edited.
func chartLink(
	env *source.Env, chart *fetch.Chart, at record.Origin, repoint func(SiteChart, *source.Edits),
) source.Link {
	link := source.Link{At: at, What: "the chart " + chart.Name}
	link.Repoint = func(to source.Sources, edits *source.Edits) error {
		site, err := siteChart(env, chart, to)
		if err != nil {
			return hint.Wrap(err).WithDetails("needed by " + at.String())
		}
		if repoint != nil {
			repoint(site, edits)
		} else if !strings.HasPrefix(chart.Source, site.URL()) {
			edits.Gapf(record.GapNotRepointed, at, "the chart %s is still read from outside", chart.Name).
				WithFix("give it the address %s by hand", site.URL())
		}
		return nil
	}
	return link
}

func siteChart(env *source.Env, chart *fetch.Chart, to source.Sources) (SiteChart, error) {
	if env.Fetcher.Lacks(chart) {
		return SiteChart{}, hint.Errorf("the bundle lacks the chart %s %s", chart.Name, chart.Version).
			WithFix("bundle these inputs again")
	}
	target, err := to.Mapping.Target(chart.Ref)
	parent, name := path.Split(target.Repository())
	return SiteChart{Parent: path.Clean(parent), Name: name, Version: chart.Version, PlainHTTP: to.PlainHTTP}, err
}
