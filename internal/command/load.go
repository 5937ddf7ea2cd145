package command

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

func loadCommand(t *terminal) *cobra.Command {
	var (
		opts     mirror.LoadOptions
		chunk    string
		trust    openFlags
		names    mappingFlags
		registry registryFlags
	)
	cmd := &cobra.Command{
		Use:   "load FILE... --registry R",
		Short: "Push a bundle's images to the site's registry",
		Long: `Push what the registry lacks, straight from one or more bundles, oldest first.

Nothing is unpacked, and only the registry is contacted. A second load changes
nothing, and an interrupted one goes on where it stopped. FILE may be the name
of a set of volumes, or - for standard input.`,
		Example: `  airgap load site.tar --registry reg.site:5000/k8s
  airgap load site.tar --registry harbor.site/k8s --dry-run
  ssh gateway cat site.tar | airgap load - --registry reg.site:5000/k8s`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			t.result(mirror.LoadReport{Images: []mirror.Loaded{}, Moved: []mirror.Change{}, Repositories: []string{}})
			if opts.Mapping, err = names.required(); err != nil {
				return err
			}
			if chunk != "" {
				if opts.ChunkSize, err = units.ParseSize(chunk); err != nil {
					return usagef("--chunk-size: %w", err)
				}
			}
			client, err := registry.client(t)
			if err != nil {
				return err
			}
			bundles, err := trust.open(t, args)
			if err != nil {
				return err
			}
			var stop func()
			opts.Progress, stop = t.progress("comparing with the registry", "pushing")
			opts.OnWarn = func(message string) { t.warnf("%s", message) }
			report, err := mirror.Load(cmd.Context(), client, bundles, opts)
			if stop(); report != nil {
				t.result(report)
				warnOfAbsent(t, report.Absent)
				printLoad(t, report, opts.DryRun, err == nil)
			}
			return err
		},
	}
	names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "list what would change and the repositories needed")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "move a tag even if it loses a platform")
	cmd.Flags().BoolVar(&opts.Deep, "deep", false, "confirm every blob, and repair what is missing")
	cmd.Flags().StringVar(&chunk, "chunk-size", "", "upload in chunks of at most `SIZE`, such as 16MiB")
	trust.add(cmd)
	registry.addSite(cmd)
	return cmd
}

func printLoad(t *terminal, report *mirror.LoadReport, dryRun, complete bool) {
	load, move, upload := "loaded", "moved", "uploaded"
	if dryRun {
		load, move, upload = "would load", "would move", "to upload"
		t.printf("needs these repositories:\n")
		for _, repository := range report.Repositories {
			t.printf("  %s\n", repository)
		}
	}
	changed, present := 0, 0
	for i, item := range slices.Concat(report.Images, report.Charts) {
		if i >= len(report.Images) && item.Changed {
			t.printf("%s the chart oci://%s\n", load, item.Target)
		} else if item.Changed {
			changed++
			t.printf("%s %s\n", load, item.Target)
		} else if i < len(report.Images) && item.Problem == "" {
			present++
		}
	}
	printMoves(t, move, report.Moved)
	switch {
	case report.Changed && complete && present > 0:
		t.printf("%s %s into %s, which had %d more: %s %s\n", load, units.Count(changed, "image"), report.Registry, present, units.Bytes(report.Uploaded), upload)
	case report.Changed:
		t.printf("%s %s into %s: %s %s\n", load, units.Count(changed, "image"), report.Registry, units.Bytes(report.Uploaded), upload)
	case complete:
		t.printf("no change: %s has %s already\n", report.Registry, units.Count(present, "image"))
	}
}
