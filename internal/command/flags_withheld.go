package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/airgap-tools/airgap/internal/project"
	"github.com/airgap-tools/airgap/internal/withheld"
)

// withheldFiles is the context's key for the files that no carried folder and no packed chart may hold.
type withheldFiles struct{}

// withheldFrom returns the secrets and the outputs of a command that takes inputs.
func withheldFrom(ctx context.Context) *withheld.Set {
	set, _ := ctx.Value(withheldFiles{}).(*withheld.Set)
	return set
}

// namedFiles collects the secrets, locks and bundles that a command's flags and its settings name. The settings count
// even where they do not apply, so that every command packs a chart alike.
func namedFiles(cmd *cobra.Command, settings []project.Setting) withheld.Files {
	files := withheld.Files{
		Secrets: flagValues(cmd, "authfile", "sign-key", "client-key"),
		Locks:   flagValues(cmd, "lock"),
		Bundles: flagValues(cmd, "bundle", "since"),
	}
	if len(flagValues(cmd, "client-key")) == 0 {
		files.Secrets = append(files.Secrets, flagValues(cmd, "client-cert")...) // it holds the key too
	}
	if cmd.Name() == "bundle" {
		files.Bundles = append(files.Bundles, flagValues(cmd, "output")...)
	}
	for _, setting := range settings {
		switch setting.Flag {
		case "lock":
			files.Locks = append(files.Locks, setting.Values...)
		case "output":
			files.Bundles = append(files.Bundles, setting.Values...)
		}
	}
	return files
}

// flagValues returns the values of those of the flags that a command has.
func flagValues(cmd *cobra.Command, names ...string) []string {
	var values []string
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		if flag == nil {
			continue
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = append(values, list.GetSlice()...)
		} else {
			values = append(values, flag.Value.String())
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}
