package command

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// bundleFlags name bundles whose records a command consults.
type bundleFlags struct{ files []string }

// add defines --bundle; usage says what it means to this command.
func (f *bundleFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVar(&f.files, "bundle", nil, usage)
}

// records reads the head of each bundle, or the output of `inspect --json`. It returns nil if there is no --bundle.
func (f *bundleFlags) records() (record.Set, error) {
	var set record.Set
	for _, file := range f.files {
		rec, err := mirror.ReadRecord(file)
		if err != nil {
			return nil, err
		}
		set = append(set, rec)
	}
	return record.NewSet(set...), nil
}

// open is records that also returns the bundles that are not just JSON. They stay open until the program ends.
func (f *bundleFlags) open() (record.Set, []*mirror.Bundle, error) {
	var set record.Set
	var bundles []*mirror.Bundle
	for _, file := range f.files {
		rec, bundle, err := mirror.OpenRecord(file)
		if err != nil {
			return nil, nil, err
		}
		if bundle != nil {
			// Each volume of a set names the whole.
			if slices.ContainsFunc(bundles, func(earlier *mirror.Bundle) bool { return earlier.Name == bundle.Name }) {
				continue
			}
			bundles = append(bundles, bundle)
		}
		set = append(set, rec)
	}
	return record.NewSet(set...), bundles, nil
}
