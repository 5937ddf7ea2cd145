package command

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// This file reads what prune is to keep. Whatever it passed over would be deleted.

// readKept fails on an open gap, behind which there may be an image that is in use.
func (f *pruneFlags) readKept(
	ctx context.Context, t *terminal, client *mirror.Client, opts *mirror.PruneOptions,
) error {
	bundles, inputs, err := splitKept(f.keep, opts.Old)
	if err != nil {
		return err
	}
	kept, opened, err := (&bundleFlags{files: bundles}).open()
	if err != nil {
		return err
	}
	opts.Keep, _ = kept.Without(f.inputs.Exclude...)

	f.inputs.lookInSite(slices.Concat(opts.Opened, opened), client)
	f.inputs.ListInternal = true // nodes may know the site's registry by such a name
	f.inputs.mayBeEmpty = true
	result, err := f.inputs.scan(ctx, t, inputs, opts.Mapping, client, slices.Concat(opts.Old, kept))
	if err != nil {
		return err
	}
	opts.KeepNames = namesInUse(result, opts.Mapping)

	keptGaps := kept.Gaps()
	gaps := result.Gaps.AcceptAsIn(keptGaps).With(keptGaps.Accept(f.inputs.gaps.accept...))
	printGaps(t, gaps)
	if len(gaps.Open()) > 0 {
		return hint.Errorf("what is to be kept has an open gap, and may need more than is known; nothing is deleted").
			WithFix("do what each gap's hint says, or accept it with --accept-gap")
	}
	return refuseIdle(inputs, bundles, result)
}

// refuseIdle fails on an input that keeps nothing, such as the table that kubectl prints without -o yaml.
func refuseIdle(inputs, bundles []string, result *manifests.Result) error {
	sources := slices.Clone(bundles)
	for _, finding := range result.Findings {
		sources = append(sources, cmp.Or(finding.Origin.Path, finding.Origin.File))
	}
	for _, input := range inputs {
		// What a folder installs may come from anywhere.
		info, err := os.Stat(input)
		isFile := input == "-" || err == nil && !info.IsDir()
		if !isFile && len(result.Findings)+len(result.Charts) > 0 {
			continue
		}
		if !slices.ContainsFunc(sources, func(source string) bool { return isAtOrUnder(source, input) }) {
			return hint.Errorf("--keep %s names no image, so nothing is deleted", input).
				WithFix("list pods with 'kubectl get pods -A -o yaml'; give a file of values or settings in its folder")
		}
	}
	return nil
}

func isAtOrUnder(path, input string) bool {
	if input == "-" {
		return path == "stdin"
	}
	return safefile.IsWithin(path, input)
}

// namesInUse returns every name that the inputs' images and charts may have.
func namesInUse(result *manifests.Result, mapping *ref.Mapping) []ref.Ref {
	var names []ref.Ref
	for _, finding := range result.Findings {
		names = append(names, finding.Ref, finding.Source)
	}
	for _, chart := range result.Charts {
		if chart.Ref != (ref.Ref{}) {
			names = append(names, chart.Ref)
		}
		if short, err := mapping.Chart(chart.Name, record.Chart{Version: chart.Version}.Tag()); err == nil {
			names = append(names, short)
		}
	}
	return names
}

// splitKept returns the bundles, those in folders too, and the inputs to scan. A folder's copy of an old bundle is old.
func splitKept(keep []string, old record.Set) (bundles, inputs []string, err error) {
	bundles, inputs = splitFiles(keep, mirror.IsRecord)
	for _, input := range inputs {
		if mirror.IsLockOrInventory(input) {
			return nil, nil, usagef("--keep %s does not say all that is in use", input).
				WithFix("give the bundle, or its 'inspect --json' output")
		}
		// The scan reports what cannot be read, and an input that is no path.
		_ = filepath.WalkDir(input+"/", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && mirror.IsRecord(path) && !isAmong(path, old) {
				bundles = append(bundles, path)
			}
			return nil
		})
	}
	return bundles, inputs, nil
}

func isAmong(path string, records record.Set) bool {
	rec, err := mirror.ReadRecord(path)
	return err == nil && slices.ContainsFunc(records, func(other *record.Record) bool { return other.ID() == rec.ID() })
}
