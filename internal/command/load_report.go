package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

// loadWords say what a load has done, or what a dry run would.
type loadWords struct{ loaded, moved, uploaded string }

func loadWordsFor(dryRun bool) loadWords {
	if dryRun {
		return loadWords{loaded: "would load", moved: "would move", uploaded: "to upload"}
	}
	return loadWords{loaded: "loaded", moved: "moved", uploaded: "uploaded"}
}

func printNeededRepositories(t *terminal, repositories []string) {
	t.summaryf("needs these repositories:\n")
	for _, repository := range repositories {
		t.summaryf("  %s\n", repository)
	}
}

func printLoaded(t *terminal, report *mirror.LoadReport, words loadWords) {
	for _, image := range report.Images {
		if image.Changed {
			t.summaryf("%s %s\n", words.loaded, image.Target)
		}
	}
	for _, chart := range report.Charts {
		for _, name := range []string{chart.Target, chart.ShortName} {
			if chart.Changed && name != "" {
				t.summaryf("%s the chart oci://%s\n", words.loaded, name)
			}
		}
	}
	for _, attachment := range attachmentsLoadedAlone(report) {
		t.summaryf("%s the %s %s\n", words.loaded, attachment.Kind, attachment.Target)
	}
	printMoves(t, words.moved, report.Moved)
}

// printLoadTotal says what the registry had already only if the load is complete.
func printLoadTotal(t *terminal, report *mirror.LoadReport, words loadWords, complete bool) {
	var present int
	for _, image := range report.Images {
		if !image.Changed && image.Problem == "" {
			present++
		}
	}
	if !report.Changed {
		if complete {
			t.summaryf("no change: %s has %s already\n", report.Registry, units.Count(present, "image"))
		}
		return
	}
	t.summaryf("%s %s into %s", words.loaded, countLoaded(report), report.Registry)
	hadOtherImages := present > 0 && countChanged(report.Images) > 0
	if complete && hadOtherImages {
		t.summaryf(", which had %d more", present)
	}
	t.summaryf(": %s %s\n", units.Bytes(report.Uploaded), words.uploaded)
}

// countLoaded counts the images. If there is none, it counts what has been loaded without one.
func countLoaded(report *mirror.LoadReport) string {
	if images := countChanged(report.Images); images > 0 {
		return units.Count(images, "image")
	}
	byKind := map[string]int{}
	if charts := countChanged(report.Charts); charts > 0 {
		byKind["chart"] = charts
	}
	for _, attachment := range attachmentsLoadedAlone(report) {
		byKind[attachment.Kind]++
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		counts = append(counts, units.Count(byKind[kind], kind))
	}
	return cmp.Or(strings.Join(counts, ", "), "0 images")
}

func countChanged(all []mirror.Loaded) int {
	changed := 0
	for _, loaded := range all {
		if loaded.Changed {
			changed++
		}
	}
	return changed
}

// attachmentsLoadedAlone leaves out those that have come with their images, which goes without saying.
func attachmentsLoadedAlone(report *mirror.LoadReport) []mirror.LoadedAttachment {
	isNew := map[string]bool{}
	for _, image := range slices.Concat(report.Images, report.Charts) {
		isNew[image.Ref] = isNew[image.Ref] || image.Changed
	}
	var alone []mirror.LoadedAttachment
	for _, attachment := range report.Attachments {
		if attachment.Changed && !isNew[attachment.Image] {
			alone = append(alone, attachment)
		}
	}
	return alone
}

func printMoves(t *terminal, verb string, moves []mirror.Change) {
	for _, move := range moves {
		t.printf("%s %s\n  from %s\n  to   %s\n", verb, move.Ref, move.From, move.To)
	}
}
