package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

type verifyReport struct {
	OK     bool `json:"ok"`
	Signed bool `json:"signed"` // by a key that was given
	*mirror.VerifyReport
}

func verifyCommand(t *terminal) *cobra.Command {
	var trust openFlags
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Check that a bundle is whole, and who signed it",
		Long: `Hash every blob and check that every image, chart and file is complete.

A delta alone is checked for what it holds. Given with its base, it is checked
for what it relies on as well.`,
		Example: `  airgap verify site.tar
  airgap verify site.tar update.tar --key sender.pub`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(verifyReport{})
			bundles, err := trust.open(t, args)
			if err != nil {
				return err
			}
			progress, stop := t.progress("reading", "checking")
			report, err := mirror.Verify(cmd.Context(), bundles, progress)
			if stop(); report == nil {
				return err
			}
			t.result(verifyReport{err == nil, err == nil && trust.keys != nil, report})
			warnOfAbsent(t, report.Absent)
			if err != nil {
				return err
			}
			for _, b := range bundles {
				t.printf("%s is whole: %s, %s\n", b.Name, contents(b.Record), units.Bytes(b.Size))
				printSigner(t, b, trust.keys != nil)
			}
			if report.ReliesOn != nil {
				t.printf("as a delta, it relies on %s of its base; load and extract need those\n", blobTotal(report.ReliesOn))
				for _, blob := range report.ReliesOn {
					t.verbosef("relies on %s %s", blob.Digest, blob.Source+blob.Path)
				}
			}
			return nil
		},
	}
	trust.add(cmd)
	return cmd
}

// warnOfAbsent names the absent images that are no error.
func warnOfAbsent(t *terminal, absent []record.Absent) {
	for _, a := range absent {
		if a.Likely {
			t.warnf("%s, which only looks like an image, was left out: %s", a.Ref, a.Reason)
		}
	}
}
