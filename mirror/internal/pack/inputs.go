package pack

// This file takes over what other bundles hold, so that they can be cut and merged with no network.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// inputBundles are bundles that are inputs. Of each name, they give what the last has.
type inputBundles struct {
	bundles store.Set
	records record.Set // less what is excluded
	images  map[ref.Ref]held[record.Image]
	charts  map[string]held[record.Chart]
	files   map[string]held[record.File]
}

// held is an entry of a bundle's record.
type held[T any] struct {
	entry  T
	digest string
	bundle *archive.Reader
}

func newInputBundles(bundles store.Set, exclude []string, warn func(string)) (inputBundles, error) {
	in := inputBundles{
		bundles: bundles,
		images:  map[ref.Ref]held[record.Image]{},
		charts:  map[string]held[record.Chart]{},
		files:   map[string]held[record.File]{},
	}
	in.records, _ = bundles.Records().Without(exclude...)
	var errs []error
	for i, rec := range in.records {
		for _, image := range rec.Images {
			later, err := merge(in.images[image.Ref], held[record.Image]{image, image.Digest, bundles[i]})
			errs = append(errs, err)
			hold(in.images, image.Ref, later, warn)
		}
		for _, chart := range rec.Charts {
			hold(in.charts, chart.Names()[0], held[record.Chart]{chart, chart.Digest, bundles[i]}, warn)
		}
		for _, file := range rec.Files {
			hold(in.files, file.Name, held[record.File]{file, file.Digest, bundles[i]}, warn)
		}
	}
	return in, errors.Join(errs...)
}

// hold puts an entry in the place of an earlier one. Only of a delta is that expected.
func hold[Name comparable, T any](all map[Name]held[T], name Name, later held[T], warn func(string)) {
	earlier, isTaken := all[name]
	if isTaken && earlier.digest != later.digest && !later.bundle.Record.IsDelta() {
		message := fmt.Sprintf("%v differs in %s and %s, and is taken from the second",
			name, earlier.bundle.Name, later.bundle.Name)
		warn(hint.Format(message, "of two whole bundles, give the newer one last"))
	}
	all[name] = later
}

// takeNeeds gives the bundles' images the reasons of the needs that they meet. It returns the other needs.
func (in inputBundles) takeNeeds(needs []record.Need, platforms []record.Platform) []record.Need {
	var others []record.Need
	for _, need := range needs {
		image, isHeld := in.images[need.Ref]
		switch {
		case !isHeld:
			others = append(others, need)
		case need.Recipe != nil || !isEnoughFor(image.entry, platforms):
			others = append(others, need.With(image.entry.Need))
			delete(in.images, need.Ref)
		default:
			image.entry.Need = image.entry.With(need)
			in.images[need.Ref] = image
		}
	}
	return others
}

// takeOverInputs adds what the bundles have, and the other inputs have not brought.
func (p *packer) takeOverInputs(ctx context.Context) error {
	in := p.inputs
	if len(in.bundles) == 0 {
		return nil
	}
	if err := in.bundles.RebuildAll(ctx); err != nil {
		return err
	}
	for _, image := range in.images {
		p.images = append(p.images, in.resolve(ctx, image, p.opts.Selection))
	}
	slices.SortFunc(p.images, func(a, b *resolution) int { return ref.Compare(a.Ref, b.Ref) })
	p.takeOverFiles()
	p.takeOverAbsences()
	p.releases = append(slices.Clone(in.records), &record.Record{Releases: p.releases}).Releases()
	p.scanned = in.scanned(p.scanned)
	return p.takeOverCharts(ctx)
}

func (in inputBundles) scanned(others []string) []string {
	var all []string
	for _, rec := range append(slices.Clone(in.records), &record.Record{Inputs: others}) {
		for _, input := range rec.Inputs {
			if !slices.Contains(all, input) {
				all = append(all, input)
			}
		}
	}
	return all
}

func (p *packer) takeOverCharts(ctx context.Context) error {
	charts := maps.Clone(p.inputs.charts)
	for _, own := range p.charts {
		delete(charts, own.Names()[0])
	}
	for name, chart := range charts {
		artifact := held[record.Image]{entry: chart.entry.AsImage(), bundle: chart.bundle}
		original := p.inputs.resolve(ctx, artifact, Selection{NoSignatures: p.opts.NoSignatures})
		if original.err != nil {
			return fmt.Errorf("the chart %s: %w", name, original.err)
		}
		packed := &packedChart{Chart: chart.entry, original: original}
		packed.manifest = original.manifests[digest.Digest(original.Digest)]
		packed.Attachments = original.Attachments
		if p.opts.NoSignatures {
			packed.Signers = nil
		}
		p.charts = append(p.charts, packed)
	}
	slices.SortFunc(p.charts, compareCharts)
	return nil
}

func (p *packer) takeOverFiles() {
	files := maps.Clone(p.inputs.files)
	for _, own := range p.files {
		delete(files, own.Name)
	}
	for name, file := range files {
		source := sourceIn(p.inputs.bundles.Contents(), digest.Digest(file.digest))
		origin := name + " in " + file.bundle.Name
		p.files = append(p.files, carriedFile{File: file.entry, origin: origin, source: source})
	}
	slices.SortStableFunc(p.files, func(a, b carriedFile) int { return cmp.Compare(a.Name, b.Name) })
}

// takeOverAbsences keeps what the bundles were made without on record, unless it has come since.
func (p *packer) takeOverAbsences() {
	known := map[ref.Ref]bool{}
	for _, image := range p.images {
		known[image.Ref] = true
	}
	for _, image := range p.absent {
		known[image.Ref] = true
	}
	for _, rec := range slices.Backward(p.inputs.records) {
		for _, image := range rec.Absent {
			if !known[image.Ref] {
				known[image.Ref] = true
				p.keepInputAbsent(image)
			}
		}
	}
	for _, file := range p.inputs.records.AbsentFiles() {
		if !slices.ContainsFunc(p.fileNames(), func(own fileName) bool { return own.name == file.Name }) {
			p.absentFiles = append(p.absentFiles, file)
			p.tolerated = append(p.tolerated, absentFromInputs(file.Name, file.Reason))
		}
	}
}

func (p *packer) keepInputAbsent(image record.Absent) {
	p.absent = append(p.absent, image)
	if !image.Likely {
		p.tolerated = append(p.tolerated, absentFromInputs(image.Ref.String(), image.Reason))
	}
}

func absentFromInputs(name, reason string) error {
	return hint.Errorf("%s is needed, and is in none of the bundles: %s", name, reason).
		WithFix("add a bundle that has it, or leave it out with --exclude")
}
