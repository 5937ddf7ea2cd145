package command

import (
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
func (f *openFlags) open(t *terminal, args []string) ([]*mirror.Bundle, error) {
	if len(args) == 0 {
		return nil, usagef("no bundle given").WithFix("name the file that 'airgap bundle -o' wrote")
	}
	return mirror.OpenAll(args, mirror.OpenOptions{KeyFiles: f.keys, Stdin: t.in})
}

// otherInputs returns the files that open reads, and that the bundles' own names do not tell.
func (f *openFlags) otherInputs(args []string) []string {
	inputs := slices.Clone(f.keys)
	if slices.Contains(args, "-") {
		inputs = append(inputs, "/dev/stdin") // the shell may have opened a file
	}
	return inputs
}
