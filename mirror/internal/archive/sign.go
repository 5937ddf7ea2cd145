package archive

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"errors"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

// Fingerprint names a public key by the SHA-256 of its DER form.
func Fingerprint(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // a key of another kind fails when it is used
	return digest.FromBytes(der).String()
}

// signerFingerprint returns "" if there is no key.
func signerFingerprint(key crypto.Signer) string {
	if key == nil {
		return ""
	}
	return Fingerprint(key.Public())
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

func verify(key crypto.PublicKey, message, signature []byte) bool {
	switch key := key.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(key, message, signature)
	case *ecdsa.PublicKey:
		sum := sha256.Sum256(message)
		return ecdsa.VerifyASN1(key, sum[:], signature)
	}
	return false
}

// CheckSignature confirms that one of the keys signed the table of contents, which the head has been checked
// against and every later read is.
func (r *Reader) CheckSignature(keys []crypto.PublicKey) error {
	if r.Key == "" {
		return hint.Errorf("%s is not signed", r.Name).WithFix("make it with 'airgap bundle --sign-key KEY'")
	}
	for _, key := range keys {
		if Fingerprint(key) != r.Key {
			continue
		}
		if !verify(key, r.Contents, r.signature) {
			return hint.Errorf("the signature of %s does not match: the bundle has been altered or damaged", r.Name).
				WithFix("do not use it; get another copy")
		}
		r.trusted = true
		return nil
	}
	return hint.Errorf("the signature of %s is not by the key given, but names the key %s", r.Name, oci.Short(r.Key)).
		WithFix("check that --key is the sender's public key; if it is, do not use this bundle")
}
