package oci

import (
	"context"
	"errors"
	"io"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// The failures that every Source reports in the same way.
var (
	ErrNotFound     = errors.New("not found")
	ErrUnauthorized = errors.New("unauthorized")
)

// Source is a place that images are read from: the registries, or a set of bundles.
type Source interface {
	// Repository returns the repository of a name, whose tag and digest are ignored.
	Repository(name ref.Ref) (Repository, error)
}

// Repository holds the manifests and blobs of one name.
type Repository interface {
	// Resolve describes a manifest. In a registry that is a HEAD, which costs no quota.
	Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error)
	// Manifest reads a manifest, and checks it against its digest.
	Manifest(ctx context.Context, tagOrDigest string) (*Manifest, error)
	// Open reads a blob from one offset up to another. OpenBlob reads a whole one, and checks it.
	Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error)
}

// TagLister is a Repository that can list its tags.
type TagLister interface {
	Tags(ctx context.Context) ([]string, error)
}
