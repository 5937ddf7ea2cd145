package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

type inventoryFlags struct {
	output   string
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags
}

type inventoryReport struct {
	Changed      bool  `json:"changed"`
	Repositories int   `json:"repositories"`
	Tags         int   `json:"tags"`
	Blobs        int   `json:"blobs"`
	Size         int64 `json:"size"`
}

func inventoryCommand(t *terminal) *cobra.Command {
	var f inventoryFlags
	cmd := &cobra.Command{
		Use:   "inventory [BUNDLE...] --registry R -o FILE",
		Short: "Record what the site's registry holds, for the next delta",
		Long: `Record the tags and blobs that the site's registry really holds.

Carry the file out, and 'airgap bundle --since FILE' leaves out those blobs and
no others, so it also makes up for a lost or damaged delivery. The repositories
come from the registry's catalog, or from the bundles given.`,
		Example: `  airgap inventory --registry reg.site:5000/k8s -o have.json
  airgap inventory site.tar --registry harbor.site/k8s -o have.json`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), t, args) },
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `FILE` to write")
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "look in the repositories of this bundle `FILE`")
	f.registry.addSite(cmd)
	return cmd
}

func (f *inventoryFlags) run(ctx context.Context, t *terminal, args []string) error {
	report := &inventoryReport{}
	t.result(report)
	mapping, err := f.names.required()
	if err != nil {
		return err
	}
	f.bundles.files = append(f.bundles.files, args...)
	if err := f.checkOutput(); err != nil {
		return err
	}
	records, err := f.bundles.records()
	if err != nil {
		return err
	}
	client, err := f.registry.client(t)
	if err != nil {
		return err
	}

	inventory, err := mirror.TakeInventory(ctx, client, mapping, records)
	if err != nil {
		return err
	}
	report.count(inventory)
	report.Changed, err = inventory.Save(f.output)
	if err != nil {
		return err
	}

	if len(inventory.Blocked) > 0 {
		t.warn(hint.Errorf("the registry's policy forbids reading these images, so the next delta carries them again:").
			WithDetails(inventory.Blocked...).
			WithFix("sign or scan them in the registry, or give --since their bundles too"))
	} else if report.Repositories == 0 {
		t.warn(hint.Errorf("found nothing under %s", mapping.Registry()).
			WithFix("if it has images that its catalog does not show, name their bundles"))
	}
	report.print(t, f.output)
	return nil
}

// checkOutput refuses a bad -o before the registry is walked.
func (f *inventoryFlags) checkOutput() error {
	namesFile := f.output != "" && f.output != "-"
	isOutput := func(input string) bool { return safefile.Same(input, f.output) }
	if !namesFile || slices.ContainsFunc(f.bundles.files, isOutput) {
		return usagef("-o must name a file of its own").WithFix("as in -o have.json")
	}
	if err := mirror.CheckInventoryPath(f.output); err != nil {
		return usageError{err}
	}
	return nil
}

func (r *inventoryReport) count(inventory *mirror.Inventory) {
	r.Repositories = len(inventory.Repositories)
	for _, repository := range inventory.Repositories {
		r.Tags += len(repository.Tags)
		r.Blobs += len(repository.Blobs)
		for _, size := range repository.Blobs {
			r.Size += size
		}
	}
}

func (r *inventoryReport) print(t *terminal, file string) {
	t.summaryf("%s lists %s, %s and %s (%s)\n", file,
		units.Count(r.Repositories, "repository"), units.Count(r.Tags, "tag"),
		units.Count(r.Blobs, "blob"), units.Bytes(r.Size))
}
