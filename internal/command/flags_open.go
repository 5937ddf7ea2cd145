package command

import (
	"crypto"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
)

// openFlags say which bundles a command may trust.
type openFlags struct{ keys []string }

func (f *openFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.keys, "key", nil, "refuse a bundle not signed by the key in `FILE`")
}

// open opens the bundles that the arguments name, and checks their signatures if there is a --key.
// They stay open until the program ends.
func (f *openFlags) open(t *terminal, args []string) (bundles []*mirror.Bundle, err error) {
	if len(args) == 0 {
		return nil, usagef("no bundle given\n  hint: name the file that 'airgap bundle -o' wrote")
	}
	var keys []crypto.PublicKey
	for _, file := range f.keys {
		found, err := mirror.ReadPublicKeys(file)
		if err != nil {
			return nil, err
		}
		keys = append(keys, found...)
	}
	var errs []error
	for _, arg := range args {
		// A shell's site.tar.* names one bundle many times.
		if slices.ContainsFunc(bundles, func(b *mirror.Bundle) bool {
			return b.Name == arg || slices.Contains(b.Volumes, arg) || b.Volumes != nil && arg == b.Name+".sha256"
		}) {
			continue
		}
		var b *mirror.Bundle
		if arg == "-" {
			b, err = mirror.OpenStream("standard input", t.in)
		} else {
			b, err = mirror.Open(arg)
		}
		if err == nil {
			if bundles = append(bundles, b); keys != nil {
				err = b.CheckSignature(keys...)
			}
		}
		if err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return bundles, errors.Join(errs...)
}
