package pack

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/record"
)

// This file makes one image of two that bundles have under the same name.

// merge loses no platform and no attachment of the same image. earlier may be zero.
func merge(earlier, later held[record.Image]) (held[record.Image], error) {
	if earlier.bundle == nil {
		return later, nil
	}
	isUpdate := later.bundle.Record.IsDelta()
	if !isUpdate {
		later.entry.Need = later.entry.With(earlier.entry.Need)
	}
	if earlier.digest == later.digest {
		later.entry = withPartsOf(later.entry, earlier.entry)
		return later, nil
	}
	if lost := lacking(later.entry, earlier.entry.Platforms); len(lost) > 0 && !isUpdate {
		const format = "%s is for %s in %s, and another image with that name in %s is not"
		platforms := record.JoinPlatforms(lost)
		return later, hint.Errorf(format, later.entry.Ref, platforms, earlier.bundle.Name, later.bundle.Name).
			WithFix("make both with --sparse, which keeps one digest; or cut the image from one of them first")
	}
	return later, nil
}

// withPartsOf adds the platforms and attachments that another bundle has for the same digest.
func withPartsOf(image, other record.Image) record.Image {
	image.Platforms = slices.Concat(image.Platforms, lacking(image, other.Platforms))
	image.Sparse = slices.DeleteFunc(slices.Clone(image.Sparse), func(child record.Sparse) bool {
		return !slices.ContainsFunc(other.Sparse, func(too record.Sparse) bool { return too.Digest == child.Digest })
	})

	own := image.Attachments
	image.Attachments = slices.Clone(own)
	keepsAll := true
	for _, attachment := range other.Attachments {
		isSame := func(a record.Attachment) bool { return a.Digest == attachment.Digest }
		hasItsTag := func(a record.Attachment) bool { return a.Tag != "" && a.Tag == attachment.Tag }
		switch {
		case slices.ContainsFunc(own, isSame):
		case slices.ContainsFunc(own, hasItsTag):
			keepsAll = false
		default:
			image.Attachments = append(image.Attachments, attachment)
		}
	}
	if image.Signers == nil && keepsAll {
		image.Signers = other.Signers
		image.SourceIndex = other.SourceIndex
	}
	return image
}

// lacking returns those of some platforms that an image does not have.
func lacking(image record.Image, platforms []record.Platform) []record.Platform {
	has := func(platform record.Platform) bool { return slices.Contains(image.Platforms, platform) }
	return slices.DeleteFunc(slices.Clone(platforms), has)
}

// isEnoughFor reports whether a bundle's image has all that its source would give to some nodes, or to any.
func isEnoughFor(image record.Image, nodes []record.Platform) bool {
	if image.Digest == image.SourceDigest && !image.IsSparseByChoice() {
		return true
	}
	isUnserved := func(node record.Platform) bool { return !slices.ContainsFunc(image.Platforms, node.Runs) }
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, isUnserved)
}
