package fetch

import (
	"cmp"
	"context"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// shelves returns where to look for what has a source's name, in order. The last is the source itself.
func (f *Fetcher) shelves(source ref.Ref) []shelf {
	return append(f.siteShelves(source), f.registry(source))
}

func (f *Fetcher) siteShelves(source ref.Ref) []shelf {
	if !f.opts.InSite {
		return nil
	}
	shelves := []shelf{{f: f, name: source, bundled: f.bundled(source), inSite: true}}
	if f.opts.Mapping == nil || f.opts.Site == nil {
		return shelves
	}
	if target, err := f.opts.Mapping.Target(source); err == nil {
		shelves = append(shelves, shelf{f: f, name: target, inSite: true})
	}
	return shelves
}

// find looks for a chart in the site, and then calls upstream.
func (f *Fetcher) find(ctx context.Context, want wanted, upstream func(wanted) (*Chart, error)) (*Chart, error) {
	asked := want.version
	chart, notInSite := f.findInSite(ctx, &want)
	if chart == nil {
		var err error
		if chart, err = upstream(want); err != nil {
			return nil, hint.Wrap(err).WithDetails(notInSite...)
		}
	}
	chart.asked = asked
	return chart, nil
}

// findInSite returns the chart, or why each place does not give it. The first place that knows a version settles
// it, since a delta lists charts whose archives it leaves to its base.
func (f *Fetcher) findInSite(ctx context.Context, want *wanted) (chart *Chart, reasons []string) {
	for _, from := range f.siteShelves(want.name) {
		tag, err := f.tagIn(ctx, from, *want)
		if err == nil {
			want.version = cmp.Or(tag, want.version)
			chart, err = f.chartIn(ctx, from, *want)
		}
		if err == nil {
			return chart, nil
		}
		if from.bundled == nil {
			reasons = append(reasons, "nor does the site's registry give it: "+err.Error())
		} else if len(f.opts.Bundles) > 0 {
			reasons = append(reasons, "nor do the bundles give it: "+err.Error())
		}
	}
	return nil, reasons
}

func (f *Fetcher) inSitesRegistry(name ref.Ref) bool {
	return f.opts.Mapping != nil && f.opts.Mapping.Contains(name)
}

func (f *Fetcher) remember(source ref.Ref) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seenNames = append(f.seenNames, source)
}

// sourceOf returns the source of a name in the site's registry, and any other name as it is.
func (f *Fetcher) sourceOf(name ref.Ref) ref.Ref {
	if !f.inSitesRegistry(name) {
		return name
	}
	f.mu.Lock()
	known := slices.Concat(f.seenNames, f.opts.Bundles.Refs())
	f.mu.Unlock()
	for _, chart := range f.opts.Bundles.Charts() {
		known = append(known, chart.Ref)
	}
	if source, ok := f.opts.Mapping.Source(name, known...); ok {
		return source
	}
	return name
}

// rewrittenChart is for an address in the site's registry.
func (f *Fetcher) rewrittenChart(ctx context.Context, want wanted) (*Chart, error) {
	want.name = f.sourceOf(want.name)
	if seen := f.seenChart(want.isAnsweredBy); seen != nil {
		return seen, nil
	}
	return f.find(ctx, want, func(want wanted) (*Chart, error) {
		chart, err := f.chartIn(ctx, f.registry(want.name), want)
		if err == nil || f.inSitesRegistry(want.name) {
			return chart, err
		}
		// The name does not tell whether the source is a registry or a chart repository.
		if chart, err := f.webChart(ctx, want); err == nil {
			return chart, nil
		}
		return nil, err
	})
}

// isAnsweredBy reports whether the same question has led to a chart before its address was rewritten.
func (w wanted) isAnsweredBy(chart *Chart) bool {
	isSameVersion := chart.asked == w.version || chart.Ref.Tag == asTag(w.version)
	isSameName := chart.Ref.Repository() == w.name.Repository() && chart.Ref.Digest == w.name.Digest
	return isSameName && isSameVersion
}

// seenChart returns a copy of a chart that has been fetched, or nil.
func (f *Fetcher) seenChart(fits func(*Chart) bool) *Chart {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.seenCharts, fits); i >= 0 {
		return new(*f.seenCharts[i])
	}
	return nil
}

// webChart fetches a chart from the web server that its name was made from.
func (f *Fetcher) webChart(ctx context.Context, want wanted) (*Chart, error) {
	name := path.Base(want.name.Path)
	repository := f.repositoryFor(want.name)
	for _, chart := range f.opts.Bundles.Charts() {
		if chart.Ref.Repository() != want.name.Repository() || !IsWebAddress(chart.Source) {
			continue
		}
		if !namesArchive(chart.Source) {
			folder, file := path.Split(chart.Source)
			name, _, _ = strings.Cut(file, "@")
			repository = f.repositoryAt(folder)
		} else if chart.Ref.Tag == asTag(want.version) {
			return f.archiveChart(ctx, chart.Source)
		}
	}
	chart, err := f.indexedChart(ctx, repository, name, want)
	if err != nil {
		return nil, err
	}
	chart.Source = repository.URL.JoinPath(name).String()
	return chart, nil
}

// repositoryFor returns the repository whose charts get names like this one. It is taken to have TLS, unless Helm
// knows better or it is on this machine.
func (f *Fetcher) repositoryFor(name ref.Ref) helmRepository {
	for _, known := range f.helmRepos() {
		if nameUnder(known.URL.Host, known.URL.Path, path.Base(name.Path)).Repository() == name.Repository() {
			return known
		}
	}
	host, _, _ := net.SplitHostPort(name.Host)
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return newHelmRepository(repositoryOf(name, "http"))
	}
	return newHelmRepository(repositoryOf(name, "https"))
}
