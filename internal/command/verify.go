package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

type verifyFlags struct {
	trust openFlags
}

type verifyReport struct {
	OK     bool `json:"ok"`
	Signed bool `json:"signed"` // by a key that was given
	*mirror.VerifyReport
}

func verifyCommand(t *terminal) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Check that a bundle is whole, and who signed it",
		Long: `Hash every blob and check that every image, chart and file is complete.

A delta alone is checked for what it holds. Given with its base, it is checked
for what it relies on as well.`,
		Example: `  airgap verify site.tar
  airgap verify site.tar update.tar --key sender.pub`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	f.trust.add(cmd)
	return cmd
}

func (f *verifyFlags) run(ctx context.Context, t *terminal, args []string) error {
	t.result(verifyReport{})
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}

	progress, stopProgress := t.progress("reading", "checking")
	report, err := mirror.Verify(ctx, bundles, progress)
	stopProgress()
	if report == nil {
		return err
	}

	whole := err == nil
	signed := whole && f.trust.keys != nil
	t.result(verifyReport{OK: whole, Signed: signed, VerifyReport: report})
	warnOfAbsent(t, report.Absent)
	repeatGaps(t, bundles)
	if !whole {
		return err
	}
	for _, bundle := range bundles {
		t.summaryf("%s is whole: %s, %s\n", bundle.Name, contents(bundle.Record), units.Bytes(bundle.Size))
		printSigner(t, bundle, signed)
	}
	if report.ReliesOn != nil {
		printReliance(t, report.ReliesOn)
	}
	return nil
}

func printReliance(t *terminal, omitted []record.Omitted) {
	t.summaryf("as a delta, it relies on %s of its base; load and extract need those\n", blobTotal(omitted))
	for _, blob := range omitted {
		t.verbosef("relies on %s %s", blob.Digest, blob.Source+blob.Path)
	}
}

// warnOfAbsent names the absent images that are no error.
func warnOfAbsent(t *terminal, absent []record.Absent) {
	for _, image := range absent {
		if image.Likely {
			t.warnf("%s, which only looks like an image, was left out: %s", image.Ref, image.Reason)
		}
	}
}
