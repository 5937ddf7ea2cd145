package pack

// This file keeps the images that the source no longer gives, and that the bundle which is being replaced has.

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// keepFromPrevious takes from the previous bundle each image that is gone, or that the new one would be written
// without. That bundle may hold the last copy.
func (p *packer) keepFromPrevious(ctx context.Context) {
	if p.previous == nil {
		return
	}
	held := map[ref.Ref]record.Image{}
	for _, image := range p.previous.Record.Images {
		held[image.Ref] = image
	}
	for i, image := range p.images {
		if earlier, ok := held[image.Ref]; ok && image.err != nil && image.Recipe == nil {
			p.images[i] = p.keepIfLost(ctx, image, earlier)
		}
	}
}

// keepIfLost returns the earlier image in the place of one that has failed, or else that one.
func (p *packer) keepIfLost(ctx context.Context, failed *resolution, earlier record.Image) *resolution {
	hasMoved := failed.SourceDigest != "" && failed.SourceDigest != earlier.SourceDigest
	isGone := errors.Is(failed.err, oci.ErrNotFound) || p.skipReason(failed) != ""
	isAtStake := isGone || p.opts.KeepGoing
	if hasMoved || !isAtStake {
		return failed
	}
	kept, err := p.resolveInPrevious(ctx, failed, earlier)
	if err != nil {
		return failed // the source's own failure says more
	}

	cause := failure.About(failed.Ref.String(), failed.err)
	if !isGone {
		p.tolerated = append(p.tolerated, hint.Wrap(cause).WithDetails(failure.NeededBy(failed.Need)...))
	}
	message := fmt.Sprintf("%v; the image that %s has is kept", cause, p.opts.Output)
	if len(kept.Platforms) > 0 {
		message += ", for " + record.JoinPlatforms(kept.Platforms)
	}
	kept.warn(hint.Format(message, "keep a copy of the bundle, or move to an image that is still published"))
	return kept
}

func (p *packer) resolveInPrevious(ctx context.Context, failed *resolution, earlier record.Image) (*resolution, error) {
	kept := newResolution(failed.Need)
	kept.repository = previousRepository{Repository: failed.repository, bundle: p.previous}
	resolver := &resolver{image: kept, selection: p.opts.Selection}
	if err := resolver.resolveManifests(ctx, earlier.Digest); err != nil {
		return nil, err
	}
	if !p.opts.NoSignatures {
		if err := resolver.carry(ctx, earlier.Attachments); err != nil {
			return nil, err
		}
	}
	kept.SourceDigest = earlier.SourceDigest
	kept.SourceIndex = earlier.SourceIndex
	kept.isKept = true
	// A download tries the previous bundle first in any case. If that is a delta, the source may still have the rest.
	kept.repository = failed.repository
	return kept, nil
}

// previousRepository reads from the previous bundle what that has, and the rest from the source.
type previousRepository struct {
	oci.Repository
	bundle *archive.Reader
}

func (r previousRepository) Manifest(ctx context.Context, manifestDigest string) (*oci.Manifest, error) {
	if manifest, err := r.bundle.Manifest(digest.Digest(manifestDigest)); err == nil {
		return manifest, nil
	}
	return r.Repository.Manifest(ctx, manifestDigest)
}

func (r previousRepository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	if content, err := r.bundle.Open(blob.Digest); err == nil {
		return bundleSource{content: content.Raw}.Open(ctx, from, to, blob.Size)
	}
	return r.Repository.Open(ctx, blob, from, to)
}
