package mirror

import (
	"context"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Repository returns the repository that name's content is fetched from. It lets the other packages of this
// module read images through the client.
func (c *Client) Repository(name ref.Ref) (oci.Repository, error) {
	return sourceRepository{client: c, name: ref.Ref{Host: name.Host, Path: name.Path}}, nil
}

// sourceRepository reads through a Client. Its errors name the image.
type sourceRepository struct {
	client *Client
	name   ref.Ref
}

func (r sourceRepository) version(tagOrDigest string) ref.Ref {
	name := r.name
	if digest.Digest(tagOrDigest).Validate() == nil {
		name.Digest = tagOrDigest
	} else {
		name.Tag = tagOrDigest
	}
	return name
}

func (r sourceRepository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	descriptor, err := r.client.source(r.name).Head(ctx, tagOrDigest)
	return descriptor, about(r.version(tagOrDigest), err)
}

func (r sourceRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	name := r.version(tagOrDigest)
	manifest, err := r.client.manifest(ctx, name)
	return manifest, about(name, err)
}

func (r sourceRepository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	body, err := r.client.source(r.name).Blob(blob.Digest).Open(ctx, from, to, blob.Size)
	if err != nil {
		return nil, about(at(r.name, blob.Digest), err)
	}
	return body, nil
}

func (r sourceRepository) Tags(ctx context.Context) ([]string, error) {
	return r.client.Tags(ctx, r.name)
}
