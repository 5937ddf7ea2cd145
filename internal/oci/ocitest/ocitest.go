// Package ocitest has a repository in memory, for the tests of what reads an oci.Source.
package ocitest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Repository is an oci.Repository in memory, and an oci.Source that has only it. Fill it before it is read.
type Repository struct {
	Path string
	// Content has the manifests and blobs. A test may remove or spoil one.
	Content map[digest.Digest][]byte
	Tagged  map[string]digest.Digest
}

// New returns an empty repository.
func New(path string) *Repository {
	return &Repository{Path: path, Content: map[digest.Digest][]byte{}, Tagged: map[string]digest.Digest{}}
}

// Add stores a manifest or a blob.
func (r *Repository) Add(mediaType string, data []byte) v1.Descriptor {
	descriptor := v1.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}
	r.Content[descriptor.Digest] = data
	return descriptor
}

// AddImage stores a Linux image with one layer, and returns its entry for an index.
func (r *Repository) AddImage(architecture, layer string) v1.Descriptor {
	config := fmt.Appendf(nil, `{"os":"linux","architecture":%q}`, architecture)
	manifest, err := oci.NewArtifact(
		r.Add(v1.MediaTypeImageConfig, config),
		r.Add(v1.MediaTypeImageLayer, []byte(layer)),
	)
	if err != nil {
		panic(err)
	}
	entry := r.Add(manifest.MediaType, manifest.Raw)
	entry.Platform = &v1.Platform{OS: "linux", Architecture: architecture}
	return entry
}

// AddIndex stores an index of the given children.
func (r *Repository) AddIndex(children ...v1.Descriptor) v1.Descriptor {
	return r.Add(v1.MediaTypeImageIndex, oci.NewIndex(children))
}

// WriteLayout writes all the content to a folder, as an OCI layout whose index has the given entries.
func (r *Repository) WriteLayout(folder string, entries ...v1.Descriptor) error {
	blobs := filepath.Join(folder, v1.ImageBlobsDir, digest.SHA256.String())
	errs := []error{os.MkdirAll(blobs, 0o755)}
	for name, data := range r.Content {
		errs = append(errs, os.WriteFile(filepath.Join(blobs, name.Encoded()), data, 0o644))
	}
	errs = append(errs, os.WriteFile(filepath.Join(folder, v1.ImageIndexFile), oci.NewIndex(entries), 0o644))
	return errors.Join(errs...)
}

// Repository implements oci.Source, whatever the name's host.
func (r *Repository) Repository(name ref.Ref) (oci.Repository, error) {
	if name.Path != r.Path {
		return nil, oci.ErrNotFound
	}
	return r, nil
}

// Repositories implements oci.RepositoryLister.
func (r *Repository) Repositories(context.Context) ([]string, error) { return []string{r.Path}, nil }

// Tags implements oci.TagLister.
func (r *Repository) Tags(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(r.Tagged)), nil
}

// Referrers implements oci.ReferrerLister. There are never any.
func (r *Repository) Referrers(context.Context, digest.Digest) ([]v1.Descriptor, error) {
	return nil, nil
}

// Resolve implements oci.Repository.
func (r *Repository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, r, tagOrDigest)
}

// Manifest implements oci.Repository.
func (r *Repository) Manifest(_ context.Context, tagOrDigest string) (*oci.Manifest, error) {
	wanted := digest.Digest(tagOrDigest)
	if !strings.Contains(tagOrDigest, ":") {
		wanted = r.Tagged[tagOrDigest]
	}
	raw, ok := r.Content[wanted]
	if !ok {
		return nil, oci.ErrNotFound
	}
	return oci.Parse(raw, wanted)
}

// BlobSize implements oci.BlobSizer.
func (r *Repository) BlobSize(_ context.Context, blob digest.Digest) (int64, error) {
	data, ok := r.Content[blob]
	if !ok {
		return 0, oci.ErrNotFound
	}
	return int64(len(data)), nil
}

// Open implements oci.Repository.
func (r *Repository) Open(_ context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	data, ok := r.Content[blob.Digest]
	if !ok {
		return nil, oci.ErrNotFound
	}
	return io.NopCloser(io.NewSectionReader(bytes.NewReader(data), from, to-from)), nil
}
