package manifests

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Chart is a Helm chart that the inputs hold or name.
type Chart struct {
	Name, Version string
	Source        string // the path, relative to the input given, or the address that it came from
	Archive       []byte // the chart as a .tgz

	// Ref is the source's name of a chart that was fetched. Artifact is its manifest, if it came from a registry.
	Ref, Artifact ref.Ref
	// Rewritten is set if the inputs name it in the site's registry.
	Rewritten bool
	// Provenance is the .prov file that a repository has for it, once FetchProvenance has been called.
	Provenance []byte
}

// Carried is a file on this host that is to cross: a Git bundle, or a download. It lasts until Result.Close.
type Carried struct {
	Name string // in the bundle
	URL  string // of its source, with no login
	Path string
}

// Attachment is a file that a list names.
type Attachment struct {
	Source string // a URL, or a path on this host
	Name   string // in the bundle
	SHA256 string // in hexadecimal, or ""
}

func newChart(found source.Chart) Chart {
	chart := Chart{Name: found.Name, Version: found.Version, Source: found.Source, Archive: found.Archive}
	if fetched := found.Fetched; fetched != nil {
		chart.Source = fetched.Source
		chart.Archive = fetched.Archive
		chart.Ref = fetched.Ref
		chart.Artifact = fetched.Artifact
		chart.Rewritten = fetched.Rewritten
	}
	return chart
}

// FetchProvenance sets the Provenance of the charts that came from web servers.
func (r *Result) FetchProvenance(ctx context.Context) error {
	var group errgroup.Group
	for i := range r.Charts {
		chart := &r.Charts[i]
		group.Go(func() (err error) {
			chart.Provenance, err = r.scan.env.Fetcher.Provenance(ctx, chart.Ref)
			return err
		})
	}
	return group.Wait()
}

// Carried returns what the install reads from Git and web servers, by name. It fetches the history of each commit.
func (r *Result) Carried(ctx context.Context) ([]Carried, error) {
	packed, err := r.scan.env.Fetcher.Pack(ctx, r.scan.found.Commits, r.scan.found.Downloads)
	var carried []Carried
	for _, file := range packed {
		carried = append(carried, Carried(file))
	}
	slices.SortFunc(carried, func(a, b Carried) int { return cmp.Compare(a.Name, b.Name) })
	return carried, err
}

// Unbundled names the commits and downloads that a scan in the site has found only at their sources, although it
// was given bundles.
func (r *Result) Unbundled() []string {
	if r.scan == nil {
		return nil
	}
	var names []string
	for _, commit := range r.scan.found.Commits {
		if r.scan.env.Fetcher.LacksCommit(commit) {
			names = append(names, fmt.Sprintf("the commit %.12s of %s", commit.Hash, commit.Repository))
		}
	}
	for _, file := range r.scan.found.Downloads {
		if r.scan.env.Fetcher.LacksFile(file) {
			names = append(names, "the file "+file.URL)
		}
	}
	for _, attachment := range r.Attachments {
		if r.scan.InSite && len(r.scan.Bundles) > 0 && !r.scan.Bundles.MentionsFile(attachment.Name) {
			names = append(names, "the file "+attachment.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Resolved returns what each version range and Git revision has come to, for a lock and Options.Locked.
func (r *Result) Resolved() map[string]string { return r.scan.env.Fetcher.Resolved() }

// Close removes what the scan has unpacked. The result can then be read, but not repointed or carried.
func (r *Result) Close() error {
	if r.scan == nil {
		return nil
	}
	return r.scan.env.Fetcher.Close()
}
