package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

func printWriteReport(t *terminal, report *mirror.WriteReport, opts mirror.WriteOptions) {
	verb := "wrote"
	switch {
	case !report.BundleChanged:
		verb = "nothing to do for"
	case opts.DryRun:
		verb = "would write"
	}
	printExcluded(t, report.Excluded)
	name := cmp.Or(opts.Output, mirror.DefaultOutput)
	size := units.Bytes(report.Size)
	t.summaryf("%s %s: %s, %s (%d bytes)\n", verb, name, contents(report.Record), size, report.Size)

	if opts.Split > 0 {
		volumes := len(report.Output) - 1
		checksumFile := report.Output[volumes]
		t.summaryf("in %s, with checksums in %s\n", units.Count(volumes, "volume"), checksumFile)
	}
	if len(opts.Signers.Rules) > 0 {
		t.summaryf(signedSummary, countSigned(report.Record))
	}
	if opts.Since != nil || report.IsDelta() {
		t.summaryf("leaves out %s that the base has\n", blobTotal(report.Omitted))
	}
	if len(report.Patches) > 0 {
		t.summaryf("%s\n", patchTotal(report.Patches))
	}
	if opts.Patch && opts.DryRun {
		t.summaryf("that size is an upper bound, since a dry run makes no patch\n")
	}
	for _, platform := range slices.Sorted(maps.Keys(report.Savings)) {
		t.summaryf("--platform %s would save %s\n", platform, units.Bytes(report.Savings[platform]))
	}
}

func printExcluded(t *terminal, names []string) {
	for _, name := range names {
		t.summaryf("excluded %s\n", name)
	}
}

func countSigned(rec *record.Record) int {
	count := 0
	for _, image := range rec.Images {
		count += min(len(image.Signers), 1)
	}
	for _, chart := range rec.Charts {
		count += min(len(chart.Signers), 1)
	}
	return count
}

func patchTotal(patches []record.Patch) string {
	var layers, size int64
	for _, patch := range patches {
		layers += patch.LayerSize
		size += patch.Size
	}
	return fmt.Sprintf("patches of %s stand in for %s of %s",
		units.Bytes(size), units.Count(len(patches), "layer"), units.Bytes(layers))
}

// contents counts what a record lists: "3 images, 1 chart".
func contents(rec *record.Record) string {
	attachments := map[string]bool{}
	for _, attachment := range rec.Attachments() {
		attachments[attachment.Digest] = true
	}
	counts := []string{units.Count(len(rec.Images), "image")}
	addIfAny := func(count int, noun string) {
		if count > 0 {
			counts = append(counts, units.Count(count, noun))
		}
	}
	addIfAny(len(attachments), "attachment")
	addIfAny(len(rec.Charts), "chart")
	addIfAny(len(rec.Files), "file")
	return strings.Join(counts, ", ")
}

// blobTotal sums up what a delta leaves out: "2 blobs (1.5 MB)".
func blobTotal(blobs []record.Omitted) string {
	var size int64
	for _, blob := range blobs {
		size += blob.Size
	}
	return units.Count(len(blobs), "blob") + " (" + units.Bytes(size) + ")"
}
