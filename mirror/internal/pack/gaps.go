package pack

import (
	"errors"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// ErrNothingToBundle is the error for a bundle that would be empty.
var ErrNothingToBundle = errors.New("there is nothing to bundle")

// gaps returns those of the scan, those that the images show, and one for each likely image that may exist and
// could not be had.
func (p *packer) gaps() record.Gaps {
	found := slices.Concat(p.catalogGaps(), p.signatureGaps())
	for _, image := range p.absent {
		if image.Likely && leavesDoubt(image.Reason) {
			found = append(found, gapFor(image))
		}
	}
	own := slices.Concat(p.scanGaps, found.Accept(p.opts.AcceptGaps...).AcceptAsIn(p.opts.AcceptedBefore))
	inherited := p.inheritedGaps()
	return own.AcceptAsIn(inherited).With(inherited)
}

// inheritedGaps returns those of the input bundles that the images do not close.
func (p *packer) inheritedGaps() record.Gaps {
	var images []ref.Ref
	for _, image := range p.images {
		images = append(images, image.Ref)
	}
	isClosed := func(gap record.Gap) bool { return gap.IsClosedBy(images) }
	return slices.DeleteFunc(p.inputs.bundles.Records().Gaps(), isClosed).Accept(p.opts.AcceptGaps...)
}

// leavesDoubt reports whether an image may exist in spite of the reason that a bundle records for its absence.
func leavesDoubt(reason string) bool {
	return reason == oci.ErrUnauthorized.Error() || reason == registry.ErrNoSuchHost.Error()
}

func gapFor(image record.Absent) record.Gap {
	message := fmt.Sprintf("%s, which looks like an image, is left out: %s", image.Ref, image.Reason)
	fix := "if it is a private image, give a login for " + image.Ref.Host + "; if it is no image, --exclude it"
	if image.Reason != oci.ErrUnauthorized.Error() {
		fix = "if it is an image, bundle where " + image.Ref.Host + " resolves; if it is none, --exclude it"
	}
	gap := record.NewGap(record.GapNotFetched, firstOrigin(image.Need), message, fix)
	gap.ClosedBy = []string{image.Ref.String()}
	return gap
}

func firstOrigin(need record.Need) record.Origin {
	if len(need.Origins) == 0 {
		return record.Origin{}
	}
	return need.Origins[0]
}

func (p *packer) reportGaps(gaps record.Gaps) {
	if p.opts.OnGaps != nil {
		p.opts.OnGaps(gaps)
	}
}

// refuseEmpty allows a bundle that only records gaps, but never in the place of one that holds something.
func (p *packer) refuseEmpty(planned *record.Record) error {
	if !isEmpty(planned) {
		return nil
	}
	if len(planned.Gaps) == 0 {
		return hint.Wrap(ErrNothingToBundle).WithFix("name inputs that use images, or give --image or --file")
	}
	if p.previous != nil && !isEmpty(p.previous.Record) {
		return hint.Errorf("%w, so %s is left as it is", ErrNothingToBundle, p.opts.Output).
			WithFix("close the gaps first")
	}
	return nil
}

func isEmpty(r *record.Record) bool { return len(r.Images)+len(r.Charts)+len(r.Files) == 0 }
