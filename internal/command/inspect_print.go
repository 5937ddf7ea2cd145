package command

import (
	"cmp"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/listing"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// shownOrigins keeps an image that a hundred files use from filling the screen.
const shownOrigins = 3

func printRecord(t *terminal, rec *record.Record) {
	for _, image := range rec.Images {
		printRecordedImage(t, image)
	}
	for _, chart := range rec.Charts {
		printRecordedChart(t, chart)
	}
	for _, file := range rec.Files {
		t.printf("file %s\n", file.Name)
		t.printf("  %s\n  %s\n", file.Digest, sizeFrom(file.Size, file.Source))
	}
	for _, image := range rec.Absent {
		t.printf("absent: %s\n  %s\n", image.Ref, image.Reason)
		printReasons(t, image.Need)
	}
	for _, file := range rec.AbsentFiles {
		t.printf("absent: file %s\n  %s: %s\n", file.Name, file.Source, file.Reason)
	}
	for _, gap := range rec.Gaps {
		state := "gap"
		if gap.Accepted {
			state = "accepted gap"
		}
		t.printf("%s: %s\n  %s: %s\n", state, gap.Code, gap.Origin(), hint.Format(gap.Message, gap.Fix))
	}
}

func printRecordedImage(t *terminal, image record.Image) {
	t.printf("%s\n  %s\n", image.Ref, image.Digest)
	if image.Digest != image.SourceDigest {
		t.printf("  was %s\n", image.SourceDigest)
	}
	t.printf("  %s, %s\n", units.Bytes(image.Size), cmp.Or(record.JoinPlatforms(image.Platforms), "an artifact"))
	if image.Saved > 0 {
		t.printf("  patches save %s\n", units.Bytes(image.Saved))
	}
	if without := sparsePlatforms(image); len(without) > 0 {
		t.printf("  sparse: without %s\n", record.JoinPlatforms(without))
	}
	printAttachments(t, image.Attachments, image.Signers)
	printReasons(t, image.Need)
}

func printRecordedChart(t *terminal, chart record.Chart) {
	t.printf("chart %s %s\n", chart.Name, chart.Version)
	t.printf("  %s\n  %s\n", chart.Digest, sizeFrom(chart.Size, chart.Source))
	if chart.Fetched() {
		t.printf("  loads as %s\n", chart.Ref)
	}
	printAttachments(t, chart.Attachments, chart.Signers)
}

func printAttachments(t *terminal, attachments []record.Attachment, signers []record.Signer) {
	if len(attachments) > 0 {
		t.printf("  with %s (signatures, attestations, SBOMs)\n", units.Count(len(attachments), "attachment"))
	}
	for _, signer := range signers {
		t.printf("  signed by %s\n", signer)
	}
}

// sparsePlatforms returns the platforms whose blobs are left out.
func sparsePlatforms(image record.Image) []record.Platform {
	var platforms []record.Platform
	for _, child := range image.Sparse {
		if child.Platform != (record.Platform{}) {
			platforms = append(platforms, child.Platform)
		}
	}
	return platforms
}

func sizeFrom(size int64, source string) string {
	if source == "" {
		return units.Bytes(size)
	}
	return units.Bytes(size) + ", from " + source
}

func printReasons(t *terminal, need record.Need) {
	for _, role := range need.Roles {
		t.printf("  %s\n", listing.Role(role))
	}
	for i, origin := range need.Origins {
		if i == shownOrigins && !t.verbose {
			t.printf("  and %d more, which -v shows\n", len(need.Origins)-i)
			break
		}
		t.printf("  needed by %s\n", origin)
	}
}

func printSummary(t *terminal, bundle *mirror.Bundle) {
	rec := bundle.Record
	t.printf("\n%s: %s, %s, format %d\n", bundle.Name, contents(rec), units.Bytes(bundle.Size), rec.Format)
	if bundle.Volumes != nil {
		t.printf("in %s\n", units.Count(len(bundle.Volumes), "volume"))
	}
	if rec.Omitted != nil {
		t.printf("a delta: relies on %s of its base\n", blobTotal(rec.Omitted))
	}
	if rec.Patches != nil {
		t.printf("%s\n", patchTotal(rec.Patches))
	}
}

func printSigners(t *terminal, bundle *mirror.Bundle) {
	for _, signer := range bundle.Signers() {
		if signer.Checked {
			t.printf("%s has a good signature by the key %s\n", bundle.Name, oci.Short(signer.Key))
		} else {
			t.printf("%s claims a signature by the key %s; --key checks it\n", bundle.Name, oci.Short(signer.Key))
		}
	}
}
