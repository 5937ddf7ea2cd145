package pack

import (
	"context"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// takeUnchanged gives a chart the manifest that its registry has for it, and its signatures.
func (p *packer) takeUnchanged(ctx context.Context, chart *packedChart, given Chart) error {
	original := newResolution(record.Need{Ref: given.Artifact})
	if err := original.resolve(ctx, p.source, Selection{NoSignatures: p.opts.NoSignatures}, p.opts.Lock); err != nil {
		return failure.About("the chart "+given.Ref.String(), err)
	}
	chart.original = original
	chart.manifest = original.manifests[digest.Digest(original.Digest)]
	chart.Attachments = original.Attachments
	chart.blobs = [][]byte{given.Archive}
	return nil
}

// checkChartRefs refuses two charts that have come to one source's name.
func checkChartRefs(charts []*packedChart) error {
	var errs []error
	sources := map[ref.Ref]string{}
	for _, chart := range charts {
		if other, taken := sources[chart.Ref]; taken && chart.Fetched() {
			const format = "the charts %s and %s differ, and would both load as %s"
			errs = append(errs, hint.Errorf(format, other, chart.Source, chart.Ref).
				WithFix("take both from one address"))
		}
		sources[chart.Ref] = chart.Source
	}
	return errors.Join(errs...)
}

// resolutions returns all that is read from registries: the images, and the charts that cross unchanged.
func (p *packer) resolutions() []*resolution {
	all := slices.Clone(p.images)
	for _, chart := range p.charts {
		if chart.original != nil {
			all = append(all, chart.original)
		}
	}
	return all
}

// failedCharts returns the errors of the charts that have lost a blob. No bundle is written without one.
func (p *packer) failedCharts() error {
	var errs []error
	for _, chart := range p.charts {
		if chart.original != nil {
			errs = append(errs, failure.About("the chart "+chart.Names()[0], chart.original.err))
		}
	}
	return errors.Join(errs...)
}

// needsChartNames reports whether a reader that knows only R/charts/NAME would lose a chart or a signature.
func needsChartNames(charts []record.Chart) bool {
	manifests := map[string]string{}
	for _, chart := range charts {
		name := chart.File().Name
		isOther := manifests[name] != "" && manifests[name] != chart.Manifest
		if isOther || len(chart.Attachments) > 0 {
			return true
		}
		manifests[name] = chart.Manifest
	}
	return false
}
