package preflight

// This file looks for the inputs' charts, and for what else they read from other hosts.

import (
	"context"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// expectCharts names the inputs' charts. Only a pin has a digest, since a chart whose values were rewritten has
// another. A fetched chart is expected under its source's name alone.
func (c *checker) expectCharts(ctx context.Context, charts []manifests.Chart) ([]mirror.Expected, error) {
	wanted := &record.Record{}
	for _, chart := range charts {
		entry := record.Chart{Name: chart.Name, Version: chart.Version, Ref: chart.Ref, Manifest: chart.Ref.Digest}
		if !entry.Fetched() || !c.shortNameServes(ctx, chart, entry.Tag()) {
			wanted.Charts = append(wanted.Charts, entry)
		}
	}
	expected, err := mirror.Expect(record.Set{wanted}, c.Mapping)
	isSpare := func(e mirror.Expected) bool { return e.Chart.Fetched() && e.Source == ref.Ref{} }
	return slices.DeleteFunc(expected, isSpare), err
}

// shortNameServes reports whether a chart has come in a bundle that gave it no other name than R/charts/NAME, as
// those of earlier releases do. That will do until an input asks for another name in the site.
func (c *checker) shortNameServes(ctx context.Context, chart manifests.Chart, tag string) bool {
	name, err := c.Mapping.Chart(chart.Name, tag)
	if err != nil || chart.Rewritten || c.Mapping.Contains(chart.Artifact) {
		return false
	}
	held, err := c.registryManifest(ctx, name)
	isRepacked := err == nil && held.Digest.String() != chart.Artifact.Digest
	return isRepacked && oci.Lists(held.Blobs, digest.FromBytes(chart.Archive))
}

// lookForCharts sees that the bundles have each chart of the inputs, where no registry is asked.
func (c *checker) lookForCharts(charts []manifests.Chart) {
	if c.Client != nil {
		return
	}
	carried := c.Bundles.Charts()
	reported := map[string]bool{}
	for _, chart := range charts {
		isSitesOwn := c.Mapping != nil && c.Mapping.Contains(chart.Ref)
		isIt := func(entry record.Chart) bool { return isChart(entry, chart) }
		key := chart.Source + " " + chart.Version
		if isSitesOwn || reported[key] || slices.ContainsFunc(carried, isIt) {
			continue
		}
		reported[key] = true
		c.report.add(Problem{
			Code:    ImageMissing,
			Message: fmt.Sprintf("the bundle lacks the chart %s %s", chart.Name, chart.Version),
			Fix:     missingChartFix,
			Origins: []record.Origin{{File: chart.Source}},
		})
	}
}

func isChart(carried record.Chart, chart manifests.Chart) bool {
	if carried.Name != chart.Name || carried.Version != chart.Version {
		return false
	}
	if !carried.Fetched() || chart.Ref == (ref.Ref{}) {
		return !chart.Rewritten
	}
	if chart.Ref.Digest != "" {
		return carried.Ref.Repository() == chart.Ref.Repository() && carried.Manifest == chart.Ref.Digest
	}
	return carried.Ref.Repository() == chart.Ref.Repository() && carried.Ref.Tag == chart.Ref.Tag
}

// reportUnbundled takes the commits and files that only their sources have.
func (c *checker) reportUnbundled(names []string) {
	for _, name := range names {
		c.report.add(Problem{
			Code:    ImageMissing,
			Message: "the bundle lacks " + name,
			Fix:     "bundle these inputs again; with a delta, give its base too",
		})
	}
}
