package pack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
)

// These end the tags under which cosign keeps what it attaches.
const (
	signatureSuffix   = ".sig"
	attestationSuffix = ".att"
	sbomSuffix        = ".sbom"
)

// findAttachments adds the signatures and other artifacts that refer to the image's manifests, and those that
// refer to them.
func (r *resolver) findAttachments(ctx context.Context) error {
	inherited, err := r.carryFromOriginal(ctx)
	if err != nil {
		return err
	}
	subjects := slices.Concat(r.subjects, signable(inherited))
	for depth := 0; len(subjects) > 0; depth++ {
		found, err := r.lookUpAttachments(ctx, subjects)
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, r.isCarriedReferrer)
		if err := r.carryWithinLimits(ctx, found, depth); err != nil {
			return hint.Wrap(err).WithDefaultFix("--no-signatures leaves out signatures and other attachments")
		}
		subjects = signable(found)
	}
	return nil
}

// carryFromOriginal is for an image whose digest has changed. It takes the SBOMs and attestations of the original,
// which still describe the image, and returns them. A signature of the original no longer holds.
func (r *resolver) carryFromOriginal(ctx context.Context) ([]record.Attachment, error) {
	image := r.image
	if image.Digest == image.SourceDigest {
		return nil, nil
	}
	found, err := r.lookUpAttachments(ctx, []digest.Digest{digest.Digest(image.SourceDigest)})
	if err != nil {
		return nil, err
	}
	if err := oci.CheckShape(0, r.seen+len(found)); err != nil {
		return nil, err
	}
	kept, err := r.withoutSignatures(ctx, found)
	if err != nil {
		return nil, err
	}

	const fix = "--sparse leaves out platforms and keeps the digest"
	if len(kept) < len(found) {
		const format = "%s is signed, and the signature does not cover the changed index"
		image.warn(hint.Format(fmt.Sprintf(format, image.Ref), fix))
	}
	if len(kept) > 0 {
		const format = "%s has a new digest; its SBOMs and attestations cross, and are found by the old one, %s"
		image.warn(hint.Format(fmt.Sprintf(format, image.Ref, image.SourceDigest), fix))
	}
	return kept, r.carry(ctx, kept)
}

func (r *resolver) withoutSignatures(ctx context.Context, found []record.Attachment) ([]record.Attachment, error) {
	var others []record.Attachment
	for _, attachment := range found {
		if strings.HasSuffix(attachment.Tag, signatureSuffix) {
			continue
		}
		manifest, err := r.image.repository.Manifest(ctx, attachment.Digest)
		if err != nil {
			return nil, failure.Fetching("attachment", digest.Digest(attachment.Digest), err)
		}
		if !manifest.IsSignature() {
			others = append(others, attachment)
		}
	}
	return others, nil
}

// isCarriedReferrer reports whether a referrer is in the image already, as a child of its index may be.
func (r *resolver) isCarriedReferrer(attachment record.Attachment) bool {
	return attachment.Tag == "" && r.image.manifests[digest.Digest(attachment.Digest)] != nil
}

// signable returns the attachments that may be signed in their turn, as an SBOM may.
func signable(attachments []record.Attachment) []digest.Digest {
	var subjects []digest.Digest
	for _, attachment := range attachments {
		tag := attachment.Tag
		if !strings.HasSuffix(tag, signatureSuffix) && !strings.HasSuffix(tag, attestationSuffix) {
			subjects = append(subjects, digest.Digest(attachment.Digest))
		}
	}
	return subjects
}

func (r *resolver) carryWithinLimits(ctx context.Context, attachments []record.Attachment, depth int) error {
	if err := oci.CheckShape(depth, r.seen+len(attachments)); err != nil {
		return err
	}
	return r.carry(ctx, attachments)
}

// carry takes attachments into the bundle as they are.
func (r *resolver) carry(ctx context.Context, attachments []record.Attachment) error {
	for _, attachment := range attachments {
		root, err := r.image.repository.Manifest(ctx, attachment.Digest)
		if err != nil {
			return failure.Fetching("attachment", digest.Digest(attachment.Digest), err)
		}
		attachment.MediaType = root.MediaType
		attachment.ArtifactType = root.ArtifactType
		attachment.Size, err = r.keepAll(ctx, root, oci.AllChildren)
		if err != nil {
			return err
		}
		r.image.Attachments = append(r.image.Attachments, attachment)
	}
	return nil
}

// keepAll takes a manifest, the chosen ones under it and their blobs as they are, and returns their size.
func (r *resolver) keepAll(ctx context.Context, root *oci.Manifest, choose oci.Choose) (int64, error) {
	var size int64
	err := oci.Walk(ctx, r.image.repository, root, choose, func(manifest *oci.Manifest) error {
		r.image.manifests[manifest.Digest] = manifest
		r.image.leaves = append(r.image.leaves, leaf{blobs: manifest.Blobs})
		size += manifest.Size()
		for _, blob := range manifest.Blobs {
			size += blob.Size
		}
		r.seen++
		return oci.CheckShape(0, r.seen)
	})
	if unread, ok := errors.AsType[*oci.ChildError](err); ok {
		return 0, failure.Fetching("attachment", unread.Child.Digest, unread.Err)
	}
	return size, err
}
