package fetch

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxChart is Helm's own limit on a chart.
const maxChart = 100 << 20

// ChartAddress names a chart.
type ChartAddress struct {
	// Repository is http(s)://…, oci://…, or a name that Helm knows: NAME, @NAME or alias:NAME. It is "" if Name is
	// a whole address: oci://HOST/PATH[:VERSION][@DIGEST], the URL of a .tgz, or REPOSITORY/NAME[@VERSION].
	Repository string
	Name       string
	// Version is exact, a range, or "" for the newest release. One in Name goes first.
	Version string
}

// Chart is a chart that has been fetched.
type Chart struct {
	Name, Version string
	Source        string // its address, with no login
	// Ref is the name of its source, with the tag that it loads under. It has a digest if the address had.
	Ref     ref.Ref
	Archive []byte
	// Artifact is the chart's manifest, by digest, if it came from a registry.
	Artifact ref.Ref
	// Rewritten is set if the address was in the site's registry.
	Rewritten bool

	asked    string   // the version, as the address gave it
	location *webFile // of the archive, if it came from a web server
}

// whole returns the address in one piece, without the version.
func (a ChartAddress) whole() string {
	if a.Repository == "" {
		return a.Name
	}
	repository := strings.TrimPrefix(strings.TrimPrefix(a.Repository, "@"), "alias:")
	repository, query, hasQuery := strings.Cut(repository, "?")
	whole := strings.TrimRight(repository, "/") + "/" + a.Name
	if hasQuery {
		return whole + "?" + query
	}
	return whole
}

// Chart fetches a chart.
func (f *Fetcher) Chart(ctx context.Context, address ChartAddress) (*Chart, error) {
	address = ChartAddress{Name: address.whole(), Version: strings.TrimSpace(address.Version)}
	return f.charts.get(address, func() (*Chart, error) {
		chart, err := f.chartAt(ctx, address.Name, address.Version)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch the chart %s: %w", redact.Address(address.Name), err)
		}
		chart.Source = cmp.Or(chart.Source, redact.Address(address.Name))
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seenCharts = append(f.seenCharts, chart)
		f.seenNames = append(f.seenNames, chart.Ref)
		return chart, nil
	})
}

func (f *Fetcher) chartAt(ctx context.Context, address, version string) (*Chart, error) {
	if name, ok := strings.CutPrefix(address, "oci://"); ok {
		return f.registryChart(ctx, name, version)
	}
	// What is no URL is taken apart below, and a part of a login would no longer look like one.
	if _, err := redact.ParseURL(address); err != nil && IsWebAddress(address) {
		return nil, err
	}
	if namesArchive(address) && IsWebAddress(address) {
		return f.archiveChart(ctx, address)
	}
	location, query, _ := strings.Cut(address, "?")
	repository, name := path.Split(location)
	name, written, _ := strings.Cut(name, "@")
	version = cmp.Or(written, version)
	if IsWebAddress(repository) {
		return f.repositoryChart(ctx, f.repositoryAt(repository+"?"+query), name, version)
	}
	return f.aliasChart(ctx, address, name, version)
}

// aliasChart is for ALIAS/NAME. In the site, Helm need not know the alias: a bundle tells what it stood for.
func (f *Fetcher) aliasChart(ctx context.Context, address, name, version string) (*Chart, error) {
	known, err := f.repositoryCalled(path.Dir(redact.Address(address)))
	if err == nil {
		return f.repositoryChart(ctx, known, name, version)
	}
	if bundled, ok := f.bundledFrom(address); ok {
		return f.find(ctx, wanted{name: bundled, version: version}, func(wanted) (*Chart, error) { return nil, err })
	}
	return nil, err
}

// IsWebAddress tells an address on the web from a path.
func IsWebAddress(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

func namesArchive(address string) bool {
	location, _, _ := strings.Cut(address, "?")
	return strings.HasSuffix(location, ".tgz") || strings.HasSuffix(location, ".tar.gz")
}

// readChart takes a chart's name and version from its archive.
func readChart(path string) (*Chart, error) {
	archive, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var metadata struct{ Name, Version string }
	if err := decodeChartFile(archive, &metadata); err != nil {
		return nil, hint.Errorf("it is not a valid chart: %w", err).WithFix("check the address")
	}
	return &Chart{Name: metadata.Name, Version: metadata.Version, Archive: archive}, nil
}

func decodeChartFile(archive []byte, into any) error {
	content, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	entries := tar.NewReader(io.LimitReader(content, maxChart))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return errors.New("it has no Chart.yaml")
		}
		if err != nil {
			return err
		}
		if _, name, _ := strings.Cut(path.Clean(header.Name), "/"); name == "Chart.yaml" {
			return yaml.NewDecoder(entries).Decode(into)
		}
	}
}
