package command

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite"
)

// configRun is one use of config: its flags, and what every kind needs.
type configRun struct {
	t       *terminal
	cmd     *cobra.Command
	kind    string
	mapping *ref.Mapping
	bundles record.Set

	node            rewrite.NodeOptions
	cluster         rewrite.ClusterOptions
	system, runtime string
	pauseImage      string
	diff, dryRun    bool
}

// configKinds are the things that config can configure.
var configKinds = map[string]func(*configRun) error{
	"auto":       configNode,
	"crio":       configNode,
	"containerd": configNode,
	"k3s":        configNode,
	"rke2":       configNode,
	"openshift":  configOpenShift,
	"okd":        configOpenShift,
}

func configCommand(t *terminal) *cobra.Command {
	run := &configRun{t: t}
	var mapping mappingFlags
	var bundles bundleFlags
	kinds := slices.Sorted(maps.Keys(configKinds))
	cmd := &cobra.Command{
		Use:   "config KIND --registry R --bundle FILE",
		Short: "Make nodes pull upstream names from the site's registry",
		Long: `Writes the mirror rules that send every registry in the bundle to the site's,
with no fallback to the internet. It also makes the node trust that registry,
and sets the pause image. What the node has already is kept.

KIND is one of:
  crio         registries.conf.d (Podman reads it too), certs.d, crio.conf.d
  containerd   certs.d/*/hosts.toml and config.toml
  k3s, rke2    registries.yaml and config.yaml.d
  auto         whichever of those the node under --root has
  openshift    prints the objects for an OpenShift or OKD 4 cluster: mirror
               rules, and the signatures of its releases (okd is the same)

With --root it changes the files there, and says whether the runtime needs a
reload or a restart. Without, it prints the files for an empty node.`,
		Example: `  # on a node; site.json is the output of 'airgap inspect --json site.tar'
  airgap config containerd --registry reg.site:5000/k8s --bundle site.json \
    --ca-file ca.crt --root /

  # see first what would change
  airgap config crio --registry reg.site:5000/k8s --bundle site.json \
    --root / --diff

  airgap config openshift --registry reg.site:5000/ocp --bundle site.tar |
    oc apply -f -`,
		ValidArgs: kinds,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) != 1 {
				return usagef("config takes one KIND\n  hint: use one of %s", strings.Join(kinds, ", "))
			}
			run.cmd, run.kind = cmd, strings.Replace(args[0], "cri-o", "crio", 1)
			configure, ok := configKinds[run.kind]
			if !ok {
				return usagef("unknown kind %q\n  hint: use one of %s", args[0], strings.Join(kinds, ", "))
			}
			if run.mapping, err = mapping.required(); err != nil {
				return err
			}
			if len(bundles.files) == 0 {
				return usagef("--bundle is required\n  hint: name the bundle, or the output of 'airgap inspect --json'")
			}
			t.result(nodeReport{Files: []nodeFile{}, Action: "none"})
			if run.bundles, err = bundles.records(); err != nil {
				return err
			}
			return configure(run)
		},
	}
	mapping.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	bundles.add(cmd, "a bundle `FILE`, or its 'inspect --json' output")
	flags := cmd.Flags()
	flags.StringVar(&run.node.Root, "root", "", "write under this `DIR`; / for this host")
	flags.StringArrayVar(&run.node.CAFiles, "ca-file", nil, "`FILE` with the CA of the registry")
	flags.BoolVar(&run.node.PlainHTTP, "plain-http", false, "the registry has no TLS")
	flags.BoolVar(&run.node.Insecure, "insecure", false, "accept any certificate from the registry")
	flags.StringVar(&run.node.PullAuthFile, "pull-authfile", "", "`FILE` with a pull-only login for nodes to keep")
	flags.StringVar(&run.pauseImage, "pause-image", "", "choose this bundled pause image, by `REF`")
	flags.StringVar(&run.runtime, "runtime", "", "the `RUNTIME` with its version: containerd@1.7")
	flags.StringVar(&run.system, "os", "linux", "the node's `OS`: linux, or windows for containerd")
	flags.BoolVar(&run.cluster.ICSP, "icsp", false, "openshift: rules for a cluster before 4.13")
	flags.BoolVar(&run.cluster.NeverContactSource, "never-contact-source", false, "openshift: never fall back on the internet")
	flags.BoolVar(&run.diff, "diff", false, "print a diff, and write nothing")
	flags.BoolVar(&run.dryRun, "dry-run", false, "say what would change, and write nothing")
	return cmd
}

type nodeReport struct {
	Changed bool       `json:"changed"`
	Runtime string     `json:"runtime,omitempty"`
	Action  string     `json:"action"`
	Pause   ref.Ref    `json:"pause,omitzero"`
	Files   []nodeFile `json:"files"`
}

type nodeFile struct {
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
	Diff    string `json:"diff,omitempty"`
	Content string `json:"content,omitempty"`
}

func (run *configRun) nodeOptions() (options rewrite.NodeOptions, err error) {
	options = run.node
	options.Mapping, options.Bundles, options.Runtime, options.Windows = run.mapping, run.bundles, cmp.Or(run.runtime, run.kind), run.system == "windows"
	switch name, _, _ := strings.Cut(strings.Replace(options.Runtime, "cri-o", "crio", 1), "@"); {
	case run.kind == "auto" && options.Root == "":
		return options, usagef("config auto needs a node to look at\n  hint: add --root /")
	case run.kind == "auto" && run.system == "linux":
		options.Runtime = run.runtime
	case name != run.kind:
		return options, usagef("--runtime %s is not a version of %s\n  hint: write %[2]s@VERSION", run.runtime, run.kind)
	case run.system != "linux" && (!options.Windows || run.kind != "containerd"):
		return options, usagef("--os %s does not go with %s\n  hint: use linux, or windows with containerd", run.system, run.kind)
	}
	switch {
	case options.PlainHTTP && len(options.CAFiles) > 0:
		return options, usagef("--plain-http and --ca-file contradict each other\n  hint: keep --ca-file if the registry has TLS")
	case options.Root == "" && run.cmd.Flags().Changed("root"):
		return options, usagef("--root is empty\n  hint: give / for this host")
	}
	if run.pauseImage != "" {
		if options.PauseImage, err = ref.Parse(run.pauseImage); err != nil {
			return options, usageError{err}
		}
	}
	if info, err := os.Stat(options.Root); err == nil && !info.IsDir() {
		return options, fmt.Errorf("--root %s is not a folder\n  hint: it stands for the node's /", options.Root)
	}
	return options, nil
}

func configNode(run *configRun) error {
	t := run.t
	options, err := run.nodeOptions()
	if err != nil {
		return err
	}
	config, err := rewrite.ConfigureNode(run.cmd.Context(), options)
	if err != nil {
		return err
	}
	for _, warning := range config.Warnings {
		t.warnf("%s", warning)
	}
	report := nodeReport{Runtime: config.Runtime, Action: config.Action, Pause: config.Pause, Files: []nodeFile{}}
	for _, change := range config.Changes {
		file := nodeFile{Path: change.Path, Changed: options.Root != "" && change.Changed()}
		if shown := change.Redacted(); run.diff || options.Root != "" {
			file.Diff = shown.Diff()
		} else if options.Root == "" {
			file.Content = string(shown.New)
		}
		report.Files, report.Changed = append(report.Files, file), report.Changed || file.Changed
	}
	write := options.Root != "" && !run.diff && !run.dryRun
	if write {
		if err := rewrite.Write(config.Changes); err != nil {
			return err
		}
	}
	t.result(report)
	for _, file := range report.Files {
		switch {
		case run.diff:
			t.write([]byte(file.Diff))
		case options.Root == "":
			t.write([]byte("# " + file.Path + "\n" + file.Content + "\n"))
		case file.Changed && write:
			t.printf("wrote %s\n", file.Path)
		case file.Changed:
			t.printf("would write %s\n", file.Path)
		}
	}
	switch {
	case options.Root == "":
		t.notef("nothing was written, and no login is shown; --root / changes this host's own files")
	case run.diff:
		t.notef("%s", nextStep(report))
	default:
		t.printf("%s\n", nextStep(report))
	}
	return nil
}

func nextStep(report nodeReport) string {
	service := map[string]string{"k3s": "k3s (k3s-agent on a worker)", "rke2": "rke2-server (rke2-agent on a worker)"}[report.Runtime]
	switch {
	case !report.Changed:
		return "no change: the node has these rules already"
	case report.Action == "none":
		return report.Runtime + " reads these files at its next pull"
	}
	return fmt.Sprintf("%s needs a %s: systemctl %[2]s %s", report.Runtime, report.Action, cmp.Or(service, report.Runtime))
}
