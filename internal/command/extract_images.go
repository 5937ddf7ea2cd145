package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// archiveFlags are those of extract that write images as a Docker archive.
type archiveFlags struct {
	opts     mirror.ExtractImagesOptions
	platform string
	names    mappingFlags
}

func (f *archiveFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.opts.Output, "docker-archive", "", "write images to `FILE`, as 'docker save' does")
	flags.StringArrayVar(&f.opts.Only, "only", nil, "archive only the images that match `GLOB`")
	flags.StringVar(&f.platform, "platform", "", "archive the images for this `OS/ARCH`")
	f.names.add(cmd, "archive images under their names in `R` too")
}

// refuseStray keeps a flag from being ignored where there is no archive.
func (f *archiveFlags) refuseStray(cmd *cobra.Command) error {
	for _, name := range append([]string{"only", "platform"}, mappingFlagNames...) {
		if cmd.Flags().Changed(name) {
			return usagef("--%s needs --docker-archive", name)
		}
	}
	return nil
}

func (f *extractFlags) writeArchive(ctx context.Context, t *terminal, args []string) error {
	t.result(mirror.ExtractImagesReport{Images: []ref.Ref{}})
	opts, err := f.archiveOptions(args)
	if err != nil {
		return err
	}
	bundles, err := f.trust.open(t, args)
	if err != nil {
		return err
	}
	report, err := mirror.ExtractImages(ctx, bundles, opts)
	if err != nil {
		return err
	}
	t.result(report)
	for _, image := range report.Skipped {
		t.warnf("%s is left out, since such a node cannot run it", image)
	}
	t.summaryf("%s %s; images: %d\n", f.outcome(true), opts.Output, len(report.Images))
	return nil
}

func (f *extractFlags) archiveOptions(args []string) (opts mirror.ExtractImagesOptions, err error) {
	opts = f.archive.opts
	opts.DryRun = f.opts.DryRun
	opts.Inputs = f.trust.otherInputs(args)
	if f.opts.Dir != "" || f.opts.Attestations {
		return opts, usagef("--docker-archive goes with neither -o nor --attestations").
			WithFix("run extract once for each")
	}
	if opts.Output == "-" {
		return opts, usagef("a Docker archive cannot go to a pipe").WithFix("name a file, as in images.tar")
	}
	if f.archive.platform != "" {
		opts.Platform, err = record.ParsePlatform(f.archive.platform)
		if err != nil {
			return opts, usageError{err}
		}
	}
	opts.Mapping, err = f.archive.names.optional()
	return opts, err
}
