package command

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/preflight"
)

const checkHelp = `Confirms that every image and chart of the inputs is there, that pins match,
and that each image has the platforms of the nodes where it may land. Nodes
come from Node objects among the inputs, or from --platform.

  --registry R    looks in the site's registry; with --bundle, also for all
                  that load puts there, and each tag must be the bundle's
  --bundle FILE   alone, looks in a bundle before it crosses, and hashes it
  --node          examines this host: whether its runtime can get the pause
                  image, and any INPUT's images, by its own rules, CA and
                  login; its config files; its routes and nameservers

Exits 1 if it finds a problem. An open gap of the inputs or the bundles is one.`

const checkExample = `  # on the connected host
  airgap check kubeadm.yaml manifests/ --bundle site.tar

  # in the site, for a cluster with Windows nodes
  kubectl get nodes -o yaml > nodes.yaml
  airgap check manifests/ nodes.yaml --registry reg.site:5000/k8s

  # on each node, before the installer
  sudo airgap check --node`

type checkFlags struct {
	inputs   inputFlags
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags

	platforms []string
	deep      bool
	strict    bool
	offline   bool

	node         bool
	root         string
	serviceRange string
}

func checkCommand(t *terminal) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:     "check [INPUT...] --registry R | --bundle FILE | --node",
		Short:   "Tell whether every pull of an install will succeed",
		Long:    checkHelp,
		Example: checkExample,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(emptyReport())
			if f.node {
				return f.checkNode(cmd, t, args)
			}
			return f.checkImages(cmd, t, args)
		},
	}
	flags := cmd.Flags()
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "a bundle `FILE`, or its 'inspect --json' output")
	flags.StringSliceVar(&f.platforms, "platform", nil, "the cluster has nodes of this `OS/ARCH[:BUILD]`")
	flags.BoolVar(&f.deep, "deep", false, "confirm every blob in the registry too")
	flags.BoolVar(&f.strict, "strict", false, "count values that only look like images")
	flags.BoolVar(&f.offline, "offline", false, "use --registry only to map rewritten names back")
	flags.BoolVar(&f.node, "node", false, "examine this host as a node")
	flags.StringVar(&f.root, "root", "/", "with --node, the `DIR` that stands for /")
	flags.StringVar(&f.serviceRange, "service-cidr", "", "with --node, the cluster's service `RANGE`")
	f.inputs.add(cmd)
	f.inputs.addGitServer(cmd)
	f.inputs.gaps.addKeepGoing(cmd)
	f.registry.add(cmd)
	return cmd
}

// checkImages looks for images in the site's registry, or in bundles.
func (f *checkFlags) checkImages(cmd *cobra.Command, t *terminal, args []string) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	// A verdict is wanted now: a registry that is down is a finding, not something to wait for.
	f.registry.FailFast = true
	client, err := f.registry.client(t)
	if err != nil {
		return err
	}
	if options.Mapping != nil && !f.offline {
		options.Client = client
		options.Bundles, _ = options.Bundles.Without(f.inputs.Exclude...) // as load has left them out
	} else if err := f.checkBundleFiles(t, options); err != nil {
		return err
	}
	scanned, err := f.scan(cmd.Context(), t, args, options, client)
	if err != nil {
		return err
	}
	report, err := f.runCheck(cmd.Context(), t, scanned, options)
	if err != nil {
		return err
	}
	return f.printVerdict(t, report, "no problem found")
}

// options returns all that the flags say but the client.
func (f *checkFlags) options(cmd *cobra.Command) (preflight.Options, error) {
	options := preflight.Options{Deep: f.deep, Strict: f.strict, Gaps: f.gapPolicy()}
	if err := f.validate(cmd); err != nil {
		return options, err
	}
	for _, spec := range f.platforms {
		platform, err := record.ParsePlatform(spec)
		if err != nil {
			return options, usageError{err}
		}
		options.Platforms = append(options.Platforms, platform)
	}
	var err error
	options.Mapping, err = f.names.optional()
	if err != nil {
		return options, err
	}
	options.Bundles, options.Opened, err = f.bundles.open()
	return options, err
}

func (f *checkFlags) gapPolicy() preflight.GapPolicy {
	return preflight.GapPolicy{Accept: f.inputs.gaps.accept, OnlyWarn: f.inputs.gaps.keepGoing}
}

// printGaps shows the open gaps among the problems, where many of one cause count as one.
func (f *checkFlags) printGaps(t *terminal, gaps record.Gaps) {
	if f.inputs.gaps.keepGoing {
		warnOfGaps(t, gaps)
		return
	}
	showGaps(t, gaps, func(text string) { t.printf("%s: %s\n\n", preflight.Gap, text) })
}

func (f *checkFlags) validate(cmd *cobra.Command) error {
	hasBundle := len(f.bundles.files) > 0
	switch {
	case cmd.Flags().Changed("root") || f.serviceRange != "":
		return usagef("--root and --service-cidr go with --node")
	case f.names.registry == "" && !hasBundle:
		return usagef("nothing to check against").
			WithFix("give --registry R or --bundle FILE, or --node to examine this host")
	case f.offline && !hasBundle:
		return usagef("--offline needs --bundle")
	}
	return nil
}

// checkBundleFiles comes before the scan, which may be slow.
func (f *checkFlags) checkBundleFiles(t *terminal, options preflight.Options) error {
	if preflight.LacksBase(options.Bundles) {
		t.warn(hint.Errorf("this is a delta, and its base is not checked").
			WithFix("give the base with --bundle too; 'airgap load' confirms it in the site"))
	}
	if f.deep {
		return nil // a deep check names each damaged image itself
	}
	return faultsOf(options.Opened)
}

// scan returns nil if the bundles' own images are to be looked for in the registry.
func (f *checkFlags) scan(
	ctx context.Context, t *terminal, args []string, options preflight.Options, client *mirror.Client,
) (*manifests.Result, error) {
	if options.Bundles != nil && !f.asksForScan(args) {
		return nil, nil
	}
	f.inputs.lookInSite(options.Opened, options.Client)
	return f.inputs.scan(ctx, t, args, options.Mapping, client, options.Bundles)
}

// asksForScan reports whether the command line has an input, or a flag that makes sense only with one.
func (f *checkFlags) asksForScan(args []string) bool {
	given := f.inputs.Options
	// These only narrow a scan, and add nothing to it.
	given.Exclude = nil
	given.Skip = nil
	given.Rules = nil
	given.SiteDomains = nil
	given.GitServer = ""
	return len(args) > 0 || !reflect.DeepEqual(given, manifests.Options{})
}

// runCheck shows progress if whole bundles are to be read.
func (f *checkFlags) runCheck(
	ctx context.Context, t *terminal, scanned *manifests.Result, options preflight.Options,
) (preflight.Report, error) {
	if options.Client == nil && len(options.Opened) > 0 {
		progress, stop := t.progress("reading", "checking")
		defer stop()
		options.Verify = options.Opened
		options.Progress = progress
	}
	return preflight.Check(ctx, scanned, options)
}

// printVerdict shows a report with a last line that sums it up.
func (f *checkFlags) printVerdict(t *terminal, report preflight.Report, success string) error {
	t.result(report)
	printReport(t, report)
	f.printGaps(t, report.Gaps)
	if len(report.Problems) > 0 {
		t.printf("problems found: %d; images checked: %d\n", len(report.Problems), report.Checked)
		return errProblems
	}
	t.summaryf("%s; images checked: %d\n", success, report.Checked)
	return nil
}
