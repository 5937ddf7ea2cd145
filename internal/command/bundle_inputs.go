package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
)

// This file turns the inputs of bundle into what is to be written.

// openBundles opens the arguments that are bundles, and returns the others.
func (f *writeFlags) openBundles(cmd *cobra.Command, t *terminal, args []string) ([]string, error) {
	paths, others := splitFiles(args, mirror.IsBundle)
	if len(paths) == 0 {
		if f.trust.demandsSignature() {
			return nil, usagef("--key and --require-key are for inputs that are bundles").
				WithFix("--sign-key signs the new bundle, and --verify-key checks the signatures of images")
		}
		return others, nil
	}
	var err error
	if f.opts.Bundles, err = f.trust.open(t, paths); err != nil {
		return nil, err
	}
	// What airgap.yaml excludes is not in its bundle.
	if cmd.Flags().Changed("exclude") {
		f.opts.Exclude = f.from.inputs.Exclude
	}
	return others, faultsOf(f.opts.Bundles)
}

func splitFiles(args []string, isBundle func(string) bool) (bundles, others []string) {
	for _, arg := range args {
		if isBundle(arg) {
			bundles = append(bundles, arg)
		} else {
			others = append(others, arg)
		}
	}
	return bundles, others
}

// scan adds what the inputs need to the options. It returns the client, which has the tags that it has resolved.
func (f *writeFlags) scan(cmd *cobra.Command, t *terminal, args []string) (*mirror.Client, error) {
	ctx := cmd.Context()
	mapping, client, records, err := f.from.open(t)
	if err != nil {
		return nil, err
	}
	if f.opts.Locked != nil {
		client.Pin(f.opts.Locked)
		f.from.inputs.Locked = f.opts.Locked.Resolved()
	}
	f.from.inputs.mayBeEmpty = len(f.opts.Files) > 0 || len(f.opts.Bundles) > 0
	records = slices.Concat(f.opts.Since.Records(), recordsOf(f.opts.Bundles), records)
	result, err := f.from.inputs.scan(ctx, t, args, mapping, client, records)
	if err != nil {
		return nil, err
	}
	if err := f.completeReleases(ctx, t, result); err != nil {
		return nil, err
	}
	f.opts.Mapping = mapping
	f.addScanned(result)
	if f.carriesInputs {
		if err := f.carryInputs(cmd, t, args, result); err != nil {
			return nil, err
		}
	}
	return client, f.addFetched(ctx, result)
}

func (f *writeFlags) addScanned(result *manifests.Result) {
	f.opts.Needs = result.Needs()
	f.opts.Releases = result.Releases
	f.opts.Archives = result.Archives
	f.opts.Gaps = result.Gaps
	f.opts.Scanned = result.Inputs
	f.opts.AcceptGaps = f.from.inputs.gaps.accept
	for _, finding := range result.Findings {
		f.opts.Inputs = append(f.opts.Inputs, finding.Origin.Path)
	}
}

// addFetched adds the charts, and what the install reads from Git and web servers.
func (f *writeFlags) addFetched(ctx context.Context, result *manifests.Result) error {
	if !f.opts.NoSignatures {
		if err := result.FetchProvenance(ctx); err != nil {
			return err
		}
	}
	for _, chart := range result.Charts {
		f.opts.Charts = append(f.opts.Charts, mirror.Chart{
			Name:       chart.Name,
			Version:    chart.Version,
			Source:     chart.Source,
			Archive:    chart.Archive,
			Ref:        chart.Ref,
			Artifact:   chart.Artifact,
			Provenance: chart.Provenance,
		})
	}
	for _, file := range result.Attachments {
		f.opts.Files = append(f.opts.Files, mirror.File{Source: file.Source, Name: file.Name, SHA256: file.SHA256})
	}
	carried, err := result.Carried(ctx)
	for _, file := range carried {
		f.opts.Files = append(f.opts.Files, mirror.File{Source: file.Path, Name: file.Name, CopyOf: file.URL})
	}
	f.opts.Resolved = result.Resolved()
	return err
}
