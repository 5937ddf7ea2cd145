package mirror

import (
	"context"
	"io"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/store"
)

// Blobs is some open bundles, as the content that a scan in the site reads charts and other sources from.
type Blobs []*Bundle

// Blob opens a manifest, a layer or a file. It gives ErrNotFound for one that no bundle holds, and never the last
// byte of one that is damaged.
func (b Blobs) Blob(_ context.Context, blobDigest string) (io.ReadCloser, error) {
	var set store.Set
	for _, bundle := range b {
		set = append(set, bundle.archive)
	}
	return set.OpenChecked(digest.Digest(blobDigest))
}
