package fetch

import (
	"context"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// ImageReader reads the content of an image.
type ImageReader func(ctx context.Context, repository oci.Repository, root *oci.Manifest) error

// ReadImage has read look into an image in its registry.
func (f *Fetcher) ReadImage(ctx context.Context, name ref.Ref, read ImageReader) error {
	return f.registry(name).readImage(ctx, name.Version(), read)
}

// ReadImageInSite has read try the copy in the bundles, and then that in the site's registry. It reports whether one
// of them would do. Outside the site there are none.
func (f *Fetcher) ReadImageInSite(ctx context.Context, name ref.Ref, read ImageReader) bool {
	version := name.Version()
	if bundled, ok := f.opts.Bundles.Find(name); ok {
		version = bundled.Digest
	}
	for _, from := range f.siteShelves(name) {
		if from.readImage(ctx, version, read) == nil {
			return true
		}
	}
	return false
}

func (s shelf) readImage(ctx context.Context, version string, read ImageReader) error {
	_, err := visit(ctx, s, func(ctx context.Context, repository oci.Repository) (any, error) {
		root, err := repository.Manifest(ctx, version)
		if err != nil {
			return nil, err
		}
		if s.bundled != nil {
			// A record lists only the index.
			for _, child := range root.Children {
				s.bundled.manifests[child.Digest.String()] = child.Digest.String()
			}
		}
		return nil, read(ctx, repository, root)
	})
	return err
}

// InSite reports whether the scan runs where only the bundles and the site's servers may be within reach.
func (f *Fetcher) InSite() bool { return f.opts.InSite }
