package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite"
)

const configHelp = `Writes the mirror rules that send every registry in the bundle to the site's,
with no fallback to the internet. It also makes the node trust that registry,
and sets the pause image. What the node has already is kept.

KIND is one of:
  crio         registries.conf.d (Podman reads it too), certs.d, crio.conf.d
  containerd   certs.d/*/hosts.toml and config.toml
  k3s, rke2    registries.yaml and config.yaml.d
  auto         whichever of those the node under --root has
  openshift    prints the objects for an OpenShift or OKD 4 cluster: mirror
               rules, and the signatures of its releases (okd is the same)
  admission    prints a MutatingAdmissionPolicy that moves each new pod's
               images, for a cluster whose nodes you cannot configure

With --root it changes the files there, and says whether the runtime needs a
reload or a restart. Without, it prints the files for an empty node.`

const configExample = `  # on a node; site.json is the output of 'airgap inspect --json site.tar'
  airgap config containerd --registry reg.site:5000/k8s --bundle site.json \
    --ca-file ca.crt --root /

  # see first what would change
  airgap config crio --registry reg.site:5000/k8s --bundle site.json \
    --root / --diff

  airgap config openshift --registry reg.site:5000/ocp --bundle site.tar |
    oc apply -f -`

// configKinds are the things that config can configure.
var configKinds = []string{"admission", "auto", "containerd", "crio", "k3s", "okd", "openshift", "rke2"}

type configFlags struct {
	names   mappingFlags
	bundles bundleFlags

	node       rewrite.NodeOptions
	output     rewrite.NodeOutput
	runtime    string
	os         string
	pauseImage string

	cluster    rewrite.ClusterOptions
	kubernetes string
}

// configTarget is what every kind of config starts from.
type configTarget struct {
	kind    string
	mapping *ref.Mapping
	bundles record.Set
}

func configCommand(t *terminal) *cobra.Command {
	var f configFlags
	cmd := &cobra.Command{
		Use:       "config KIND --registry R --bundle FILE",
		Short:     "Make nodes pull upstream names from the site's registry",
		Long:      configHelp,
		Example:   configExample,
		ValidArgs: configKinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.run(cmd, t, args)
		},
	}
	f.add(cmd)
	return cmd
}

func (f *configFlags) add(cmd *cobra.Command) {
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "a bundle `FILE`, or its 'inspect --json' output")
	flags := cmd.Flags()
	flags.StringVar(&f.node.Root, "root", "", "write under this `DIR`; / for this host")
	flags.StringArrayVar(&f.node.CAFiles, "ca-file", nil, "`FILE` with the CA of the registry")
	flags.BoolVar(&f.node.PlainHTTP, "plain-http", false, "the registry has no TLS")
	flags.BoolVar(&f.node.Insecure, "insecure", false, "accept any certificate from the registry")
	flags.StringVar(&f.node.PullAuthFile, "pull-authfile", "", "`FILE` with a pull-only login for nodes to keep")
	flags.StringVar(&f.pauseImage, "pause-image", "", "choose this bundled pause image, by `REF`")
	flags.StringVar(&f.runtime, "runtime", "", "the `RUNTIME` with its version: containerd@1.7")
	flags.StringVar(&f.os, "os", "linux", "the node's `OS`: linux, or windows for containerd")
	flags.BoolVar(&f.cluster.ICSP, "icsp", false, "openshift: rules for a cluster before 4.13")
	flags.BoolVar(&f.cluster.NeverContactSource, "never-contact-source", false,
		"openshift: never fall back on the internet")
	flags.StringVar(&f.kubernetes, "kubernetes", "", "admission: the cluster's `VERSION`")
	flags.BoolVar(&f.output.Diff, "diff", false, "print a diff, and write nothing")
	flags.BoolVar(&f.output.DryRun, "dry-run", false, "say what would change, and write nothing")
}

func (f *configFlags) run(cmd *cobra.Command, t *terminal, args []string) error {
	kind, err := parseConfigKind(args)
	if err != nil {
		return err
	}
	mapping, err := f.names.required()
	if err != nil {
		return err
	}
	if len(f.bundles.files) == 0 {
		return usagef("--bundle is required").WithFix("name the bundle, or the output of 'airgap inspect --json'")
	}
	t.result(rewrite.NewNodeReport())
	bundles, err := f.bundles.records()
	if err != nil {
		return err
	}

	target := configTarget{kind: kind, mapping: mapping, bundles: bundles}
	switch kind {
	case "openshift", "okd":
		return f.configureCluster(cmd, t, target)
	case "admission":
		return f.configureAdmission(cmd, t, target)
	default:
		return f.configureNode(cmd, t, target)
	}
}

func parseConfigKind(args []string) (string, error) {
	kinds := strings.Join(configKinds, ", ")
	if len(args) != 1 {
		return "", usagef("config takes one KIND").WithFix("use one of %s", kinds)
	}
	kind := canonicalKind(args[0])
	if !slices.Contains(configKinds, kind) {
		return "", usagef("unknown kind %q", args[0]).WithFix("use one of %s", kinds)
	}
	return kind, nil
}

// canonicalKind accepts CRI-O's own spelling of its name.
func canonicalKind(name string) string {
	if name == "cri-o" {
		return "crio"
	}
	return name
}
