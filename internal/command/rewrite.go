package command

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite"
)

const rewriteHelp = `Point manifests, kubeadm and runtime configs at the site's registry.

Only references and their settings change, and a second run changes nothing. One
file goes to standard output; several need -o, --in-place or --diff. For a Helm
chart the result is a values file. OpenShift's install-config.yaml gets the
mirrors of the release in --bundle, the CA in --ca-file and the login in
--pull-authfile. Flux, Argo CD and other installers are pointed at the charts in
the registry, and at the Git repositories under --git-server.

With no INPUT, it takes those that 'bundle --carry-inputs' has put in --bundle.

--diff alone writes nothing. With --in-place or -o it shows what is written,
unless you add --dry-run.

Exits 3 if there is a gap: something that still points outside.`

const rewriteExample = `  airgap rewrite kubeadm.yaml crio.conf manifests/ \
    --registry reg.site:5000/k8s --bundle site.tar --in-place
  airgap rewrite manifests/ --registry reg.site:5000/k8s --diff`

type rewriteFlags struct {
	inputs   inputFlags
	names    mappingFlags
	bundles  bundleFlags
	registry registryFlags

	options    rewrite.Options
	output     rewrite.Output
	pauseImage string

	opened []*mirror.Bundle // those of --bundle
}

func rewriteCommand(t *terminal) *cobra.Command {
	var f rewriteFlags
	cmd := &cobra.Command{
		Use:     "rewrite INPUT... --registry R",
		Short:   "Point manifests and configs at the site's registry",
		Long:    rewriteHelp,
		Example: rewriteExample,
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.run(cmd.Context(), t, args)
		},
	}
	f.add(cmd)
	return cmd
}

func (f *rewriteFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.names.add(cmd, "the site's registry `R`, as HOST[:PORT][/PREFIX]")
	f.bundles.add(cmd, "fail on any image that the bundle `FILE` lacks")
	flags.BoolVar(&f.output.InPlace, "in-place", false, "change the files themselves")
	flags.StringVarP(&f.output.Folder, "output", "o", "", "write the files to the folder `DIR`")
	flags.BoolVar(&f.output.Diff, "diff", false, "print a diff; --in-place and -o still write")
	flags.BoolVar(&f.output.DryRun, "dry-run", false, "say what would change, and write nothing")
	flags.BoolVar(&f.options.Pin, "pin", false, "add the digests that --bundle records")
	flags.BoolVar(&f.options.CertainOnly, "certain-only", false, "leave the values that only look like images")
	flags.BoolVar(&f.options.SelectOS, "select-os", false, "keep Linux-only workloads off Windows nodes")
	flags.StringVar(&f.pauseImage, "pause-image", "", "the pause image `REF` for the runtime configs")
	flags.StringVar(&f.options.PullAuthFile, "pull-authfile", "", "`FILE` with the login for an install-config")
	f.inputs.add(cmd)
	f.inputs.addGitServer(cmd)
	f.inputs.gaps.addKeepGoing(cmd)
	flags.BoolVar(&f.inputs.gaps.strict, "strict", false, "fail on a gap, or a likely image that --bundle lacks")
	f.registry.add(cmd)
}

func (f *rewriteFlags) run(ctx context.Context, t *terminal, args []string) error {
	t.result(rewrite.NewReport())
	options, err := f.rewriteOptions(args)
	if err != nil {
		return err
	}
	options.AlsoRead = f.otherFiles(ctx)
	f.output.CopyValues = ctx.Value(usesCarried{}) != nil
	scanned, err := f.scan(ctx, t, args, options)
	if err != nil {
		return err
	}
	report, err := rewrite.ApplyInputs(ctx, scanned, options, f.output)
	printNotes(t, report.Notes)
	if _, ok := errors.AsType[*rewrite.SeveralFilesError](err); ok {
		return usagef("%w", err).WithFix("use --in-place, -o DIR or --diff")
	}
	if err == nil {
		t.result(report)
		f.print(t, report)
	}
	return f.inputs.gaps.conclude(t, report.Gaps, err)
}

func (f *rewriteFlags) rewriteOptions(args []string) (rewrite.Options, error) {
	mapping, err := f.mapping()
	if err != nil {
		return rewrite.Options{}, err
	}
	if err := f.checkCombination(args); err != nil {
		return rewrite.Options{}, err
	}
	pauseImage, err := parseOptionalRef(f.pauseImage)
	if err != nil {
		return rewrite.Options{}, usagef("--pause-image: %w", err)
	}
	bundles, opened, err := f.bundles.open()
	if err != nil {
		return rewrite.Options{}, err
	}
	f.opened = opened
	options := f.options
	options.Mapping = mapping
	options.PauseImage = pauseImage
	options.Bundles = bundles
	options.Strict = f.inputs.gaps.strict
	options.CAFiles = f.registry.CAFiles
	options.PlainHTTP = f.registry.PlainHTTP
	options.GitServer = f.inputs.GitServer
	return options, nil
}

// otherFiles returns the files that the run reads besides its inputs.
func (f *rewriteFlags) otherFiles(ctx context.Context) []string {
	settings, _ := ctx.Value(ownFiles{}).([]string)
	files := slices.Concat(settings, f.bundles.files, f.inputs.Rules, f.inputs.Values, f.registry.AuthFiles)
	for _, values := range f.inputs.Values {
		if _, file, isForOneChart := strings.Cut(values, "="); isForOneChart {
			files = append(files, file)
		}
	}
	return files
}

// mapping requires --registry, unless --select-os is all that is asked for.
func (f *rewriteFlags) mapping() (*ref.Mapping, error) {
	if f.options.SelectOS && !f.options.Pin {
		return f.names.optional()
	}
	return f.names.required()
}

func (f *rewriteFlags) checkCombination(args []string) error {
	hasBundle := len(f.bundles.files) > 0
	switch {
	case f.options.SelectOS && !hasBundle:
		return usagef("--select-os needs --bundle, which has the images' platforms")
	case f.output.InPlace && f.output.Folder != "":
		return usagef("--in-place and -o cannot be used together")
	case f.output.InPlace && slices.Contains(args, "-"):
		return usagef("standard input cannot be changed in place")
	case f.options.Pin && !hasBundle:
		return usagef("--pin needs --bundle, which has the digests")
	default:
		return nil
	}
}

// parseOptionalRef returns the zero Ref for a flag that was not given.
func parseOptionalRef(value string) (ref.Ref, error) {
	if value == "" {
		return ref.Ref{}, nil
	}
	return ref.Parse(value)
}

func (f *rewriteFlags) scan(
	ctx context.Context, t *terminal, args []string, options rewrite.Options,
) (*manifests.Result, error) {
	client, err := f.registry.client(t)
	if err != nil {
		return nil, err
	}
	f.inputs.Output = f.output.Folder
	f.inputs.rewriting = true
	f.inputs.lookInSite(f.opened, client)
	// As a Helm post-renderer it must pass on a release that has no image.
	f.inputs.mayBeEmpty = slices.Equal(args, []string{"-"})
	scanned, err := f.inputs.scan(ctx, t, args, options.Mapping, client, options.Bundles)
	if err != nil {
		return nil, err
	}
	if len(scanned.Findings)+len(scanned.InstallConfigs)+len(scanned.Gaps) == 0 {
		t.warnf("no images found in standard input")
	}
	return scanned, nil
}

func (f *rewriteFlags) print(t *terminal, report *rewrite.Report) {
	switch {
	case report.File != nil:
		printRewrittenFile(t, report)
	case f.output.Diff:
		t.write([]byte(report.Diff))
	case !report.Changed:
		t.summaryf("nothing to change\n")
	default:
		f.printSummary(t, report)
	}
}

func printRewrittenFile(t *terminal, report *rewrite.Report) {
	file := report.File
	isLeftOut := report.Content != string(file.New)
	if isLeftOut && t.json {
		t.warn(hint.Errorf("the content of %s is left out, since it may hold passwords", file.Path).
			WithFix("write it with -o DIR or --in-place"))
	}
	t.write(file.New)
}

func (f *rewriteFlags) printSummary(t *terminal, report *rewrite.Report) {
	verb := "rewrote"
	if f.output.DryRun {
		verb = "would write"
	} else if f.output.Folder != "" {
		verb = "wrote"
	}
	for _, path := range report.Files {
		t.summaryf("%s %s\n", verb, path)
	}
	if len(report.Images) > 0 {
		t.summaryf("references moved to %s: %d\n", f.names.registry, len(report.Images))
	}
	for _, command := range report.Installs {
		t.summaryf("to install: %s\n", command)
	}
}
