package command

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/rewrite"
)

func (f *configFlags) configureNode(cmd *cobra.Command, t *terminal, target configTarget) error {
	options, err := f.nodeOptions(cmd, target)
	if err != nil {
		return err
	}
	report, err := rewrite.ApplyNode(cmd.Context(), options, f.output)
	for _, warning := range report.Warnings {
		t.warnf("%s", warning)
	}
	if err != nil {
		return err
	}
	t.result(report)
	for _, file := range report.Files {
		f.printNodeFile(t, file)
	}
	f.printNextStep(t, report)
	return nil
}

func (f *configFlags) nodeOptions(cmd *cobra.Command, target configTarget) (rewrite.NodeOptions, error) {
	runtime, err := f.nodeRuntime(target.kind)
	if err != nil {
		return rewrite.NodeOptions{}, err
	}
	if f.node.PlainHTTP && len(f.node.CAFiles) > 0 {
		return rewrite.NodeOptions{}, usagef("--plain-http and --ca-file contradict each other").
			WithFix("keep --ca-file if the registry has TLS")
	}
	if f.node.Root == "" && cmd.Flags().Changed("root") {
		return rewrite.NodeOptions{}, usagef("--root is empty").WithFix("give / for this host")
	}
	pauseImage, err := parseOptionalRef(f.pauseImage)
	if err != nil {
		return rewrite.NodeOptions{}, usageError{err}
	}
	options := f.node
	options.Runtime = runtime
	options.Windows = f.os == "windows"
	options.Mapping = target.mapping
	options.Bundles = target.bundles
	options.PauseImage = pauseImage
	return options, nil
}

// nodeRuntime checks KIND against --runtime and --os. It returns the runtime, or "" to have it detected.
func (f *configFlags) nodeRuntime(kind string) (string, error) {
	if kind == "auto" && f.node.Root == "" {
		return "", usagef("config auto needs a node to look at").WithFix("add --root /")
	}
	if kind == "auto" && f.os == "linux" {
		return f.runtime, nil
	}
	if kind == "auto" {
		return "", usagef("config auto knows only Linux nodes, and --os is %s", f.os).
			WithFix("for Windows, use 'airgap config containerd --os windows'")
	}
	runtime := cmp.Or(f.runtime, kind)
	name, _, _ := strings.Cut(runtime, "@")
	if canonicalKind(name) != kind {
		return "", usagef("--runtime %s is not a version of %s", f.runtime, kind).WithFix("write %s@VERSION", kind)
	}
	isWindowsContainerd := f.os == "windows" && kind == "containerd"
	if f.os != "linux" && !isWindowsContainerd {
		return "", usagef("--os %s does not go with %s", f.os, kind).WithFix("use linux, or windows with containerd")
	}
	return runtime, nil
}

func (f *configFlags) printNodeFile(t *terminal, file rewrite.NodeFile) {
	switch {
	case f.output.Diff:
		t.write([]byte(file.Diff))
	case f.node.Root == "":
		t.write([]byte("# " + file.Path + "\n" + file.Content + "\n"))
	case file.Changed && f.output.DryRun:
		t.printf("would write %s\n", file.Path)
	case file.Changed:
		t.summaryf("wrote %s\n", file.Path)
	}
}

// printNextStep keeps standard output to the files or the diff, where it has those.
func (f *configFlags) printNextStep(t *terminal, report *rewrite.NodeReport) {
	switch {
	case f.node.Root == "":
		t.notef("nothing was written, and no login is shown; --root / changes this host's own files")
	case f.output.Diff:
		t.notef("%s", report.NextStep())
	default:
		t.printf("%s\n", report.NextStep())
	}
}
