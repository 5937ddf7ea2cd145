package command

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// openFlags say which bundles a command may trust.
type openFlags struct{ opts mirror.OpenOptions }

func (f *openFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.opts.KeyFiles, "key", nil, "refuse a bundle not signed by the key in `FILE`")
	flags.StringArrayVar(&f.opts.RequiredKeyFiles, "require-key", nil, "like --key, but every `FILE` given must sign")
	flags.StringArrayVar(&f.opts.SignatureFiles, "signature", nil, "a .sig `FILE` that is not beside the bundle")
}

// demandsSignature reports whether open refuses a bundle that has none.
func (f *openFlags) demandsSignature() bool {
	return len(f.opts.KeyFiles) > 0 || len(f.opts.RequiredKeyFiles) > 0
}

// open opens the bundles that the arguments name, and checks the signatures that the flags demand.
// They stay open until the program ends.
func (f *openFlags) open(t *terminal, args []string) ([]*mirror.Bundle, error) {
	if len(args) == 0 {
		return nil, usagef("no bundle given").WithFix("name the file that 'airgap bundle -o' wrote")
	}
	if len(f.opts.SignatureFiles) > 0 && !f.demandsSignature() {
		return nil, usagef("--signature is checked only against a key").WithFix("add --key or --require-key")
	}
	f.opts.Stdin = t.in
	bundles, err := mirror.OpenAll(args, f.opts)
	return bundles, invalidOptionsAsUsage(err)
}

// otherInputs returns the files that open reads, and that the bundles' own names do not tell.
func (f *openFlags) otherInputs(args []string) []string {
	inputs := slices.Concat(f.opts.KeyFiles, f.opts.RequiredKeyFiles, f.opts.SignatureFiles)
	if slices.Contains(args, "-") {
		inputs = append(inputs, "/dev/stdin") // the shell may have opened a file
	}
	return inputs
}

func recordsOf(bundles []*mirror.Bundle) record.Set {
	var records record.Set
	for _, bundle := range bundles {
		records = append(records, bundle.Record)
	}
	return records
}

func faultsOf(bundles []*mirror.Bundle) error {
	var faults []error
	for _, bundle := range bundles {
		faults = append(faults, bundle.Fault())
	}
	return errors.Join(faults...)
}
