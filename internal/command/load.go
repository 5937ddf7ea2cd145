package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

type loadFlags struct {
	opts      mirror.LoadOptions
	chunkSize string
	names     mappingFlags
	trust     openFlags
	registry  registryFlags
}

func loadCommand(t *terminal) *cobra.Command {
	var f loadFlags
	cmd := &cobra.Command{
		Use:   "load FILE... --registry R",
		Short: "Push a bundle's images to the site's registry",
		Long: `Push what the registry lacks, straight from one or more bundles.
A delta applies after its base. Of other bundles, give the oldest first.

Nothing is unpacked, and only the registry is contacted. A second load changes
nothing, and an interrupted one goes on where it stopped. FILE may be the name
of a set of volumes, or - for standard input.`,
		Example: `  airgap load site.tar --registry reg.site:5000/k8s
  airgap load site.tar --registry harbor.site/k8s --dry-run
  ssh gateway cat site.tar | airgap load - --registry reg.site:5000/k8s`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	cmd.Flags().BoolVar(&f.opts.DryRun, "dry-run", false, "list what would change and the repositories needed")
	cmd.Flags().BoolVar(&f.opts.Force, "force", false, "move a tag even if it loses a platform")
	cmd.Flags().BoolVar(&f.opts.Deep, "deep", false, "confirm every blob, and repair what is missing")
	cmd.Flags().StringArrayVar(&f.opts.Exclude, "exclude", nil, "leave out the images and charts that match `GLOB`")
	cmd.Flags().StringVar(&f.chunkSize, "chunk-size", "", "upload in chunks of at most `SIZE`, such as 16MiB")
	f.trust.add(cmd)
	f.registry.addSite(cmd)
	return cmd
}

func (f *loadFlags) run(ctx context.Context, t *terminal, args []string) error {
	t.result(mirror.LoadReport{Images: []mirror.Loaded{}, Moved: []mirror.Change{}, Repositories: []string{}})
	opts, err := f.options()
	if err != nil {
		return err
	}
	client, err := f.registry.client(t)
	if err != nil {
		return err
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}

	progress, stopProgress := t.progress("comparing with the registry", "pushing")
	opts.Progress = progress
	opts.OnWarn = func(message string) { t.warnf("%s", message) }
	report, err := mirror.Load(ctx, client, bundles, opts)
	stopProgress()
	if report == nil {
		return err
	}

	t.result(report)
	warnOfAbsent(t, report.Absent)
	words := loadWordsFor(opts.DryRun)
	if opts.DryRun {
		printNeededRepositories(t, report.Repositories)
	}
	printExcluded(t, report.Excluded)
	printLoaded(t, report, words)
	printLoadTotal(t, report, words, err == nil)
	repeatGaps(t, bundles)
	return err
}

func (f *loadFlags) options() (mirror.LoadOptions, error) {
	opts := f.opts
	var err error
	opts.Mapping, err = f.names.required()
	if err != nil {
		return opts, err
	}
	if f.chunkSize == "" {
		return opts, nil
	}
	opts.ChunkSize, err = units.ParseSize(f.chunkSize)
	if err != nil {
		return opts, usagef("--chunk-size: %w", err)
	}
	return opts, nil
}
