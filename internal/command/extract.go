package command

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
)

type extractFlags struct {
	opts    mirror.ExtractOptions
	archive archiveFlags
	trust   openFlags
}

func extractCommand(t *terminal) *cobra.Command {
	var f extractFlags
	cmd := &cobra.Command{
		Use:   "extract FILE... -o DIR",
		Short: "Write out a bundle's files and charts, or its images",
		Long: `Write out the files and charts that one or more bundles carry. The newest
bundle decides, and a delta is newer than its base.

Charts go to DIR/charts, Git bundles to DIR/git, and the files that inputs name
by URL to DIR/downloads. Each file is checked against its digest before it gets
its name, and nothing is written outside DIR.

With --docker-archive in place of -o, write images as one file that Docker,
containerd, k3s and RKE2 import.`,
		Example: `  airgap extract site.tar -o files/
  airgap extract site.tar update.tar -o files/ --key sender.pub
  airgap extract site.tar -o files/ --attestations
  airgap extract site.tar --docker-archive images.tar --platform linux/amd64`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, t, args) },
	}
	cmd.Flags().StringVarP(&f.opts.Dir, "output", "o", "", "the folder `DIR` to write to")
	cmd.Flags().BoolVar(&f.opts.DryRun, "dry-run", false, "list the files, and write nothing")
	cmd.Flags().BoolVar(&f.opts.Attestations, "attestations", false, "write out the SBOMs and attestations too")
	f.archive.add(cmd)
	f.trust.add(cmd)
	return cmd
}

func (f *extractFlags) run(cmd *cobra.Command, t *terminal, args []string) error {
	if f.archive.opts.Output != "" {
		return f.writeArchive(cmd.Context(), t, args)
	}
	t.result(mirror.ExtractReport{Files: []mirror.Extracted{}})
	if err := f.archive.refuseStray(cmd); err != nil {
		return err
	}
	return f.writeFiles(cmd.Context(), t, args)
}

func (f *extractFlags) writeFiles(ctx context.Context, t *terminal, args []string) error {
	if f.opts.Dir == "" {
		return usagef("-o is required").WithFix("name the folder to write to, as in -o files/")
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}

	f.opts.Inputs = f.trust.otherInputs(args)
	report, err := mirror.Extract(ctx, bundles, f.opts)
	if report == nil {
		return err
	}

	t.result(report)
	for _, file := range report.Files {
		t.summaryf("%s %s\n", f.outcome(file.Changed), filepath.Join(f.opts.Dir, file.Name))
	}
	if err == nil && len(report.Files) == 0 {
		t.notef("note: no files or charts are carried; 'airgap load' is for images")
	}
	isAttestation := func(file mirror.Extracted) bool { return strings.HasPrefix(file.Name, "attestations/") }
	if err == nil && f.opts.Attestations && !slices.ContainsFunc(report.Files, isAttestation) {
		t.notef("note: no SBOM or attestation has crossed")
	}
	return err
}

func (f *extractFlags) outcome(changed bool) string {
	switch {
	case !changed:
		return "unchanged"
	case f.opts.DryRun:
		return "would write"
	default:
		return "wrote"
	}
}
