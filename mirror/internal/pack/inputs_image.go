package pack

// This file resolves an image of a bundle that is an input.

import (
	"context"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// resolve returns the image as its bundle has it, unless the selection takes less. One that fails keeps its error.
func (in inputBundles) resolve(ctx context.Context, image held[record.Image], selection Selection) *resolution {
	earlier := image.entry
	if selection.NoSignatures {
		earlier.Attachments = nil
		earlier.Signers = nil
		earlier.SourceIndex = nil
	}
	r := newResolution(earlier.Need)
	r.repository = heldRepository{Repository: in.bundles.Contents(), image: earlier}
	r.isUnvouched = !image.bundle.IsTrusted()
	if len(selection.Platforms) == 0 {
		r.err = r.takeAsItIs(ctx, earlier)
	} else {
		r.err = r.takePlatforms(ctx, earlier, selection)
	}
	return r
}

// takeAsItIs reads no blob, so it needs no base for a delta.
func (r *resolution) takeAsItIs(ctx context.Context, earlier record.Image) error {
	r.Image = earlier
	r.Saved = 0
	r.Attachments = nil // they are carried below
	root, err := r.repository.Manifest(ctx, earlier.Digest)
	if err != nil {
		return err
	}
	isLeftOut := map[digest.Digest]bool{}
	for _, child := range earlier.Sparse {
		isLeftOut[digest.Digest(child.Digest)] = true
		if manifest, err := r.repository.Manifest(ctx, child.Digest); err == nil { // else the source was sparse too
			r.manifests[manifest.Digest] = manifest
		}
	}
	carried := func(index *oci.Manifest) []v1.Descriptor {
		children := slices.Clone(index.Children)
		return slices.DeleteFunc(children, func(child v1.Descriptor) bool { return isLeftOut[child.Digest] })
	}
	resolver := &resolver{image: r}
	if _, err := resolver.keepAll(ctx, root, carried); err != nil {
		return err
	}
	r.Size = r.totalSize()
	return resolver.carry(ctx, earlier.Attachments)
}

func (r *resolution) takePlatforms(ctx context.Context, earlier record.Image, selection Selection) error {
	// What has crossed without its blobs can do so only again.
	selection.Sparse = selection.Sparse || earlier.IsSparseByChoice()
	resolver := &resolver{image: r, selection: selection}
	if err := resolver.resolveManifests(ctx, earlier.Digest); err != nil {
		return err
	}
	if missing := lacking(earlier, r.Platforms); len(missing) > 0 {
		return hint.Errorf("its bundle was made without %s", record.JoinPlatforms(missing)).
			WithFix("add a bundle that has that platform, or name the image with --image to fetch it")
	}
	r.SourceDigest = earlier.SourceDigest
	r.SourceIndex = earlier.SourceIndex
	if r.Digest != earlier.Digest {
		return resolver.findAttachments(ctx)
	}
	r.Signers = earlier.Signers
	return resolver.carry(ctx, earlier.Attachments)
}

// heldRepository is the bundles' contents, with the tags and referrers that one image's record gives.
type heldRepository struct {
	oci.Repository
	image record.Image
}

func (r heldRepository) Resolve(ctx context.Context, tag string) (v1.Descriptor, error) {
	for _, attachment := range r.image.Attachments {
		if attachment.Tag == tag {
			return r.Repository.Resolve(ctx, attachment.Digest)
		}
	}
	return v1.Descriptor{}, oci.ErrNotFound
}

func (r heldRepository) SearchReferrers(_ context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	var referrers []v1.Descriptor
	for _, attachment := range r.image.Attachments {
		if attachment.Tag == "" && attachment.Subject == subject.String() {
			referrers = append(referrers, v1.Descriptor{Digest: digest.Digest(attachment.Digest)})
		}
	}
	return referrers, nil
}
