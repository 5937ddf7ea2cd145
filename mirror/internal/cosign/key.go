package cosign

import (
	"bytes"
	"crypto"

	sigstore "github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"

	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Key verifies signatures by any of the public keys in a file. It asks for no entry in a transparency log.
type Key struct {
	File string
	Keys []crypto.PublicKey
}

func (k Key) String() string { return "the key in " + k.File }

func (k Key) verify(found *signature) (record.Signer, error) {
	for _, key := range k.Keys {
		if keys.Verify(key, found.message, found.value) || verifiesWithOwnHash(key, found) {
			return record.Signer{Key: keys.Fingerprint(key)}, nil
		}
	}
	return record.Signer{}, errOtherSigner
}

// verifiesWithOwnHash is for cosign 3, which chooses the hash by the key. Earlier versions sign as openssl does.
func verifiesWithOwnHash(key crypto.PublicKey, found *signature) bool {
	verifier, err := sigstore.LoadDefaultVerifier(key, options.WithED25519ph())
	return err == nil && verifier.VerifySignature(bytes.NewReader(found.value), bytes.NewReader(found.message)) == nil
}
