package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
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
	keep     []string
	yes      bool
	inputs   inputFlags
	names    mappingFlags
	registry registryFlags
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
	cmd.Flags().StringArrayVar(&f.keep, "keep", nil, "spare what this bundle or `INPUT` needs")
	cmd.Flags().BoolVar(&f.yes, "yes", false, "delete, and do not only list")
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.inputs.add(cmd)
	f.inputs.addGitServer(cmd)
	f.registry.addSite(cmd)
	return cmd
}

func (f *pruneFlags) run(ctx context.Context, t *terminal, args []string) (err error) {
	t.result(mirror.PruneReport{Pruned: []mirror.Pruned{}, Spared: []mirror.Spared{}})
	if len(args) == 0 {
		return usagef("no bundle given").WithFix("name the old bundles, or their 'inspect --json' output")
	}
	if len(f.keep) == 0 {
		return usagef("--keep is required").WithFix("name the bundles in use, and a list of the running pods")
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

// readKept fails on an open gap, behind which there may be an image that is in use.
func (f *pruneFlags) readKept(
	ctx context.Context, t *terminal, client *mirror.Client, opts *mirror.PruneOptions,
) error {
	bundles, inputs := splitFiles(f.keep, mirror.IsRecord)
	kept, opened, err := (&bundleFlags{files: bundles}).open()
	if err != nil {
		return err
	}
	opts.Keep, _ = kept.Without(f.inputs.Exclude...)

	f.inputs.lookInSite(slices.Concat(opts.Opened, opened), client)
	f.inputs.mayBeEmpty = len(inputs) == 0
	result, err := f.inputs.scan(ctx, t, inputs, opts.Mapping, client, slices.Concat(opts.Old, kept))
	if err != nil {
		return err
	}
	opts.KeepNames = namesInUse(result, opts.Mapping)

	gaps := result.Gaps.AcceptAsIn(kept.Gaps()).With(kept.Gaps().Accept(f.inputs.gaps.accept...))
	printGaps(t, gaps)
	if len(gaps.Open()) > 0 {
		return hint.Errorf("what is to be kept has an open gap, and may need more than is known; nothing is deleted").
			WithFix("do what each gap's hint says, or accept it with --accept-gap")
	}
	return nil
}

// namesInUse returns every name that the inputs' images and charts may have.
func namesInUse(result *manifests.Result, mapping *ref.Mapping) []ref.Ref {
	var names []ref.Ref
	for _, finding := range result.Findings {
		names = append(names, finding.Ref, finding.Source)
	}
	for _, chart := range result.Charts {
		if chart.Ref != (ref.Ref{}) {
			names = append(names, chart.Ref)
		}
		if short, err := mapping.Chart(chart.Name, record.Chart{Version: chart.Version}.Tag()); err == nil {
			names = append(names, short)
		}
	}
	return names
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
