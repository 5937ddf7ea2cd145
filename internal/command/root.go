package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
)

// verbs are the commands, in the order of a trip across the gap.
var verbs = []func(*terminal) *cobra.Command{
	scanCommand,
	bundleCommand,
	inspectCommand,
	verifyCommand,
	loadCommand,
	serveCommand,
	rewriteCommand,
	configCommand,
	checkCommand,
	doctorCommand,
	inventoryCommand,
	extractCommand,
	versionCommand,
	manualCommand,
}

func newRoot(t *terminal) *cobra.Command {
	cobra.EnableCommandSorting = false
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
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages ", "FlagUsagesWrapped 80 "))
	root.SetIn(t.in)
	root.SetOut(t.out)
	root.SetErr(t.err)
	root.PersistentFlags().BoolVar(&t.json, "json", false, "print the result as one JSON object")
	root.PersistentFlags().BoolVarP(&t.verbose, "verbose", "v", false, "say more on stderr")
	for _, verb := range verbs {
		root.AddCommand(withProject(t, verb(t)))
	}
	return root
}

// usageError is a wrong command line, which exits 2.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errProblems makes a command exit 1 when its result has already said what is wrong.
var errProblems = errors.New("problems found")

func withUsageHint(err error, cmd *cobra.Command) error {
	message := strings.TrimSpace(hint.Text(err))
	if !strings.Contains(message, "hint:") {
		message += fmt.Sprintf("\n  hint: see '%s --help'", cmd.CommandPath())
	}
	return errors.New(message)
}
