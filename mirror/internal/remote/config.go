package remote

import (
	"context"
	"fmt"
	"io"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
)

// ReadConfig reads an image's config into memory, and checks it against its digest.
func ReadConfig(ctx context.Context, repository oci.Repository, blob v1.Descriptor) ([]byte, error) {
	if blob.Size > oci.MaxConfig {
		return nil, fmt.Errorf("its config has %d bytes (the limit is %d MiB)", blob.Size, oci.MaxConfig>>20)
	}
	body, err := repository.Open(ctx, blob, 0, blob.Size)
	if err != nil {
		return nil, failure.Fetching("config", blob.Digest, err)
	}
	defer body.Close()

	config := make([]byte, blob.Size)
	if _, err := io.ReadFull(body, config); err != nil {
		return nil, err
	}
	if !oci.HasDigest(config, blob.Digest) {
		return nil, fmt.Errorf("its config does not match the digest %s", blob.Digest)
	}
	return config, nil
}
