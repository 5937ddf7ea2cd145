package archive

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

// Fingerprint names a public key by the SHA-256 of its DER form.
func Fingerprint(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // a key of another kind fails when it is used
	return digest.FromBytes(der).String()
}

// sign is deterministic: Ed25519 always is, and ECDSA with no source of randomness follows RFC 6979.
func sign(key crypto.Signer, message []byte) ([]byte, error) {
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(key, message), nil
	case *ecdsa.PrivateKey:
		sum := sha256.Sum256(message)
		return key.Sign(nil, sum[:], crypto.SHA256)
	}
	return nil, errors.New("the signing key is neither Ed25519 nor ECDSA")
}

// CheckSignature confirms that one of the keys signed the table of contents, which the head has been checked
// against and every later read is.
func (r *Reader) CheckSignature(keys []crypto.PublicKey) error {
	if r.Key == "" {
		return fmt.Errorf("%s is not signed\n  hint: make it with 'airgap bundle --sign-key KEY'", r.Name)
	}
	i := slices.IndexFunc(keys, func(key crypto.PublicKey) bool { return Fingerprint(key) == r.Key })
	if i < 0 {
		return fmt.Errorf("the signature of %s is not by the key given, but names the key %s\n  hint: check that --key is the sender's public key; if it is, do not use this bundle", r.Name, oci.Short(r.Key))
	}
	valid := false
	switch key := keys[i].(type) {
	case ed25519.PublicKey:
		valid = ed25519.Verify(key, r.Contents, r.signature)
	case *ecdsa.PublicKey:
		sum := sha256.Sum256(r.Contents)
		valid = ecdsa.VerifyASN1(key, sum[:], r.signature)
	}
	if !valid {
		return fmt.Errorf("the signature of %s does not match: the bundle has been altered or damaged\n  hint: do not use it; get another copy", r.Name)
	}
	return nil
}
