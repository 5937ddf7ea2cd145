package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// contents is all that some bundles hold, as an oci.Repository that has digests and no tags.
type contents struct {
	bundles Set
}

// Contents returns a repository of all that the bundles hold. It has no tags.
func (s Set) Contents() oci.Repository { return contents{s} }

func (c contents) Resolve(ctx context.Context, manifestDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, c, manifestDigest)
}

func (c contents) Manifest(_ context.Context, manifestDigest string) (*oci.Manifest, error) {
	wanted := digest.Digest(manifestDigest)
	// A bundle that lacks it gives the best words for that.
	return cmp.Or(c.bundles.BundleWith(wanted), c.bundles[0]).Manifest(wanted)
}

func (c contents) Open(_ context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	body, err := c.bundles.openRange(blob.Digest, from, to)
	if errors.Is(err, oci.ErrNotFound) && c.bundles.leftToAbsentBases()[blob.Digest] {
		return nil, hint.Errorf("a delta leaves out %s", oci.Short(blob.Digest)).WithFix("give its base too")
	}
	return body, err
}

// open returns a blob that can be read in any order, which one in a pipe cannot.
func (s Set) open(blob digest.Digest) (*archive.Content, error) {
	bundle := s.BundleWith(blob)
	if bundle == nil {
		return nil, oci.ErrNotFound
	}
	if !bundle.Seekable() {
		return nil, fmt.Errorf("%s is in %s, which can be read only in order", oci.Short(blob), bundle.Name)
	}
	return bundle.Open(blob)
}

// openRange reads a part of a blob, which nothing checks.
func (s Set) openRange(blob digest.Digest, from, to int64) (io.ReadCloser, error) {
	content, err := s.open(blob)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(io.NewSectionReader(content.Raw, from, to-from)), nil
}

// OpenChecked reads a whole manifest or blob. It never gives the last byte of a damaged one.
func (s Set) OpenChecked(blob digest.Digest) (io.ReadCloser, error) {
	content, err := s.open(blob)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(io.NewSectionReader(content, 0, content.Size)), nil
}

// Holding returns a repository that has a blob, or nil if no bundle holds it.
func (s Set) Holding(blob digest.Digest) oci.Repository {
	if bundle := s.BundleWith(blob); bundle != nil {
		return contents{Set{bundle}}
	}
	return nil
}
