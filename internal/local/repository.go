package local

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Repository implements oci.Source. It never fails.
func (a *Archive) Repository(name ref.Ref) (oci.Repository, error) {
	return Repository{archive: a, name: name}, nil
}

// Repository is the images of one name in an archive.
type Repository struct {
	archive *Archive
	name    ref.Ref
}

// Resolve implements oci.Repository.
func (r Repository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, r, tagOrDigest)
}

// Manifest implements oci.Repository.
func (r Repository) Manifest(_ context.Context, tagOrDigest string) (*oci.Manifest, error) {
	if wanted, err := digest.Parse(tagOrDigest); err == nil {
		return r.archive.manifest(wanted)
	}
	if attachment := r.archive.attachments[tagOrDigest]; attachment != nil {
		return attachment, nil
	}
	if image := r.archive.find(ref.Ref{Host: r.name.Host, Path: r.name.Path, Tag: tagOrDigest}); image != nil {
		return image, nil
	}
	return nil, oci.ErrNotFound
}

// Open implements oci.Repository.
func (r Repository) Open(_ context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	file := r.archive.fileOf(blob.Digest)
	if _, exists := r.archive.files.size(file); !exists {
		return nil, hint.Errorf("%s lacks it", r.archive.Path).WithFix("save the image again, with every platform")
	}
	return r.archive.files.open(file, from, to)
}

// SearchReferrers lists the manifests whose subject is the given one.
func (r Repository) SearchReferrers(_ context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	referrers := slices.Clone(r.archive.referrers[subject])
	if list := r.archive.attachments[oci.ReferrersTag(subject)]; list != nil {
		referrers = append(referrers, list.Children...)
	}
	return referrers, nil
}

// Position is where a blob is in a compressed archive. Such blobs are best read whole, and in the order of these.
type Position struct {
	Archive string
	Offset  int64
}

// PositionOf reports false if the order of reading does not matter.
func (r Repository) PositionOf(blob digest.Digest) (Position, bool) {
	packed, isTar := r.archive.files.(*tarFiles)
	if !isTar || !packed.compressed {
		return Position{}, false
	}
	entry, _ := packed.entry(r.archive.fileOf(blob))
	return Position{Archive: r.archive.Path, Offset: entry.offset}, true
}

func (a *Archive) manifest(wanted digest.Digest) (*oci.Manifest, error) {
	if made := a.made[wanted]; made != nil {
		return made, nil
	}
	if wanted.Validate() != nil {
		return nil, fmt.Errorf("it lists the invalid digest %.80q", wanted)
	}
	raw, err := readSmall(a.files, blobPath(wanted))
	if err != nil {
		return nil, err
	}
	return oci.Parse(raw, wanted)
}

func (a *Archive) fileOf(blob digest.Digest) string {
	if file, ok := a.blobFiles[blob]; ok {
		return file
	}
	return blobPath(blob)
}

func blobPath(blob digest.Digest) string {
	return path.Join(v1.ImageBlobsDir, blob.Algorithm().String(), blob.Encoded())
}
