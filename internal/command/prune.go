package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

const pruneHelp = `Delete from the site's registry what only the old bundles have brought.

It spares what --keep names, what another tag or index needs, and all that the
old bundles did not load. --keep takes a bundle or any input, such as a list of
the running pods. An open gap there stops it.

It only lists until --yes is given. The space returns with the registry's own
garbage collection.`

const collectionAdvice = `The space returns once the registry has collected its garbage:
  distribution  stop it, run 'registry garbage-collect CONFIG', and start it;
                --delete-untagged would break multi-platform images in 2.8
  Harbor        run the job under Administration, Clean Up
  Quay          by itself, after its time machine's period (two weeks)
  Nexus         run its tasks to delete unused manifests and to compact the store
  zot, Gitea    by itself
`

type pruneFlags struct {
	keep           []string
	argsBeforeKeep int
	yes            bool
	inputs         inputFlags
	names          mappingFlags
	registry       registryFlags
}

func pruneCommand(t *terminal) *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune OLD... --keep BUNDLE|INPUT --registry R",
		Short: "Delete from the site's registry what only old bundles need",
		Long:  pruneHelp,
		Example: `  kubectl get pods -A -o yaml > running.yaml
  airgap prune 2025.tar --keep 2026.tar --keep running.yaml \
    --registry reg.site:5000/k8s --yes`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	cmd.Flags().Func("keep", "spare what this bundle or `INPUT` needs", func(input string) error {
		if f.keep == nil {
			f.argsBeforeKeep = cmd.Flags().NArg()
		}
		f.keep = append(f.keep, input)
		return nil
	})
	cmd.Flags().BoolVar(&f.yes, "yes", false, "delete, and do not only list")
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.inputs.add(cmd)
	f.inputs.addGitServer(cmd)
	f.registry.addSite(cmd)
	return cmd
}

func (f *pruneFlags) run(ctx context.Context, t *terminal, args []string) (err error) {
	t.result(mirror.PruneReport{Pruned: []mirror.Pruned{}, Spared: []mirror.Spared{}})
	if err := f.check(args); err != nil {
		return err
	}
	opts := mirror.PruneOptions{Delete: f.yes}
	if opts.Mapping, err = f.names.required(); err != nil {
		return err
	}
	if opts.Old, opts.Opened, err = (&bundleFlags{files: args}).open(); err != nil {
		return err
	}
	client, err := f.registry.client(t)
	if err != nil {
		return err
	}
	if err := f.readKept(ctx, t, client, &opts); err != nil {
		return err
	}

	report, err := mirror.Prune(ctx, client, opts)
	if report != nil {
		t.result(report)
		f.print(t, report)
	}
	return err
}

func (f *pruneFlags) check(args []string) error {
	switch {
	case len(args) == 0:
		return usagef("no bundle given").WithFix("name the old bundles, or their 'inspect --json' output")
	case len(f.keep) == 0:
		return usagef("--keep is required").WithFix("name the bundles in use, and a list of the running pods")
	case len(args) > max(f.argsBeforeKeep, 1):
		// A shell makes that of --keep new-*.tar.
		return usagef("%s stands after --keep, and would count as an old bundle", args[f.argsBeforeKeep]).
			WithFix("name the old bundles first, and repeat --keep for each one to keep")
	}
	return nil
}

func (f *pruneFlags) print(t *terminal, report *mirror.PruneReport) {
	for _, spared := range report.Spared {
		t.printf("spared %s: %s\n", spared.Target, spared.Reason)
	}
	deleted := 0
	for _, pruned := range report.Pruned {
		if !f.yes {
			t.printf("would delete %s\n", pruned.Target)
		} else if pruned.Deleted {
			t.printf("deleted %s\n", pruned.Target)
			deleted++
		}
	}
	size := units.Bytes(report.Frees)
	switch {
	case len(report.Pruned) == 0:
		t.summaryf("nothing to delete in %s\n", report.Registry)
	case !f.yes:
		t.summaryf("would delete %d, which frees up to %s; --yes does it\n", len(report.Pruned), size)
	case report.Changed:
		t.summaryf("deleted %d of %d, which frees up to %s\n%s", deleted, len(report.Pruned), size, collectionAdvice)
	}
}
