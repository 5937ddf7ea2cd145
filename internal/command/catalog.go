package command

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
)

type catalogReport struct {
	Packages []manifests.CatalogPackage `json:"packages"`
}

func catalogCommand(t *terminal) *cobra.Command {
	var registry registryFlags
	cmd := &cobra.Command{
		Use:   "catalog CATALOG [PACKAGE...]",
		Short: "List the operators in a catalog",
		Long: `List the packages and channels of an operator catalog, with each channel's head.
Name packages to see every version of them.

CATALOG is an image, or the folder of an OCI layout as oci:///PATH.`,
		Example: `  airgap catalog registry.redhat.io/redhat/redhat-operator-index:v4.18
  airgap catalog oci:///srv/my-index lvms-operator`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(catalogReport{Packages: []manifests.CatalogPackage{}})
			if len(args) == 0 {
				return usagef("no catalog").WithFix("name its image, as in quay.io/operatorhubio/catalog:latest")
			}
			client, err := registry.client(t)
			if err != nil {
				return err
			}
			packages, err := manifests.ListCatalog(cmd.Context(), client, args[0], args[1:]...)
			if err != nil {
				return err
			}
			t.result(catalogReport{Packages: packages})
			printCatalog(t, packages, len(args) > 1)
			return nil
		},
	}
	registry.add(cmd)
	return cmd
}

func printCatalog(t *terminal, packages []manifests.CatalogPackage, withVersions bool) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PACKAGE\tCHANNEL\tHEAD\tVERSIONS")
	for _, p := range packages {
		if p.Fault != "" {
			t.warnf("%s", p.Fault)
		}
		for _, channel := range p.Channels {
			name := channel.Name
			if name == p.DefaultChannel {
				name += " (default)"
			}
			versions := fmt.Sprint(len(channel.Versions))
			if withVersions {
				versions = strings.Join(channel.Versions, " ")
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", p.Name, name, channel.Head, versions)
		}
	}
	_ = table.Flush() // memory takes all
	t.printf("%s", text.String())
}
