package command

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// writeFlags are the flags of bundle.
type writeFlags struct {
	from    sourceFlags
	signers signerFlags
	trust   openFlags
	opts    mirror.WriteOptions

	// These have to be parsed or read before they are options.
	platforms     []string
	files         []string
	since         []string
	split         string
	locked        bool
	carriesInputs bool

	signatureStore string
}

func bundleCommand(t *terminal) *cobra.Command {
	var f writeFlags
	cmd := &cobra.Command{
		Use:   "bundle INPUT... -o FILE",
		Short: "Write the images that an install needs to one file",
		Long: `Scan the inputs, resolve every image, and write them to one tar file.

Every platform and signature travels, and digests stay as they are. If the run
is interrupted, the same command goes on where it stopped.

An input may be a bundle. So bundles can be merged, and cut with --exclude,
with no network.

Exits 3 if the bundle is written with a gap: something that the install pulls,
or may well pull, and that the bundle lacks.`,
		Example: `  airgap bundle kubeadm.yaml crio.conf manifests/ -o site.tar
  airgap bundle manifests/ --platform linux/amd64 --dry-run
  airgap bundle manifests/ --since site.tar --split fat32 -o update.tar
  airgap bundle manifests/ --verify-key 'quay.io/acme/*=acme.pub' -o site.tar
  airgap bundle site.tar --exclude 'quay.io/acme/debug:*' -o approved.tar`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, t, args) },
	}
	f.add(cmd)
	return cmd
}

func (f *writeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.opts.Output, "output", "o", "", "the `FILE` to write")
	flags.StringSliceVar(&f.platforms, "platform", nil, "bundle only this `OS/ARCH` (default all)")
	flags.BoolVar(&f.opts.Sparse, "sparse", false, "with --platform, keep every digest as it is")
	flags.BoolVar(&f.opts.NoSignatures, "no-signatures", false, "skip signatures, attestations and SBOMs")
	flags.StringVar(&f.signatureStore, "signature-store", "", "`URL` or folder of a release's signatures")
	flags.BoolVar(&f.opts.DryRun, "dry-run", false, "give the exact size, and write nothing")
	flags.BoolVar(&f.opts.KeepGoing, "keep-going", false, "bundle what can be had, and record the rest")
	flags.BoolVar(&f.opts.Strict, "strict", false, "fail on a gap, or a likely image that does not exist")
	flags.StringArrayVar(&f.since, "since", nil, "omit the blobs of `BASE`, a bundle or inventory")
	flags.BoolVar(&f.opts.Patch, "patch", false, "with --since, send only what has changed in each layer")
	flags.StringVar(&f.split, "split", "", "write volumes of `SIZE`: 4GB, fat32, dvd")
	flags.StringArrayVar(&f.files, "file", nil, "carry a `PATH` or URL; add @sha256:HEX to check")
	flags.BoolVar(&f.carriesInputs, "carry-inputs", false, "carry the inputs, for rewrite and check in the site")
	flags.StringVar(&f.opts.KeyFile, "sign-key", "", signKeyUsage)
	flags.StringVar(&f.opts.LockFile, "lock", "", "record every digest in `FILE`")
	flags.BoolVar(&f.locked, "locked", false, "build exactly what the --lock file records")
	f.signers.add(cmd)
	f.trust.add(cmd)
	f.from.add(cmd)
}

func (f *writeFlags) run(cmd *cobra.Command, t *terminal, args []string) error {
	emptyRecord := &record.Record{Format: record.Format, Images: []record.Image{}}
	t.result(mirror.WriteReport{Record: emptyRecord, Output: []string{}})

	// A mistake in a flag, or in a file that one names, shows before any work.
	if err := f.check(cmd); err != nil {
		return err
	}
	if err := f.parse(cmd.Context(), args); err != nil {
		return err
	}
	if err := f.readFiles(); err != nil {
		return err
	}
	others, err := f.openBundles(cmd, t, args)
	if err != nil {
		return err
	}
	client, err := f.scan(cmd, t, others)
	if err != nil {
		return err
	}
	if err := sideRunFrom(cmd.Context()).protect(t, &f.opts); err != nil {
		return err
	}
	if err := f.opts.Gaps.Refuse(); err != nil && f.opts.Strict {
		return f.from.inputs.gaps.conclude(t, f.opts.Gaps, err)
	}
	return f.write(cmd.Context(), t, client)
}

// check refuses flags that are missing, or that contradict each other.
func (f *writeFlags) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("sign-key") && f.opts.KeyFile == "":
		return usagef("--sign-key is empty, and the bundle would not be signed").WithFix("name the key's file")
	case f.opts.Output == "" && !f.opts.DryRun:
		return usagef("-o is required").WithFix("name the file to write, as in -o site.tar")
	case f.opts.Output == "-":
		return usagef("a bundle is written in place, so it cannot go to a pipe").
			WithFix("name a file, as in -o site.tar")
	case f.opts.Patch && len(f.since) == 0:
		return usagef("--patch needs --since").WithFix("name the bundle or the inventory of what the site has")
	case f.opts.Sparse && len(f.platforms) == 0:
		return usagef("--sparse needs --platform")
	case f.opts.NoSignatures && f.signatureStore != "":
		return usagef("--signature-store and --no-signatures contradict each other")
	case f.locked && namesNoFile(f.opts.LockFile):
		return usagef("--locked needs --lock FILE")
	}
	return nil
}

// parse turns the flags into options.
func (f *writeFlags) parse(ctx context.Context, args []string) error {
	if f.carriesInputs && slices.Contains(args, "-") {
		return usagef("standard input cannot be carried").WithFix("save it as a file, and name that")
	}
	if namesNoFile(f.opts.LockFile) {
		f.opts.LockFile = ""
	}
	for _, spec := range f.platforms {
		platform, err := record.ParsePlatform(spec)
		if err != nil {
			return usageError{err}
		}
		if !slices.Contains(f.opts.Platforms, platform) {
			f.opts.Platforms = append(f.opts.Platforms, platform)
		}
	}
	if f.split != "" {
		size, err := units.ParseSize(f.split)
		if err != nil {
			return usagef("--split: %w", err)
		}
		f.opts.Split = size
	}
	for _, spec := range f.files {
		f.opts.Files = append(f.opts.Files, mirror.ParseFile(spec))
	}

	var err error
	if f.opts.Signers, err = f.signers.rules(); err != nil {
		return err
	}

	inputs := f.from.inputs
	f.opts.Inputs = slices.Concat(args, f.from.registry.CAFiles, inputs.Rules, inputs.Values, f.since)
	f.opts.Inputs = append(f.opts.Inputs, inputs.GraphData, sideRunFrom(ctx).file)
	f.opts.Withheld = withheldFrom(ctx).Secrets()
	return invalidOptionsAsUsage(f.opts.Check())
}

// readFiles reads the key, the base and the lock.
func (f *writeFlags) readFiles() error {
	var err error
	if f.opts.KeyFile != "" {
		f.opts.Key, err = mirror.ReadPrivateKey(f.opts.KeyFile)
		if err != nil {
			return err
		}
	}
	if f.since != nil {
		f.opts.Since, err = mirror.ReadBase(f.since...)
		if err != nil {
			return err
		}
	}
	if f.locked {
		f.opts.Locked, err = mirror.ReadLock(f.opts.LockFile)
	}
	return err
}

func (f *writeFlags) write(ctx context.Context, t *terminal, client *mirror.Client) error {
	verb := "fetching"
	if f.opts.Patch && !f.opts.DryRun {
		verb = "patching"
		t.notef("note: patches take about a minute of processor time for each 100 MB of layers, which count when done")
	}
	progress, stop := t.progress("resolving images", verb)
	f.opts.Progress = progress
	f.opts.OnWarn = func(message string) { t.warnf("%s", message) }
	gaps := f.opts.Gaps
	f.opts.OnGaps = func(all record.Gaps) {
		gaps = all
		// A long download may not be worth its time with these open. They are repeated at its end.
		if !f.opts.DryRun && !f.opts.Strict {
			printGaps(t, all.Open())
		}
	}
	report, err := mirror.Write(ctx, client, f.opts)
	stop()
	if report != nil {
		t.result(report)
		printWriteReport(t, report, f.opts)
	}
	if errors.Is(err, mirror.ErrNothingToBundle) && len(gaps.Open()) > 0 && !f.opts.Strict {
		t.warn(err)
		err = nil // the gaps say why
	}
	return f.from.inputs.gaps.conclude(t, gaps, invalidOptionsAsUsage(err))
}

// invalidOptionsAsUsage makes a refusal of the options exit as a wrong command line does.
func invalidOptionsAsUsage(err error) error {
	if errors.Is(err, mirror.ErrInvalidOptions) {
		return usageError{err}
	}
	return err
}
