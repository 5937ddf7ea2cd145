package command

import (
	"strings"

	"github.com/spf13/cobra"
)

// verbs are the commands, in the order of a trip across the gap.
var verbs = []func(*terminal) *cobra.Command{
	scanCommand,
	bundleCommand,
	inspectCommand,
	signCommand,
	verifyCommand,
	loadCommand,
	serveCommand,
	rewriteCommand,
	configCommand,
	checkCommand,
	doctorCommand,
	catalogCommand,
	inventoryCommand,
	extractCommand,
	pruneCommand,
	versionCommand,
	manualCommand,
}

func newRoot(t *terminal) *cobra.Command {
	cobra.EnableCommandSorting = false // help lists them in the order of verbs
	root := &cobra.Command{
		Use:   "airgap",
		Short: "Carry container images to a Kubernetes site with no internet",
		Long: `airgap finds every image that an install needs, the pause image included,
writes them to one file, and points the install at the site's registry.`,
		Example: `  # on a connected host
  airgap bundle kubeadm.yaml crio.conf manifests/ -o site.tar

  # inside the site
  airgap load site.tar --registry reg.site:5000/k8s
  airgap rewrite kubeadm.yaml crio.conf manifests/ \
    --registry reg.site:5000/k8s --in-place`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	wrappedUsage := strings.ReplaceAll(root.UsageTemplate(), "FlagUsages ", "FlagUsagesWrapped 80 ")
	root.SetUsageTemplate(wrappedUsage)
	root.SetIn(t.in)
	root.SetOut(t.out)
	root.SetErr(t.err)
	root.PersistentFlags().BoolVar(&t.json, "json", false, "print the result as one JSON object")
	root.PersistentFlags().BoolVarP(&t.verbose, "verbose", "v", false, "say more on stderr")
	root.PersistentFlags().BoolVarP(&t.quiet, "quiet", "q", false, "print no progress, notes or summary")
	for _, verb := range verbs {
		root.AddCommand(withProject(t, verb(t)))
	}
	return root
}
