package command

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/listing"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// shownOrigins keeps an image that a hundred files use from filling the screen.
const shownOrigins = 3

type inspectReport struct {
	*record.Record
	Size    int64    `json:"size"`
	Key     string   `json:"key,omitempty"`
	Volumes []string `json:"volumes,omitempty"`
	*mirror.Changes
}

func inspectCommand(t *terminal) *cobra.Command {
	var (
		trust  openFlags
		format string
		since  []string
	)
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what a bundle holds, and why",
		Long: `Show a bundle's images, digests, platforms and sizes, and why each is there.

Only the head of the file is read; 'airgap verify' checks the rest. The output
of --json can stand for the bundle wherever a command takes --bundle.`,
		Example: `  airgap inspect site.tar
  airgap inspect update.tar --since site.tar
  airgap inspect site.tar --format csv > crossing.csv`,
		RunE: func(_ *cobra.Command, args []string) error {
			t.result(map[string]any{"images": []any{}})
			export := map[string]func(*bytes.Buffer, *record.Record) error{"csv": listing.CSV, "cyclonedx": listing.CycloneDX}[format]
			switch {
			case format == "json":
				t.json = true
			case export == nil && format != "text":
				return usagef("unknown format %q\n  hint: use text, json, csv or cyclonedx", format)
			case export != nil && (t.json || since != nil):
				return usagef("--format %s goes with neither --json nor --since", format)
			}
			bundles, err := trust.open(t, args)
			if err != nil {
				return err
			} else if len(bundles) > 1 {
				return usagef("inspect takes one bundle\n  hint: to compare two, use --since")
			}
			b := bundles[0]
			for _, fault := range hint.Split(b.Fault()) {
				t.warnf("%s", fault)
			}
			report := &inspectReport{Record: b.Record, Size: b.Size, Key: b.Key, Volumes: b.Volumes}
			t.result(report)
			switch {
			case export != nil:
				var out bytes.Buffer
				err = export(&out, b.Record)
				t.write(out.Bytes())
			case since != nil:
				var base *mirror.Base
				if base, err = mirror.ReadBase(since...); err == nil {
					report.Changes, err = base.Compare(b.Record)
				}
				if err == nil {
					printChanges(t, report.Changes)
				}
			default:
				printRecord(t, b.Record)
				printSummary(t, b, trust.keys != nil)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "`FORMAT`: text, json, csv or cyclonedx")
	cmd.Flags().StringArrayVar(&since, "since", nil, "list the changes from `BASE`, a bundle or inventory")
	trust.add(cmd)
	return cmd
}

func printRecord(t *terminal, rec *record.Record) {
	for _, image := range rec.Images {
		t.printf("%s\n  %s\n", image.Ref, image.Digest)
		if image.Digest != image.SourceDigest {
			t.printf("  was %s\n", image.SourceDigest)
		}
		t.printf("  %s, %s\n", units.Bytes(image.Size), cmp.Or(record.JoinPlatforms(image.Platforms), "an artifact"))
		var without []record.Platform
		for _, child := range image.Sparse {
			if child.Platform != (record.Platform{}) {
				without = append(without, child.Platform)
			}
		}
		if without != nil {
			t.printf("  sparse: without %s\n", record.JoinPlatforms(without))
		}
		if n := len(image.Attachments); n > 0 {
			t.printf("  with %s (signatures, attestations, SBOMs)\n", units.Count(n, "attachment"))
		}
		printReasons(t, image.Need)
	}
	for _, chart := range rec.Charts {
		t.printf("chart %s %s\n  %s\n  %s\n", chart.Name, chart.Version, chart.Digest, sizeFrom(chart.Size, chart.Source))
	}
	for _, file := range rec.Files {
		t.printf("file %s\n  %s\n  %s\n", file.Name, file.Digest, sizeFrom(file.Size, file.Source))
	}
	for _, a := range rec.Absent {
		t.printf("absent: %s\n  %s\n", a.Ref, a.Reason)
		printReasons(t, a.Need)
	}
	for _, a := range rec.AbsentFiles {
		t.printf("absent: file %s\n  %s: %s\n", a.Name, a.Source, a.Reason)
	}
}

func sizeFrom(size int64, source string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s, from %s", units.Bytes(size), source), ", from ")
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

func printSummary(t *terminal, b *mirror.Bundle, checked bool) {
	t.printf("\n%s: %s, %s, format %d\n", b.Name, contents(b.Record), units.Bytes(b.Size), b.Record.Format)
	if b.Volumes != nil {
		t.printf("in %s\n", units.Count(len(b.Volumes), "volume"))
	}
	if b.Record.Omitted != nil {
		t.printf("a delta: relies on %s of its base\n", blobTotal(b.Record.Omitted))
	}
	printSigner(t, b, checked)
}

func printSigner(t *terminal, b *mirror.Bundle, checked bool) {
	if checked {
		t.printf("%s has a good signature by the key %.19s\n", b.Name, b.Key)
	} else if b.Key != "" {
		t.printf("%s claims a signature by the key %.19s; --key checks it\n", b.Name, b.Key)
	}
}

func printChanges(t *terminal, changes *mirror.Changes) {
	for _, c := range changes.Added {
		t.printf("added    %s\n", c.Ref)
	}
	for _, c := range changes.Removed {
		t.printf("removed  %s\n", c.Ref)
	}
	printMoves(t, "moved   ", changes.Moved)
	t.printf("%d added, %d removed, %d moved\n", len(changes.Added), len(changes.Removed), len(changes.Moved))
}

func printMoves(t *terminal, verb string, moves []mirror.Change) {
	for _, c := range moves {
		t.printf("%s %s\n  from %s\n  to   %s\n", verb, c.Ref, c.From, c.To)
	}
}
