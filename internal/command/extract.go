package command

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
)

func extractCommand(t *terminal) *cobra.Command {
	var (
		opts  mirror.ExtractOptions
		trust openFlags
	)
	cmd := &cobra.Command{
		Use:   "extract FILE... -o DIR",
		Short: "Write out the files and charts that a bundle carries",
		Long: `Write out the files and charts that one or more bundles carry, oldest first.

Charts go to DIR/charts. Each file is checked against its digest before it gets
its name, and nothing is written outside DIR.`,
		Example: `  airgap extract site.tar -o files/
  airgap extract site.tar update.tar -o files/ --key sender.pub`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(mirror.ExtractReport{Files: []mirror.Extracted{}})
			if opts.Dir == "" {
				return usagef("-o is required\n  hint: name the folder to write to, as in -o files/")
			}
			bundles, err := trust.open(t, args)
			if err != nil {
				return err
			}
			report, err := mirror.Extract(cmd.Context(), bundles, opts)
			if report == nil {
				return err
			}
			t.result(report)
			for _, file := range report.Files {
				verb := "unchanged"
				if file.Changed && opts.DryRun {
					verb = "would write"
				} else if file.Changed {
					verb = "wrote"
				}
				t.printf("%s %s\n", verb, filepath.Join(opts.Dir, file.Name))
			}
			if err == nil && len(report.Files) == 0 {
				t.notef("note: no files or charts are carried; 'airgap load' is for images")
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&opts.Dir, "output", "o", "", "the folder `DIR` to write to")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "list the files, and write nothing")
	trust.add(cmd)
	return cmd
}
