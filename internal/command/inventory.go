package command

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

type inventoryReport struct {
	Changed      bool  `json:"changed"`
	Repositories int   `json:"repositories"`
	Tags         int   `json:"tags"`
	Blobs        int   `json:"blobs"`
	Size         int64 `json:"size"`
}

func inventoryCommand(t *terminal) *cobra.Command {
	var (
		output   string
		names    mappingFlags
		bundles  bundleFlags
		registry registryFlags
	)
	cmd := &cobra.Command{
		Use:   "inventory [BUNDLE...] --registry R -o FILE",
		Short: "Record what the site's registry holds, for the next delta",
		Long: `Record the tags and blobs that the site's registry really holds.

Carry the file out, and 'airgap bundle --since FILE' leaves out those blobs and
no others, so it also makes up for a lost or damaged delivery. The repositories
come from the registry's catalog, or from the bundles given.`,
		Example: `  airgap inventory --registry reg.site:5000/k8s -o have.json
  airgap inventory site.tar --registry harbor.site/k8s -o have.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			report := &inventoryReport{}
			t.result(report)
			mapping, err := names.required()
			if err != nil {
				return err
			}
			bundles.files = append(bundles.files, args...)
			if output == "" || output == "-" || slices.ContainsFunc(bundles.files, func(file string) bool { return sameFile(file, output) }) {
				return usagef("-o must name a file of its own\n  hint: as in -o have.json")
			}
			if bundle, err := mirror.Open(output); err == nil {
				return errors.Join(usagef("%s is a bundle, and would be written over\n  hint: give the inventory a name of its own, as in -o have.json", output), bundle.Close())
			}
			records, err := bundles.records()
			if err != nil {
				return err
			}
			client, err := registry.client(t)
			if err != nil {
				return err
			}
			inventory, err := mirror.TakeInventory(cmd.Context(), client, mapping, records)
			if err != nil {
				return err
			}
			for _, repository := range inventory.Repositories {
				report.Repositories, report.Tags, report.Blobs = report.Repositories+1, report.Tags+len(repository.Tags), report.Blobs+len(repository.Blobs)
				for _, size := range repository.Blobs {
					report.Size += size
				}
			}
			if report.Changed, err = inventory.Save(output); err != nil {
				return err
			}
			if report.Repositories == 0 {
				t.warnf("found nothing under %s\n  hint: if it has images that its catalog does not show, name their bundles", mapping.Registry())
			}
			t.printf("%s lists %s, %s and %s (%s)\n", output, units.Count(report.Repositories, "repository"),
				units.Count(report.Tags, "tag"), units.Count(report.Blobs, "blob"), units.Bytes(report.Size))
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write")
	names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	bundles.add(cmd, "look in the repositories of this bundle `FILE`")
	registry.addSite(cmd)
	return cmd
}
