package command

import (
	"errors"
	"net/netip"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/preflight"
)

type checkFlags struct {
	inputs   inputFlags
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags

	platforms                   []string
	deep, strict, offline, node bool
	root, serviceRange          string
}

func checkCommand(t *terminal) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [INPUT...] --registry R | --bundle FILE | --node",
		Short: "Tell whether every pull of an install will succeed",
		Long: `Confirms that every image of the inputs is there, that pins match, and that
each has the platforms of the nodes where it may land. Nodes come from Node
objects among the inputs, or from --platform.

  --registry R    looks in the site's registry, for the inputs' images or,
                  with no INPUT, for those of --bundle
  --bundle FILE   alone, looks in a bundle before it crosses
  --node          examines this host: whether its runtime can get the pause
                  image, and any INPUT's images, by its own rules, CA and
                  login; its config files; its routes and nameservers

Exits 1 if it finds a problem.`,
		Example: `  # on the connected host
  airgap check kubeadm.yaml manifests/ --bundle site.tar

  # in the site, for a cluster with Windows nodes
  kubectl get nodes -o yaml > nodes.yaml
  airgap check manifests/ nodes.yaml --registry reg.site:5000/k8s

  # on each node, before the installer
  sudo airgap check --node`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(preflight.Report{Problems: []preflight.Problem{}})
			check, success := f.checkInputs, "no problem found; images checked: %d\n"
			if f.node {
				check, success = f.checkNode, "no problem found on this node; images checked: %d\n"
			}
			report, err := check(cmd, t, args)
			if err != nil {
				return err
			}
			t.result(report)
			if err := printProblems(t, report); err != nil {
				t.printf("problems found: %d; images checked: %d\n", len(report.Problems), report.Checked)
				return err
			}
			t.printf(success, report.Checked)
			return nil
		},
	}
	flags := cmd.Flags()
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "a bundle `FILE`, or its 'inspect --json' output")
	flags.StringSliceVar(&f.platforms, "platform", nil, "the cluster has nodes of this `OS/ARCH[:BUILD]`")
	flags.BoolVar(&f.deep, "deep", false, "confirm every blob too")
	flags.BoolVar(&f.strict, "strict", false, "count values that only look like images")
	flags.BoolVar(&f.offline, "offline", false, "use --registry only to map rewritten names back")
	flags.BoolVar(&f.node, "node", false, "examine this host as a node")
	flags.StringVar(&f.root, "root", "/", "with --node, the `DIR` that stands for /")
	flags.StringVar(&f.serviceRange, "service-cidr", "", "with --node, the cluster's service `RANGE`")
	f.inputs.add(cmd)
	f.inputs.addKeepGoing(cmd)
	f.registry.add(cmd)
	return cmd
}

// hasInput reports whether the command line names anything to scan.
func (f *checkFlags) hasInput(args []string) bool {
	named := f.inputs.Options
	named.Exclude, named.Skip, named.Rules, named.KeepGoing = nil, nil, nil, false
	return len(args) > 0 || !reflect.DeepEqual(named, manifests.Options{})
}

func (f *checkFlags) checkInputs(cmd *cobra.Command, t *terminal, args []string) (report preflight.Report, err error) {
	o := preflight.Options{Deep: f.deep, Strict: f.strict}
	switch bundled := len(f.bundles.files) > 0; {
	case cmd.Flags().Changed("root") || f.serviceRange != "":
		return report, usagef("--root and --service-cidr go with --node")
	case f.names.registry == "" && !bundled:
		return report, usagef("nothing to check against\n  hint: give --registry R or --bundle FILE, or --node to examine this host")
	case f.offline && !bundled:
		return report, usagef("--offline needs --bundle")
	}
	for _, spec := range f.platforms {
		platform, err := record.ParsePlatform(spec)
		if err != nil {
			return report, usageError{err}
		}
		o.Platforms = append(o.Platforms, platform)
	}
	if o.Mapping, err = f.names.optional(); err != nil {
		return report, err
	}
	if o.Bundles, err = f.bundles.records(); err != nil {
		return report, err
	}
	// A verdict is wanted now: a registry that is down is a finding, not something to wait for.
	f.registry.FailFast = true
	client, err := f.registry.client(t)
	if err != nil {
		return report, err
	}
	if o.Mapping != nil && !f.offline {
		o.Client = client
	}
	if o.Client == nil {
		if err := f.examineFiles(t, o.Bundles); err != nil {
			return report, err
		}
	}
	scanned := findingsOf(o.Bundles)
	if f.hasInput(args) || o.Client == nil || o.Bundles == nil {
		f.inputs.inSite = true
		if scanned, err = f.inputs.scan(cmd.Context(), t, args, o.Mapping, client, o.Bundles); err != nil {
			return report, err
		}
	}
	if report, err = preflight.Check(cmd.Context(), scanned, o); err != nil || !f.deep || o.Client != nil {
		return report, err
	}
	bundles, err := new(openFlags).open(t, f.bundles.files)
	if err != nil {
		return report, err
	}
	progress, stop := t.progress("reading", "checking")
	defer stop()
	return report, report.AddBlobs(cmd.Context(), bundles, progress)
}

// examineFiles reports what shows without hashing: a short file, a wrong volume, a delta with no base.
func (f *checkFlags) examineFiles(t *terminal, records record.Set) error {
	if !slices.ContainsFunc(records, func(r *record.Record) bool { return len(r.Omitted) == 0 }) {
		t.warnf("this is a delta, and its base is not checked\n  hint: give the base with --bundle too; 'airgap load' confirms it in the site")
	}
	var errs []error
	for _, file := range f.bundles.files {
		// What does not open is the output of inspect, and a deep check names each damaged image itself.
		if bundle, err := mirror.Open(file); err == nil {
			if fault := bundle.Fault(); !f.deep {
				errs = append(errs, fault)
			}
			errs = append(errs, bundle.Close())
		}
	}
	return errors.Join(errs...)
}

// findingsOf returns the bundles' images as if a scan had found them.
func findingsOf(bundles record.Set) *manifests.Result {
	result := &manifests.Result{}
	for _, name := range bundles.Refs() {
		image, _ := bundles.Find(name)
		finding := &manifests.Finding{Ref: name, Source: name, Roles: image.Roles, Origin: record.Origin{File: "--bundle"}}
		if name.Digest != "" {
			finding.Ref.Digest = image.Digest
		}
		if len(image.Origins) > 0 {
			finding.Origin = image.Origins[0]
		}
		result.Findings = append(result.Findings, finding)
	}
	return result
}

func (f *checkFlags) checkNode(cmd *cobra.Command, t *terminal, args []string) (report preflight.Report, err error) {
	o := preflight.NodeOptions{Root: f.root}
	for _, flag := range []string{"deep", "offline", "platform"} {
		if cmd.Flags().Changed(flag) {
			return report, usagef("--%s does not go with --node", flag)
		}
	}
	for _, flag := range []string{"ca-file", "authfile", "plain-http", "insecure"} {
		if cmd.Flags().Changed(flag) {
			t.notef("note: --%s has no effect on --node, which uses only what the node itself has", flag)
		}
	}
	if len(f.inputs.Runtimes) > 1 {
		return report, usagef("a node has one --runtime")
	} else if len(f.inputs.Runtimes) == 1 {
		o.Runtime, f.inputs.Runtimes = f.inputs.Runtimes[0], nil
	}
	if f.serviceRange != "" {
		if o.ServiceRange, err = netip.ParsePrefix(f.serviceRange); err != nil {
			return report, usagef("--service-cidr %q is not a range such as 10.96.0.0/12", f.serviceRange)
		}
	}
	if o.Mapping, err = f.names.optional(); err != nil {
		return report, err
	}
	if o.Bundles, err = f.bundles.records(); err != nil {
		return report, err
	}
	if f.hasInput(args) {
		client, err := f.registry.client(t)
		if err != nil {
			return report, err
		}
		// With no mapping, the names stay as they are written, which is how the node will see them.
		scanned, err := f.inputs.scan(cmd.Context(), t, args, nil, client, nil)
		if err != nil {
			return report, err
		}
		o.Images = scanned.Needs()
	}
	return preflight.CheckNode(cmd.Context(), o)
}
