// Package keys reads Ed25519, ECDSA and RSA keys, and signs and verifies with them as openssl does.
package keys

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"

	"github.com/opencontainers/go-digest"
)

// Fingerprint names a public key by the SHA-256 of its DER form.
func Fingerprint(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // a key of another kind fails when it is used
	return digest.FromBytes(der).String()
}

// Sign is deterministic. Ed25519 and RSA's PKCS #1 v1.5 always are, and ECDSA with no source of randomness follows
// RFC 6979.
func Sign(key crypto.Signer, message []byte) ([]byte, error) {
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(key, message), nil
	case *ecdsa.PrivateKey, *rsa.PrivateKey:
		sum := sha256.Sum256(message)
		return key.Sign(nil, sum[:], crypto.SHA256)
	}
	return nil, errors.New("the signing key is not Ed25519, ECDSA or RSA")
}

// Verify reports whether a signature is the key's, and is of the message.
func Verify(key crypto.PublicKey, message, signature []byte) bool {
	sum := sha256.Sum256(message)
	switch key := key.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(key, message, signature)
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(key, sum[:], signature)
	case *rsa.PublicKey:
		return rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], signature) == nil
	}
	return false
}
