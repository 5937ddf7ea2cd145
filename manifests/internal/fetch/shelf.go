package fetch

import (
	"context"
	"errors"
	"io"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// shelf is one repository of charts or artifacts: in a registry, or in the bundles.
type shelf struct {
	f       *Fetcher
	name    ref.Ref
	bundled *bundledRepository // nil for a registry's
	inSite  bool
}

func (f *Fetcher) registry(name ref.Ref) shelf { return shelf{f: f, name: name} }

// visit makes one request of a shelf.
func visit[T any](ctx context.Context, s shelf, request func(context.Context, oci.Repository) (T, error)) (T, error) {
	if s.bundled != nil {
		return request(ctx, s.bundled)
	}
	return contact(ctx, s.f, s.name.Host, func(ctx context.Context) (none T, _ error) {
		var registries oci.Source = s.f.opts.Remote
		if s.inSite {
			registries = s.f.opts.Site
		}
		repository, err := registries.Repository(s.name)
		if err != nil {
			return none, err
		}
		return request(ctx, repository)
	})
}

func (s shelf) tags(ctx context.Context) ([]string, error) {
	if s.bundled != nil {
		return s.bundled.tags(), nil
	}
	return s.f.tags.get(s.name.Repository(), func() ([]string, error) { return visit(ctx, s, listTags) })
}

func listTags(ctx context.Context, repository oci.Repository) ([]string, error) {
	lister, ok := repository.(oci.TagLister)
	if !ok {
		return nil, errors.New("its versions cannot be listed")
	}
	return lister.Tags(ctx)
}

func (s shelf) manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	return visit(ctx, s, func(ctx context.Context, repository oci.Repository) (*oci.Manifest, error) {
		return repository.Manifest(ctx, tagOrDigest)
	})
}

func (s shelf) blob(ctx context.Context, layer v1.Descriptor, limit int64) (entry, error) {
	download := func(ctx context.Context, repository oci.Repository) (entry, error) {
		return s.f.cache.blob(layer.Digest, func(to io.Writer) error {
			body, err := oci.OpenBlob(ctx, repository, layer)
			if err != nil {
				return err
			}
			defer body.Close()
			return copyAtMost(to, body, limit)
		})
	}
	if s.inSite {
		return visit(ctx, s, download)
	}
	return s.f.blobs.get(s.name.Repository()+"@"+layer.Digest.String(), func() (entry, error) {
		return visit(ctx, s, download)
	})
}

// layerOf returns the first layer of a media type, or with "" the first of all.
func layerOf(manifest *oci.Manifest, mediaType string) (v1.Descriptor, bool) {
	for _, layer := range manifest.Layers() {
		if mediaType == "" || layer.MediaType == mediaType {
			return layer, true
		}
	}
	return v1.Descriptor{}, false
}
