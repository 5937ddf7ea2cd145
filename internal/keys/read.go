package keys

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

const newKeyFix = "make one with 'openssl genpkey -algorithm ed25519 -out key.pem'"

// ReadPrivate reads a key from a PEM file, in PKCS #8, PKCS #1 or SEC 1 form.
func ReadPrivate(path string) (crypto.Signer, error) {
	blocks, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		if isEncrypted(block) {
			return nil, encryptedError(path, block)
		}
		key, _ := cryptoutils.UnmarshalPEMToPrivateKey(pem.EncodeToMemory(block), nil) // other blocks give no key
		if signer, ok := key.(crypto.Signer); ok {
			return signer, nil
		}
	}
	return nil, hint.Errorf("%s holds no Ed25519, ECDSA or RSA private key in PEM form", path).WithFix(newKeyFix)
}

// isEncrypted knows PKCS #8, which says so in the block's type, and OpenSSL's older form, which has a header.
func isEncrypted(block *pem.Block) bool {
	return strings.Contains(block.Type, "ENCRYPTED") || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED")
}

func encryptedError(path string, block *pem.Block) error {
	if strings.Contains(block.Type, "SIGSTORE") || strings.Contains(block.Type, "COSIGN") {
		return hint.Errorf("the key in %s is encrypted in a way that only cosign reads", path).
			WithFix("a bundle needs a key of its own; " + newKeyFix)
	}
	return hint.Errorf("the key in %s is encrypted", path).
		WithFix("decrypt it on the way: --sign-key <(openssl pkey -in %s)", hint.Quoted(path))
}

// ReadPublic reads the public keys in a PEM file.
func ReadPublic(path string) ([]crypto.PublicKey, error) {
	blocks, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	var keys []crypto.PublicKey
	for _, block := range blocks {
		switch key := parsePublic(block); key.(type) {
		case ed25519.PublicKey, *ecdsa.PublicKey, *rsa.PublicKey:
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, hint.Errorf("%s holds no Ed25519, ECDSA or RSA public key in PEM form", path).
			WithFix("%s", publicKeyFix(path, blocks))
	}
	return keys, nil
}

// parsePublic returns nil for another kind of block.
func parsePublic(block *pem.Block) crypto.PublicKey {
	if key, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
		return key
	}
	key, _ := x509.ParsePKIXPublicKey(block.Bytes)
	return key
}

func publicKeyFix(path string, blocks []*pem.Block) string {
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			return "get it from the certificate with 'openssl x509 -in " + hint.Quoted(path) + " -pubkey -noout'"
		}
	}
	return "get it from the signing key with 'openssl pkey -in key.pem -pubout -out key.pub'"
}

func readPEM(path string) ([]*pem.Block, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	var blocks []*pem.Block
	for {
		block, rest := pem.Decode(data)
		if block == nil {
			return blocks, nil
		}
		blocks = append(blocks, block)
		data = rest
	}
}
