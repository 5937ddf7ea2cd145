package remote

import (
	"context"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
)

// ReadConfig is oci.ReadConfig, with an error that tells a missing config from a missing image.
func ReadConfig(ctx context.Context, repository oci.Repository, blob v1.Descriptor) ([]byte, error) {
	config, err := oci.ReadConfig(ctx, repository, blob)
	return config, failure.Fetching("config", blob.Digest, err)
}
