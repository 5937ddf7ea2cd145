package oci

import (
	"context"
	"errors"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// The failures that every Source reports in the same way.
var (
	ErrNotFound     = errors.New("not found")
	ErrUnauthorized = errors.New("unauthorized")
)

// LeftOutError is the ErrNotFound for a child that a sparse index lists, and that was not carried.
type LeftOutError struct {
	Image string // that the index belongs to
}

func (e *LeftOutError) Error() string { return "a platform of " + e.Image + " that was left out" }

func (e *LeftOutError) Unwrap() error { return ErrNotFound }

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

// ResolveByReading is Resolve for a repository in which reading a manifest is cheap.
func ResolveByReading(ctx context.Context, repository Repository, tagOrDigest string) (v1.Descriptor, error) {
	manifest, err := repository.Manifest(ctx, tagOrDigest)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return manifest.Descriptor(), nil
}

// TagLister is a Repository that can list its tags.
type TagLister interface {
	Tags(ctx context.Context) ([]string, error)
}

// ReferrerLister is a Repository that can list the manifests whose subject is a given one.
type ReferrerLister interface {
	Referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error)
}

// BlobSizer is a Repository that can confirm a blob by its digest alone.
type BlobSizer interface {
	BlobSize(ctx context.Context, blob digest.Digest) (int64, error)
}

// Browsable is a Repository with all that the registry API can ask of one.
type Browsable interface {
	Repository
	TagLister
	ReferrerLister
	BlobSizer
}

// CheckedOpener is a Repository that checks a whole blob itself, and so can say more of a damaged one.
// OpenBlob prefers it.
type CheckedOpener interface {
	OpenChecked(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error)
}

// RepositoryLister is a Source that can list the paths of its repositories, sorted.
type RepositoryLister interface {
	Repositories(ctx context.Context) ([]string, error)
}
