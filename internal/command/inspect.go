package command

import (
	"bytes"
	"context"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/listing"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

type inspectFlags struct {
	format string
	since  []string
	trust  openFlags
}

type inspectReport struct {
	*record.Record
	Size     int64           `json:"size"`
	Contents string          `json:"contents"`
	Key      string          `json:"key,omitempty"`
	Signers  []mirror.Signer `json:"signers,omitempty"`
	Volumes  []string        `json:"volumes,omitempty"`
	*mirror.Changes
	Upgrades []record.Upgrade `json:"repositories,omitempty"`
}

func inspectCommand(t *terminal) *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what a bundle holds, and why",
		Long: `Show a bundle's images, digests, platforms and sizes, and why each is there.

'airgap verify' checks that it is whole. The output of --json can stand for the
bundle wherever a command takes --bundle.

With --since, show the upgrade: each repository's versions, old to new, and the
bytes that cross for it. BASE is a bundle, an inventory, a lock, or the output
of --json.`,
		Example: `  airgap inspect site.tar
  airgap inspect update.tar --since site.tar
  airgap inspect site.tar --format csv > crossing.csv`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	cmd.Flags().StringVar(&f.format, "format", "text", "`FORMAT`: text, json, csv or cyclonedx")
	cmd.Flags().StringArrayVar(&f.since, "since", nil, "list the changes from `BASE`")
	f.trust.add(cmd)
	return cmd
}

func (f *inspectFlags) run(ctx context.Context, t *terminal, args []string) error {
	t.result(map[string]any{"images": []any{}})
	if err := f.chooseFormat(t); err != nil {
		return err
	}
	bundle, err := f.openBundle(t, args)
	if err != nil {
		return err
	}
	report := &inspectReport{
		Record:   bundle.Record,
		Size:     bundle.Size,
		Contents: bundle.ContentsDigest(),
		Key:      bundle.Key,
		Signers:  bundle.Signers(),
		Volumes:  bundle.Volumes,
	}
	t.result(report)
	if err := f.compare(ctx, bundle, report); err != nil {
		return err
	}

	if f.format == "csv" || f.format == "cyclonedx" {
		var out bytes.Buffer
		err := f.export(&out, bundle, report.Upgrades)
		t.write(out.Bytes())
		return err
	}
	if f.since != nil {
		printUpgrades(t, report)
		return nil
	}
	printRecord(t, bundle.Record)
	printSummary(t, bundle)
	printSigners(t, bundle)
	return nil
}

func (f *inspectFlags) chooseFormat(t *terminal) error {
	switch f.format {
	case "text":
	case "json":
		t.json = true
	case "csv", "cyclonedx":
		if t.json {
			return usagef("--format %s does not go with --json", f.format)
		}
	default:
		return usagef("unknown format %q", f.format).WithFix("use text, json, csv or cyclonedx")
	}
	return nil
}

// openBundle only warns of a bundle that is not whole, since its head can still be shown.
func (f *inspectFlags) openBundle(t *terminal, args []string) (*mirror.Bundle, error) {
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return nil, err
	}
	if len(bundles) > 1 {
		return nil, usagef("inspect takes one bundle").WithFix("to compare two, use --since")
	}
	for _, fault := range hint.Split(bundles[0].Fault()) {
		t.warn(fault)
	}
	return bundles[0], nil
}

// compare adds the changes to the report, if there is an earlier state.
func (f *inspectFlags) compare(ctx context.Context, bundle *mirror.Bundle, report *inspectReport) error {
	if f.since == nil {
		return nil
	}
	earlier, err := mirror.ReadEarlier(f.since...)
	if err != nil {
		return err
	}
	if report.Changes, err = earlier.Compare(bundle.Record); err != nil {
		return err
	}
	report.Upgrades, err = earlier.Upgrades(ctx, bundle, report.Changes)
	return err
}

// export writes the formats that are for other tools.
func (f *inspectFlags) export(out io.Writer, bundle *mirror.Bundle, upgrades []record.Upgrade) error {
	if f.format == "csv" && f.since != nil {
		return listing.UpgradesCSV(out, upgrades)
	}
	if f.format == "csv" {
		return listing.CSV(out, bundle.Record)
	}

	tarDigest, err := bundle.Digest()
	if err != nil {
		return err
	}
	crossing := listing.Crossing{
		Record:      bundle.Record,
		Name:        filepath.Base(bundle.Name),
		Digest:      tarDigest,
		Contents:    bundle.ContentsDigest(),
		ToolVersion: version,
		Upgrades:    upgrades,
	}
	for _, signer := range bundle.Signers() {
		if signer.Checked {
			crossing.SignedBy = append(crossing.SignedBy, signer.Key)
		} else {
			crossing.ClaimedBy = append(crossing.ClaimedBy, signer.Key)
		}
	}
	return listing.CycloneDX(out, crossing)
}
