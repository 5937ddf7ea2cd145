package oci

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// OpenBlob reads a whole blob. The read that reaches its end fails if the bytes do not match the digest.
func OpenBlob(ctx context.Context, repository Repository, blob v1.Descriptor) (io.ReadCloser, error) {
	if opener, ok := repository.(CheckedOpener); ok {
		return opener.OpenChecked(ctx, blob)
	}
	body, err := repository.Open(ctx, blob, 0, blob.Size)
	if err != nil {
		return nil, err
	}
	return Verify(body, blob.Digest, blob.Digest.String()), nil
}

// Verify makes the read that reaches the end of body fail if the bytes do not have the given digest.
// The error calls the blob by name.
func Verify(body io.ReadCloser, want digest.Digest, name string) io.ReadCloser {
	return &verifiedBlob{ReadCloser: body, name: name, verifier: want.Verifier()}
}

type verifiedBlob struct {
	io.ReadCloser
	name     string
	verifier digest.Verifier
}

func (b *verifiedBlob) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	_, _ = b.verifier.Write(p[:n]) // a hash never fails
	if errors.Is(err, io.EOF) && !b.verifier.Verified() {
		return n, fmt.Errorf("the blob %s does not match its digest", b.name)
	}
	return n, err
}

// ReadConfig reads an image's config into memory, and checks it against its digest.
func ReadConfig(ctx context.Context, repository Repository, blob v1.Descriptor) ([]byte, error) {
	if blob.Size > MaxConfig {
		return nil, fmt.Errorf("its config has %d bytes (the limit is %d MiB)", blob.Size, MaxConfig>>20)
	}
	body, err := repository.Open(ctx, blob, 0, blob.Size)
	if err != nil {
		return nil, err
	}
	defer body.Close()

	config := make([]byte, blob.Size)
	if _, err := io.ReadFull(body, config); err != nil {
		return nil, err
	}
	if !HasDigest(config, blob.Digest) {
		return nil, fmt.Errorf("its config does not match the digest %s", blob.Digest)
	}
	return config, nil
}
