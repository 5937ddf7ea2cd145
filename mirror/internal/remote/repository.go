package remote

import (
	"context"
	"errors"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Repository is a registry's repository as an oci.Repository.
type Repository struct {
	registry.Repository
}

// Resolve describes a manifest by a HEAD.
func (r Repository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return r.Head(ctx, tagOrDigest)
}

// Open reads a blob from one offset up to another. A read that breaks is resumed.
func (r Repository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	return r.Blob(blob.Digest).Open(ctx, from, to, blob.Size)
}

// Current returns the digest that a tag or digest stands for, or "" if the registry lacks it or does not tell. A
// refusal counts as that, since registries differ in how they deny a repository that does not exist.
func (r Repository) Current(ctx context.Context, tagOrDigest string) (digest.Digest, error) {
	descriptor, err := r.Head(ctx, tagOrDigest)
	if errors.Is(err, registry.ErrBlocked) {
		return r.BlockedDigest(ctx, tagOrDigest), nil
	}
	if registry.Refused(err) {
		return "", nil
	}
	return descriptor.Digest, err
}

// HasBlob reports whether the repository has a blob, with the right size. It takes a refusal for a no:
// Artifactory and Harbor answer 403 or 401 for what they lack.
func (r Repository) HasBlob(ctx context.Context, blob v1.Descriptor) (bool, error) {
	size, err := r.BlobSize(ctx, blob.Digest)
	if registry.Refused(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	isUntold := size < 0
	return isUntold || size == blob.Size, nil
}

// UnlessGone drops an error that only shows something not to be there, or not to be usable.
func UnlessGone(err error) error {
	if errors.Is(err, oci.ErrNotFound) {
		return nil
	}
	_, requestFailed := errors.AsType[*registry.Error](err)
	if requestFailed || errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Catalog lists the paths of the repositories under a mapping's registry and prefix.
// If the list breaks off, it returns what has come along with the error.
func Catalog(ctx context.Context, client *registry.Client, mapping *ref.Mapping) ([]string, error) {
	all, err := client.Catalog(ctx, mapping.Host())
	if registry.Refused(err) {
		return nil, hint.Errorf("cannot list the repositories: %s", err.Error()).
			WithFix("use a login that may read the catalog, or name the bundles that were loaded with --bundle")
	}
	var paths []string
	for _, path := range all {
		if mapping.Contains(ref.Ref{Host: mapping.Host(), Path: path}) {
			paths = append(paths, path)
		}
	}
	return paths, err
}
