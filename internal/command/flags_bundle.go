package command

import (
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
