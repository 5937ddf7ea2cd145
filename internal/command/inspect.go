package command

import (
	"bytes"
	"io"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/listing"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// inspectExports are the formats that are written for other tools.
var inspectExports = map[string]func(io.Writer, *record.Record) error{
	"csv":       listing.CSV,
	"cyclonedx": listing.CycloneDX,
}

type inspectFlags struct {
	format string
	since  []string
	trust  openFlags
}

type inspectReport struct {
	*record.Record
	Size    int64    `json:"size"`
	Key     string   `json:"key,omitempty"`
	Volumes []string `json:"volumes,omitempty"`
	*mirror.Changes
}

func inspectCommand(t *terminal) *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what a bundle holds, and why",
		Long: `Show a bundle's images, digests, platforms and sizes, and why each is there.

Only the head of the file is read; 'airgap verify' checks the rest. The output
of --json can stand for the bundle wherever a command takes --bundle.`,
		Example: `  airgap inspect site.tar
  airgap inspect update.tar --since site.tar
  airgap inspect site.tar --format csv > crossing.csv`,
		RunE: func(_ *cobra.Command, args []string) error { return f.run(t, args) },
	}
	cmd.Flags().StringVar(&f.format, "format", "text", "`FORMAT`: text, json, csv or cyclonedx")
	cmd.Flags().StringArrayVar(&f.since, "since", nil, "list the changes from `BASE`, a bundle or inventory")
	f.trust.add(cmd)
	return cmd
}

func (f *inspectFlags) run(t *terminal, args []string) error {
	t.result(map[string]any{"images": []any{}})
	if err := f.chooseFormat(t); err != nil {
		return err
	}
	bundle, err := f.openBundle(t, args)
	if err != nil {
		return err
	}
	report := &inspectReport{Record: bundle.Record, Size: bundle.Size, Key: bundle.Key, Volumes: bundle.Volumes}
	t.result(report)

	if export, ok := inspectExports[f.format]; ok {
		var out bytes.Buffer
		err := export(&out, bundle.Record)
		t.write(out.Bytes())
		return err
	}
	if f.since != nil {
		return f.compare(t, report)
	}
	printRecord(t, bundle.Record)
	printSummary(t, bundle)
	printSigner(t, bundle, f.trust.keys != nil)
	return nil
}

func (f *inspectFlags) chooseFormat(t *terminal) error {
	switch f.format {
	case "text":
		return nil
	case "json":
		t.json = true
		return nil
	}
	if inspectExports[f.format] == nil {
		return usagef("unknown format %q", f.format).WithFix("use text, json, csv or cyclonedx")
	}
	if t.json || f.since != nil {
		return usagef("--format %s goes with neither --json nor --since", f.format)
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

// compare adds the changes since the base to the report, and prints them.
func (f *inspectFlags) compare(t *terminal, report *inspectReport) error {
	base, err := mirror.ReadBase(f.since...)
	if err != nil {
		return err
	}
	report.Changes, err = base.Compare(report.Record)
	if err != nil {
		return err
	}
	printChanges(t, report.Changes)
	return nil
}
