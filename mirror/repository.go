package mirror

import (
	"context"
	"io"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Repository returns the repository that name's content is fetched from. It lets the other packages of this
// module read images through the client.
func (c *Client) Repository(name ref.Ref) (oci.Repository, error) {
	return namedRepository{name: name, repository: c.source.Cached(name)}, nil
}

// namedRepository puts the name of the image before each error.
type namedRepository struct {
	name       ref.Ref
	repository remote.CachedRepository
}

func (r namedRepository) about(tagOrDigest string, err error) error {
	return failure.About(remote.WithVersion(r.name, tagOrDigest).String(), err)
}

func (r namedRepository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	descriptor, err := r.repository.Resolve(ctx, tagOrDigest)
	return descriptor, r.about(tagOrDigest, err)
}

func (r namedRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	manifest, err := r.repository.Manifest(ctx, tagOrDigest)
	return manifest, r.about(tagOrDigest, err)
}

func (r namedRepository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	body, err := r.repository.Open(ctx, blob, from, to)
	if err != nil {
		return nil, r.about(blob.Digest.String(), err)
	}
	return body, nil
}

func (r namedRepository) Tags(ctx context.Context) ([]string, error) {
	tags, err := r.repository.Tags(ctx)
	return tags, failure.About(r.name.Repository(), err)
}
