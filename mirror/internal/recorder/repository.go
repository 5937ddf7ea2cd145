package recorder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// attachmentTag matches the tag of a signature or of a list of referrers. Its group is the subject's hash.
var attachmentTag = regexp.MustCompile(`^sha256-([0-9a-f]{64})(?:\.|$)`)

// repository asks the bundles first. Of upstream it gives only the images that are allowed, and their parts.
type repository struct {
	recorder *Recorder
	bundled  oci.Browsable // or nil
	name     ref.Ref
}

func (r *repository) upstream() remote.CachedRepository { return r.recorder.Upstream.Cached(r.name) }

func (r *repository) isFetched(part digest.Digest) bool {
	_, ok := r.recorder.partSize(r.name, part)
	return ok
}

func (r *repository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, r, tagOrDigest)
}

func (r *repository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	manifest, lack := r.bundledManifest(ctx, tagOrDigest)
	if !errors.Is(lack, oci.ErrNotFound) {
		return manifest, lack
	}
	image := remote.WithVersion(r.name, tagOrDigest)
	if !isValid(image) || image.IsProbe() {
		return nil, lack
	}
	// An attachment comes with its image. Runtimes ask for one whether or not there is any.
	subject, isAttachment := subjectOf(tagOrDigest)
	if r.isFetched(subject) {
		return r.fetch(ctx, image)
	}
	if isAttachment {
		return nil, lack
	}

	if err := r.recorder.record(image); err != nil {
		return nil, err
	}
	if !r.recorder.allows(image) {
		return nil, lack
	}
	return r.fetch(ctx, image)
}

func (r *repository) bundledManifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	if r.bundled == nil {
		return nil, oci.ErrNotFound
	}
	return r.bundled.Manifest(ctx, tagOrDigest)
}

// isValid keeps whatever else a client may send out of the record, and out of the requests upstream.
func isValid(image ref.Ref) bool {
	if image.Host == "" {
		image.Host = "localhost"
	}
	parsed, err := ref.Parse(image.String())
	return err == nil && parsed == image
}

// subjectOf returns the manifest that an attachment's tag belongs to, and any other version as it is.
func subjectOf(tagOrDigest string) (subject digest.Digest, isAttachment bool) {
	if match := attachmentTag.FindStringSubmatch(tagOrDigest); match != nil {
		return digest.NewDigestFromEncoded(digest.SHA256, match[1]), true
	}
	return digest.Digest(tagOrDigest), false
}

func (r *repository) fetch(ctx context.Context, image ref.Ref) (*oci.Manifest, error) {
	manifest, err := r.upstream().Manifest(ctx, image.Version())
	if err != nil {
		return nil, fmt.Errorf("%s is not in the bundles, and cannot be fetched: %w", image, err)
	}
	r.recorder.addParts(r.name, manifest.Descriptor())
	r.recorder.addParts(r.name, manifest.Children...)
	r.recorder.addParts(r.name, manifest.Blobs...)
	return manifest, nil
}

func (r *repository) BlobSize(ctx context.Context, blob digest.Digest) (int64, error) {
	if r.isBundled(ctx, blob) {
		return r.bundled.BlobSize(ctx, blob)
	}
	if size, ok := r.recorder.partSize(r.name, blob); ok {
		return size, nil
	}
	return 0, oci.ErrNotFound
}

// isBundled is true for a damaged blob too, since the site would get that one.
func (r *repository) isBundled(ctx context.Context, blob digest.Digest) bool {
	if r.bundled == nil {
		return false
	}
	_, err := r.bundled.BlobSize(ctx, blob)
	return !errors.Is(err, oci.ErrNotFound)
}

// holderOf returns the repository to read a blob from.
func (r *repository) holderOf(ctx context.Context, blob digest.Digest) (oci.Repository, error) {
	switch {
	case r.isBundled(ctx, blob):
		return r.bundled, nil
	case r.isFetched(blob):
		return r.upstream(), nil
	}
	return nil, oci.ErrNotFound
}

func (r *repository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	holder, err := r.holderOf(ctx, blob.Digest)
	if err != nil {
		return nil, err
	}
	return holder.Open(ctx, blob, from, to)
}

func (r *repository) OpenChecked(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	holder, err := r.holderOf(ctx, blob.Digest)
	if err != nil {
		return nil, err
	}
	return oci.OpenBlob(ctx, holder, blob)
}

// Tags lists only the bundled ones if there are any, so that a client chooses as it will in the site.
func (r *repository) Tags(ctx context.Context) ([]string, error) {
	switch {
	case r.bundled != nil:
		return r.bundled.Tags(ctx)
	case r.recorder.allows(r.name):
		return r.upstream().Tags(ctx)
	}
	return nil, oci.ErrNotFound
}

func (r *repository) Referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	if r.isFetched(subject) {
		referrers, err := r.upstream().Referrers(ctx, subject)
		r.recorder.addParts(r.name, referrers...)
		return referrers, err
	}
	if r.bundled == nil {
		return nil, nil
	}
	return r.bundled.Referrers(ctx, subject)
}
