package cosign

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"io"
	"path"
	"testing"
	"time"

	"github.com/sigstore/sigstore-go/pkg/tuf"
	signing "github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"github.com/airgap-tools/airgap/internal/oci"
)

// publish returns the files of a TUF repository with one target, by name.
func publish(target []byte) map[string][]byte {
	public, private, _ := ed25519.GenerateKey(nil)
	signer := must(signing.LoadSigner(private, crypto.Hash(0)))
	expires := time.Now().Add(time.Hour)
	keys := metadata.Root(expires)
	keys.Signed.ConsistentSnapshot = false
	for _, role := range metadata.TOP_LEVEL_ROLE_NAMES {
		_ = keys.Signed.AddKey(must(metadata.KeyFromPublicKey(public)), role)
	}
	targets := metadata.Targets(expires)
	targets.Signed.Targets[rootTarget] = must(metadata.TargetFile().FromBytes(rootTarget, target))
	return map[string][]byte{
		"root.json":      signedBytes(keys, signer),
		"targets.json":   signedBytes(targets, signer),
		"snapshot.json":  signedBytes(metadata.Snapshot(expires), signer),
		"timestamp.json": signedBytes(metadata.Timestamp(expires), signer),
		rootTarget:       target,
	}
}

func signedBytes[T metadata.Roles](file *metadata.Metadata[T], signer signing.Signer) []byte {
	must(file.Sign(signer))
	return must(file.ToBytes(false))
}

func TestRootComesOnlyAsItWasPublished(t *testing.T) {
	files := publish([]byte("published"))
	download := func(url string) (io.ReadCloser, error) {
		if data, exists := files[path.Base(url)]; exists {
			return io.NopCloser(bytes.NewReader(data)), nil
		}
		return nil, oci.ErrNotFound
	}
	options := tuf.DefaultOptions().WithRoot(files["root.json"])
	if got, err := fetchRoot(options, download); err != nil || string(got) != "published" {
		t.Errorf("got %q, %v", got, err)
	}
	files[rootTarget] = []byte("different")
	if got, err := fetchRoot(options, download); err == nil {
		t.Errorf("got %q", got)
	}
}
