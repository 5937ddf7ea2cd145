package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

type verifyFlags struct {
	trust   openFlags
	signers signerFlags
}

type verifyReport struct {
	OK     bool `json:"ok"`
	Signed bool `json:"signed"` // by a key that was given
	// Signatures are those of the images and charts that a rule covers.
	Signatures []mirror.Signed `json:"signatures,omitempty"`
	*mirror.VerifyReport
}

func verifyCommand(t *terminal) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Check that a bundle is whole, and who signed it",
		Long: `Hash every blob and check that every image, chart and file is complete.

A delta alone is checked for what it holds. Given with its base, it is checked
for what it relies on as well.

--verify-key and --verify-identity repeat bundle's check of who signed the
images and charts, with no network.`,
		Example: `  airgap verify site.tar
  airgap verify site.tar update.tar --key sender.pub
  airgap verify site.tar --require-key sender.pub --require-key officer.pub
  airgap verify site.tar --verify-key 'quay.io/acme/*=acme.pub'`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	f.trust.add(cmd)
	f.signers.add(cmd)
	return cmd
}

func (f *verifyFlags) run(ctx context.Context, t *terminal, args []string) error {
	t.result(verifyReport{})
	rules, err := f.signers.rules()
	if err != nil {
		return err
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}

	signatures, signersErr := mirror.VerifySigners(ctx, bundles, rules)
	progress, stopProgress := t.progress("reading", "checking")
	report, err := mirror.Verify(ctx, bundles, progress)
	stopProgress()
	err = errors.Join(err, signersErr)
	if report == nil {
		return err
	}

	whole := err == nil
	signed := whole && f.trust.demandsSignature()
	t.result(verifyReport{OK: whole, Signed: signed, Signatures: signatures, VerifyReport: report})
	warnOfAbsent(t, report.Absent)
	repeatGaps(t, bundles)
	if !whole {
		return err
	}
	for _, bundle := range bundles {
		t.summaryf("%s is whole: %s, %s\n", bundle.Name, contents(bundle.Record), units.Bytes(bundle.Size))
		printSigners(t, bundle)
	}
	printSignatures(t, signatures)
	if report.ReliesOn != nil {
		printReliance(t, report.ReliesOn)
	}
	return nil
}

func printSignatures(t *terminal, signatures []mirror.Signed) {
	for _, signed := range signatures {
		for _, signer := range signed.Signers {
			t.verbosef("%s is signed by %s", signed.Ref, signer)
		}
	}
	if len(signatures) > 0 {
		t.summaryf(signedSummary, len(signatures))
	}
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
