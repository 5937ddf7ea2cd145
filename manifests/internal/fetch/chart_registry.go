package fetch

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// ErrNotChart is the kind of error for an image or an artifact that was asked for as a chart.
var ErrNotChart = errors.New("not a Helm chart")

// wanted is a chart that is being looked for.
type wanted struct {
	name    ref.Ref // of its source; with a tag and a digest only if it is pinned
	version string
}

// registryChart takes HOST/PATH[:VERSION][@DIGEST].
func (f *Fetcher) registryChart(ctx context.Context, address, version string) (*Chart, error) {
	want, err := parseRegistryChart(address, version)
	if err != nil {
		return nil, err
	}
	if f.inSitesRegistry(want.name) {
		chart, err := f.rewrittenChart(ctx, want)
		if err != nil {
			return nil, err
		}
		chart.Rewritten = true
		return chart, nil
	}
	return f.find(ctx, want, func(want wanted) (*Chart, error) { return f.chartIn(ctx, f.registry(want.name), want) })
}

func parseRegistryChart(address, version string) (wanted, error) {
	if redact.HasLogin("oci://" + address) {
		return wanted{}, hint.Errorf("an oci:// address cannot hold a login").
			WithFix("log in with 'helm registry login', or give --authfile")
	}
	// Flux and Argo CD take a digest where a version goes.
	if before, pin, ok := strings.Cut(version, "sha256:"); ok && !strings.Contains(address, "@") {
		address += "@sha256:" + pin
		version = strings.TrimSuffix(before, "@")
	}
	name, err := ref.Parse(asTag(address))
	if err != nil {
		return wanted{}, err
	}
	unpinned, _, _ := strings.Cut(asTag(address), "@")
	if strings.HasSuffix(unpinned, ":"+name.Tag) {
		return wanted{name: name, version: name.Tag}, nil
	}
	name.Tag = ""
	return wanted{name: name, version: version}, nil
}

// tagIn returns the tag that a shelf has for the chart. It is "" for a chart that only a digest names.
func (f *Fetcher) tagIn(ctx context.Context, from shelf, want wanted) (string, error) {
	if want.name.Tag != "" || want.name.Digest != "" {
		return want.name.Tag, nil
	}
	if !isRange(want.version) && !from.inSite {
		return asTag(want.version), nil
	}
	return f.Resolve(want.question(), func() (string, error) {
		tags, err := from.tags(ctx)
		if err != nil && !isRange(want.version) {
			return asTag(want.version), nil // a registry need not list its tags
		}
		if err != nil {
			return "", err
		}
		return chooseVersion(tags, want.version)
	})
}

func (w wanted) question() string {
	return "chart " + w.name.Repository() + " " + cmp.Or(w.version, "*")
}

func (f *Fetcher) chartIn(ctx context.Context, from shelf, want wanted) (*Chart, error) {
	tag, err := f.tagIn(ctx, from, want)
	if err != nil {
		return nil, err
	}
	manifest, err := from.manifest(ctx, cmp.Or(want.name.Digest, tag))
	if err != nil {
		return nil, err
	}
	layer, ok := layerOf(manifest, chartLayer)
	if !ok {
		// Helm wrote this type before 3.7, and still reads it.
		layer, ok = layerOf(manifest, "application/tar+gzip")
	}
	if !ok {
		return nil, hint.Errorf("it is %w", ErrNotChart).WithFix("name an image or another artifact with --image")
	}
	blob, err := from.blob(ctx, layer, maxChart)
	if err != nil {
		return nil, err
	}
	chart, err := readChart(blob.path)
	if err != nil {
		return nil, err
	}
	chart.Ref = want.name
	chart.Ref.Tag = cmp.Or(tag, asTag(chart.Version))
	chart.Artifact = ref.Ref{Host: from.name.Host, Path: from.name.Path, Digest: manifest.Digest.String()}
	return chart, nil
}
