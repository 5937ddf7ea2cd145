package store

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// repository is the items that share a path in the site. It has only the blobs that their manifests name.
type repository struct {
	bundles Set
	items   []*Item
	tags    map[string]digest.Digest

	// The manifests are read on the first request that needs them.
	once sync.Once
	read *graph
}

// graph is what the manifests of a repository say.
type graph struct {
	manifests map[digest.Digest]*oci.Manifest
	blobs     map[digest.Digest]bool
	referrers map[digest.Digest][]v1.Descriptor // by subject
	damage    map[digest.Digest]error           // of the items that could not be read
}

func (r *repository) add(item *Item) {
	r.items = append(r.items, item)
	for _, tag := range item.Tags {
		r.tags[tag] = item.Digest
	}
}

func (r *repository) graph(ctx context.Context) *graph {
	r.once.Do(func() {
		// Later requests share the result, so it must not end with this one.
		r.read = readGraph(context.WithoutCancel(ctx), r.items)
	})
	return r.read
}

func readGraph(ctx context.Context, items []*Item) *graph {
	g := &graph{
		manifests: map[digest.Digest]*oci.Manifest{},
		blobs:     map[digest.Digest]bool{},
		referrers: map[digest.Digest][]v1.Descriptor{},
		damage:    map[digest.Digest]error{},
	}
	for _, item := range items {
		if err := item.Read(ctx); err != nil {
			g.damage[item.Digest] = Damaged(item.Name, err)
			continue
		}
		for _, manifest := range item.Manifests {
			g.add(manifest)
		}
	}
	return g
}

func (g *graph) add(manifest *oci.Manifest) {
	if g.manifests[manifest.Digest] != nil {
		return
	}
	g.manifests[manifest.Digest] = manifest
	if manifest.Subject != "" {
		g.referrers[manifest.Subject] = append(g.referrers[manifest.Subject], manifest.Referrer())
	}
	for _, blob := range manifest.Blobs {
		g.blobs[blob.Digest] = true
	}
}

func (r *repository) Tags(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(r.tags)), nil
}

func (r *repository) Referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	return slices.Clone(r.graph(ctx).referrers[subject]), nil
}

func (r *repository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, r, tagOrDigest)
}

func (r *repository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	wanted, isTag := r.tags[tagOrDigest]
	if !isTag {
		wanted = digest.Digest(tagOrDigest)
	}
	g := r.graph(ctx)
	if manifest := g.manifests[wanted]; manifest != nil {
		return manifest, nil
	}
	if damage := g.damage[wanted]; damage != nil {
		return nil, damage
	}
	for _, item := range r.items {
		if item.LeftOut[wanted] {
			return nil, &oci.LeftOutError{Image: item.Name}
		}
	}
	return nil, oci.ErrNotFound
}

func (r *repository) BlobSize(ctx context.Context, blob digest.Digest) (int64, error) {
	content, err := r.content(ctx, blob)
	if err != nil {
		return 0, err
	}
	return content.Size, nil
}

func (r *repository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	if !r.graph(ctx).blobs[blob.Digest] {
		return nil, oci.ErrNotFound
	}
	return r.bundles.openRange(blob.Digest, from, to)
}

// OpenChecked never gives the last byte of a damaged blob, and its error names the bundle.
func (r *repository) OpenChecked(ctx context.Context, blob v1.Descriptor) (io.ReadCloser, error) {
	content, err := r.content(ctx, blob.Digest)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(io.NewSectionReader(content, 0, content.Size)), nil
}

func (r *repository) content(ctx context.Context, blob digest.Digest) (*archive.Content, error) {
	if !r.graph(ctx).blobs[blob] {
		return nil, oci.ErrNotFound
	}
	return r.bundles.open(blob)
}
