package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
)

type signFlags struct {
	keyFile string
	opts    mirror.SignOptions
	trust   openFlags
}

func signCommand(t *terminal) *cobra.Command {
	var f signFlags
	cmd := &cobra.Command{
		Use:   "sign FILE --sign-key KEY",
		Short: "Approve a finished bundle, with a signature in a file beside it",
		Long: `Check that a bundle is whole, and sign it. The bundle stays as it is.

Each signer gets a small file, FILE.by-KEY.sig. Carry it with the bundle, and
--key and --require-key find it there.`,
		Example: `  airgap sign site.tar --sign-key officer.pem
  airgap sign site.tar --key sender.pub --sign-key officer.pem`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	cmd.Flags().StringVar(&f.keyFile, "sign-key", "", signKeyUsage)
	cmd.Flags().StringVarP(&f.opts.Output, "output", "o", "", "write the signature to `FILE` instead")
	f.trust.add(cmd)
	return cmd
}

const signKeyUsage = "sign with the Ed25519, ECDSA or RSA key in `FILE`"

func (f *signFlags) run(ctx context.Context, t *terminal, args []string) (err error) {
	t.result(mirror.SignReport{})
	if f.keyFile == "" {
		return usagef("--sign-key is required").WithFix("name the file of your private key")
	}
	if f.opts.Key, err = mirror.ReadPrivateKey(f.keyFile); err != nil {
		return err
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}
	if len(bundles) > 1 {
		return usagef("sign takes one bundle").WithFix("run it once for each")
	}

	progress, stopProgress := t.progress("reading", "checking")
	f.opts.Progress = progress
	report, err := mirror.Sign(ctx, bundles[0], f.opts)
	stopProgress()
	if err != nil {
		return invalidOptionsAsUsage(err)
	}
	t.result(report)
	repeatGaps(t, bundles)
	t.summaryf("signed %s with the key %s; carry %s with it\n", bundles[0].Name, oci.Short(report.Key), report.Output)
	return nil
}
