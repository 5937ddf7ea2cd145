package mirror

import (
	"context"
	"io"

	"github.com/opencontainers/go-digest"
)

// Blobs is some open bundles, as the content that a scan in the site reads charts and other sources from.
type Blobs []*Bundle

// Blob opens a manifest, a layer or a file, and first makes it if a patch stands in for it. It gives ErrNotFound for
// one that no bundle holds, and never the last byte of one that is damaged.
func (b Blobs) Blob(ctx context.Context, blobDigest string) (io.ReadCloser, error) {
	set := setOf(b)
	blob := digest.Digest(blobDigest)
	if err := set.Rebuild(ctx, blob); err != nil {
		return nil, err
	}
	return set.OpenChecked(blob)
}
