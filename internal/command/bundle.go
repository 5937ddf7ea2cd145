package command

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// writeFlags are the flags of bundle that no other command has.
type writeFlags struct {
	mirror.WriteOptions
	platforms, files, since []string
	split, signKey, lock    string
	signatureStore          string
	locked                  bool
}

func bundleCommand(t *terminal) *cobra.Command {
	var (
		f    writeFlags
		from sourceFlags
	)
	cmd := &cobra.Command{
		Use:   "bundle INPUT... -o FILE",
		Short: "Write the images that an install needs to one file",
		Long: `Scan the inputs, resolve every image, and write them to one tar file.

Every platform and signature travels, and digests stay as they are. If the run
is interrupted, the same command goes on where it stopped.`,
		Example: `  airgap bundle kubeadm.yaml crio.conf manifests/ -o site.tar
  airgap bundle manifests/ --platform linux/amd64 --dry-run
  airgap bundle manifests/ --since site.tar --split fat32 -o update.tar`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t.result(mirror.WriteReport{Record: &record.Record{Format: record.Format, Images: []record.Image{}}, Output: []string{}})
			if cmd.Flags().Changed("sign-key") && f.signKey == "" {
				return usagef("--sign-key is empty, and the bundle would not be signed\n  hint: name the key's file")
			}
			f.Withheld = slices.Concat(from.registry.AuthFiles, []string{os.Getenv("REGISTRY_AUTH_FILE"), from.registry.KeyFile, f.signKey})
			if err := f.read(slices.Concat(args, from.registry.CAFiles, from.inputs.Rules, from.inputs.Values)); err != nil {
				return err
			}
			mapping, client, records, err := from.open(t)
			if err != nil {
				return err
			}
			if f.Locked != nil {
				client.Pin(f.Locked)
			}
			from.inputs.mayBeEmpty, from.inputs.KeepGoing = len(f.Files) > 0, f.KeepGoing
			result, err := from.inputs.scan(cmd.Context(), t, args, mapping, client, append(f.Since.Records(), records...))
			if err != nil {
				return err
			}
			for _, finding := range result.Findings {
				if err := f.spare(finding.Origin.Path); err != nil {
					return err
				}
			}
			if err := f.completeReleases(cmd.Context(), t, result, from.registry); err != nil {
				return err
			}
			f.Needs, f.Releases = result.Needs(), result.Releases
			for _, chart := range result.Charts {
				f.Charts = append(f.Charts, mirror.Chart{Name: chart.Name, Version: chart.Version, Source: chart.Source, Archive: chart.Archive})
			}
			if mapping != nil {
				var sources []ref.Ref
				for _, need := range f.Needs {
					sources = append(sources, need.Ref)
				}
				if err := mapping.Check(sources); err != nil {
					return err
				}
			}
			return f.write(cmd, t, client)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Output, "output", "o", "", "the `FILE` to write")
	flags.StringSliceVar(&f.platforms, "platform", nil, "bundle only this `OS/ARCH` (default all)")
	flags.BoolVar(&f.Sparse, "sparse", false, "with --platform, keep every digest as it is")
	flags.BoolVar(&f.NoSignatures, "no-signatures", false, "skip signatures, attestations and SBOMs")
	flags.StringVar(&f.signatureStore, "signature-store", "", "`URL` or folder of a release's signatures")
	flags.BoolVar(&f.DryRun, "dry-run", false, "give the exact size, and write nothing")
	flags.BoolVar(&f.KeepGoing, "keep-going", false, "bundle what can be had, and record the rest")
	flags.BoolVar(&f.Strict, "strict", false, "fail on a likely image that does not exist")
	flags.StringArrayVar(&f.since, "since", nil, "omit the blobs of `BASE`, a bundle or inventory")
	flags.StringVar(&f.split, "split", "", "write volumes of `SIZE`: 4GB, fat32, dvd")
	flags.StringArrayVar(&f.files, "file", nil, "carry a `PATH` or URL; add @sha256:HEX to check")
	flags.StringVar(&f.signKey, "sign-key", "", "sign with the Ed25519 or ECDSA key in `FILE`")
	flags.StringVar(&f.lock, "lock", "", "record every digest in `FILE`")
	flags.BoolVar(&f.locked, "locked", false, "build exactly what the --lock file records")
	from.add(cmd)
	return cmd
}

// read checks the flags and reads the files that they name, so that a mistake shows before any work.
func (f *writeFlags) read(inputs []string) (err error) {
	switch {
	case f.Output == "" && f.DryRun:
		f.Output = "bundle.tar"
	case f.Output == "":
		return usagef("-o is required\n  hint: name the file to write, as in -o site.tar")
	case f.Output == "-":
		return usagef("a bundle is written in place, so it cannot go to a pipe\n  hint: name a file, as in -o site.tar")
	}
	if f.Sparse && len(f.platforms) == 0 {
		return usagef("--sparse needs --platform")
	}
	if f.NoSignatures && f.signatureStore != "" {
		return usagef("--signature-store and --no-signatures contradict each other")
	}
	if f.locked && f.lock == "" {
		return usagef("--locked needs --lock FILE")
	}
	for _, spec := range f.platforms {
		platform, err := record.ParsePlatform(spec)
		if err != nil {
			return usageError{err}
		}
		if !slices.Contains(f.Platforms, platform) {
			f.Platforms = append(f.Platforms, platform)
		}
	}
	if f.split != "" {
		if f.Split, err = units.ParseSize(f.split); err != nil {
			return usagef("--split: %w", err)
		}
	}
	if f.lock != "" && filepath.Clean(f.lock) == filepath.Clean(f.Output) {
		return usagef("-o and --lock name the same file")
	}
	sources := slices.Concat(inputs, f.since, f.Withheld)
	f.Withheld = append(f.Withheld, f.lock)
	for _, spec := range f.files {
		f.Files = append(f.Files, mirror.ParseFile(spec))
	}
	for _, file := range f.Files {
		if sources = append(sources, file.Source); sameFile(file.Source, f.signKey) {
			return usagef("--file %s is the private key of --sign-key, which must not cross\n  hint: the site needs only the public key, and should get it by another way", file.Source)
		}
	}
	for _, source := range sources {
		if err := f.spare(source); err != nil {
			return err
		}
	}
	if f.signKey != "" {
		f.Key, err = mirror.ReadPrivateKey(f.signKey)
	}
	if err == nil && f.since != nil {
		f.Since, err = mirror.ReadBase(f.since...)
	}
	if err == nil && f.locked {
		f.Locked, err = mirror.ReadLock(f.lock)
	}
	return err
}

// spare refuses to write the bundle, one of its volumes or the lock over a file that the run reads.
func (f *writeFlags) spare(input string) error {
	if input == f.Output || sameFile(input, f.Output) || sameFile(input, f.lock) ||
		sameFile(input, f.Output+filepath.Ext(input)) && volumeEnding.MatchString(input) {
		return usagef("%s is an input, and would be written over\n  hint: give the output another name", input)
	}
	return nil
}

var volumeEnding = regexp.MustCompile(`\.(?:\d{3,4}|sha256)$`)

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func (f *writeFlags) write(cmd *cobra.Command, t *terminal, client *mirror.Client) error {
	var stop func()
	f.Progress, stop = t.progress("resolving images", "fetching")
	f.OnWarn = func(message string) { t.warnf("%s", message) }
	report, err := mirror.Write(cmd.Context(), client, f.WriteOptions)
	if stop(); report == nil {
		return err
	}
	t.result(report)
	verb := "wrote"
	switch {
	case !report.Changed:
		verb = "nothing to do for"
	case f.DryRun:
		verb = "would write"
	}
	t.printf("%s %s: %s, %s (%d bytes)\n", verb, f.Output, contents(report.Record), units.Bytes(report.Size), report.Size)
	if f.Split > 0 {
		t.printf("in %s, with checksums in %s\n", units.Count(len(report.Output)-1, "volume"), report.Output[len(report.Output)-1])
	}
	if f.Since != nil {
		t.printf("leaves out %s that the base has\n", blobTotal(report.Omitted))
	}
	for _, platform := range slices.Sorted(maps.Keys(report.Savings)) {
		t.printf("--platform %s would save %s\n", platform, units.Bytes(report.Savings[platform]))
	}
	if f.lock != "" && !f.locked {
		changed, lockErr := report.Lock.Save(f.lock, f.DryRun)
		report.Changed, err = report.Changed || changed, errors.Join(err, lockErr)
	}
	return err
}

// contents counts what a record lists.
func contents(rec *record.Record) string {
	s := units.Count(len(rec.Images), "image")
	attachments := map[string]bool{}
	for _, image := range rec.Images {
		for _, a := range image.Attachments {
			attachments[a.Digest] = true
		}
	}
	for i, n := range []int{len(attachments), len(rec.Charts), len(rec.Files)} {
		if n > 0 {
			s += ", " + units.Count(n, []string{"attachment", "chart", "file"}[i])
		}
	}
	return s
}

func blobTotal(blobs []record.Omitted) string {
	var size int64
	for _, blob := range blobs {
		size += blob.Size
	}
	return units.Count(len(blobs), "blob") + " (" + units.Bytes(size) + ")"
}
