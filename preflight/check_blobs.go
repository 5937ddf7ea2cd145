package preflight

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var errForeignLayer = errors.New("one of its layers has a URL outside the registry, which a node tries first")

// confirmBlobs sees that a manifest's layers and config are there, if the check is deep. The config comes last,
// so that a foreign layer is reported as such even if the config is absent.
func (c *checker) confirmBlobs(ctx context.Context, image ref.Ref, manifest *oci.Manifest) error {
	if !c.Deep {
		return nil
	}
	blobs := manifest.Layers()
	if manifest.Config != nil {
		blobs = append(slices.Clone(blobs), *manifest.Config)
	}
	for _, blob := range blobs {
		if err := c.confirmBlob(ctx, image, blob); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) confirmBlob(ctx context.Context, image ref.Ref, blob v1.Descriptor) error {
	if len(blob.URLs) > 0 {
		return errForeignLayer
	}
	size, err := c.Client.BlobSize(ctx, image, blob.Digest.String())
	switch {
	case errors.Is(err, mirror.ErrNotFound):
		return fmt.Errorf("the registry has the manifest, but its blob %s is %w", blob.Digest, mirror.ErrNotFound)
	case err != nil:
		return err
	case size < 0:
		return c.hashBlob(ctx, image, blob)
	case size != blob.Size:
		return fmt.Errorf("the registry has %d bytes of the blob %s, so the %d that it should have are %w",
			size, blob.Digest, blob.Size, mirror.ErrNotFound)
	}
	return nil
}

// hashBlob is for an answer with no length, which proves nothing: a proxy's sign-in page looks the same.
func (c *checker) hashBlob(ctx context.Context, image ref.Ref, blob v1.Descriptor) error {
	body, err := c.Client.Blob(ctx, image, blob.Digest.String())
	if err != nil {
		return err
	}
	defer body.Close()
	// One byte more lets the read reach the end, where the digest is compared.
	size, err := io.Copy(io.Discard, io.LimitReader(body, blob.Size+1))
	if err == nil && size != blob.Size {
		err = fmt.Errorf("the answer for the blob %s does not have its %d bytes", blob.Digest, blob.Size)
	}
	if err != nil {
		return hint.Wrap(err).WithDefaultFix("see that no proxy before the registry or its storage asks for a sign-in")
	}
	return nil
}
