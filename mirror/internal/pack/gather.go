package pack

import (
	"context"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// gather resolves everything, so that all that fails is known before a layer moves.
func (p *packer) gather(ctx context.Context, contents Contents) error {
	var err error
	if p.inputs, err = newInputBundles(contents.Bundles, contents.Exclude, p.warn); err != nil {
		return err
	}
	p.releases = p.opts.Lock.withLockedSignatures(contents.Releases)
	needs, lockErr := p.lockedNeeds(p.inputs.takeNeeds(sortedNeeds(contents.Needs), p.opts.Platforms))
	lengthErr := checkNameLengths(needs)
	chartsErr := p.addCharts(ctx, contents.Charts)
	p.addTrustedRoot()
	filesErr := p.addFiles(ctx, contents.Files, contents.Withheld)
	if err := p.resolveImages(ctx, needs); err != nil {
		return err
	}
	p.keepFromPrevious(ctx)
	if err := p.takeOverInputs(ctx); err != nil {
		return err
	}
	namesErr := checkFileNames(p.fileNames())
	imagesErr := p.dropFailedImages()
	lookUpsErr := p.checkLookUps()
	signersErr := p.checkSigners(ctx, contents.Needs)

	err = errors.Join(lockErr, lengthErr, chartsErr, filesErr, namesErr, imagesErr, lookUpsErr, signersErr)
	if err != nil {
		return p.stop(err)
	}
	return nil
}

// sortedNeeds returns the first need of each name, in the order of the names.
func sortedNeeds(needs []record.Need) []record.Need {
	sorted := slices.Clone(needs)
	slices.SortStableFunc(sorted, func(a, b record.Need) int { return ref.Compare(a.Ref, b.Ref) })
	return slices.CompactFunc(sorted, func(a, b record.Need) bool { return a.Ref == b.Ref })
}

// checkNameLengths finds the names that no registry could take, which must not wait to be found inside the site.
func checkNameLengths(needs []record.Need) error {
	anySite, err := ref.NewMapping("r.example", ref.LayoutHost)
	if err != nil {
		return err
	}
	var errs []error
	for _, need := range needs {
		if _, err := anySite.Target(need.Ref); err != nil {
			tooLong := hint.Errorf("%s is too long to be given a name in another registry", need.Ref).
				WithDetails(failure.NeededBy(need)...).
				WithFix("leave it out with --exclude")
			errs = append(errs, tooLong)
		}
	}
	return errors.Join(errs...)
}

// resolveImages fails only if ctx ends. An image that fails keeps its error.
func (p *packer) resolveImages(ctx context.Context, needs []record.Need) error {
	for _, need := range needs {
		p.images = append(p.images, newResolution(need))
	}
	// Twice the limit keeps a registry's slots full while another is slow.
	return parallel.Each(ctx, 2*p.client.Jobs(), p.images, func(ctx context.Context, image *resolution) error {
		source, err := p.opts.Archives.SourceOf(image.Ref, p.source)
		if err == nil {
			err = image.resolve(ctx, source, p.opts.Selection, p.opts.Lock)
		}
		image.err = err
		image.readLabels(ctx)
		return nil
	})
}
