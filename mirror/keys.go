package mirror

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

// ReadPrivateKey reads an Ed25519 or ECDSA key from a PEM file, in PKCS #8 or SEC 1 form.
func ReadPrivateKey(path string) (crypto.Signer, error) {
	blocks, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		if isEncrypted(block) {
			return nil, hint.Errorf("the key in %s is encrypted", path).
				WithFix("decrypt it on the way: --sign-key <(openssl pkey -in %s)", path)
		}
		if key, ok := parsePrivateKey(block.Bytes); ok {
			return key, nil
		}
	}
	return nil, hint.Errorf("%s holds no Ed25519 or ECDSA private key in PEM form", path).
		WithFix("make one with 'openssl genpkey -algorithm ed25519 -out key.pem'")
}

// isEncrypted knows PKCS #8, which says so in the block's type, and OpenSSL's older form, which has a header.
func isEncrypted(block *pem.Block) bool {
	return strings.Contains(block.Type, "ENCRYPTED") || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED")
}

func parsePrivateKey(der []byte) (crypto.Signer, bool) {
	key, _ := x509.ParsePKCS8PrivateKey(der) // another form gives no key
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return key, true
	case *ecdsa.PrivateKey:
		return key, true
	}
	sec1Key, err := x509.ParseECPrivateKey(der)
	return sec1Key, err == nil
}

// ReadPublicKeys reads the Ed25519 and ECDSA public keys in a PEM file.
func ReadPublicKeys(path string) ([]crypto.PublicKey, error) {
	blocks, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	var keys []crypto.PublicKey
	for _, block := range blocks {
		key, _ := x509.ParsePKIXPublicKey(block.Bytes) // another kind of block gives no key
		switch key.(type) {
		case ed25519.PublicKey, *ecdsa.PublicKey:
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, hint.Errorf("%s holds no Ed25519 or ECDSA public key in PEM form", path).
			WithFix("get it from the signing key with 'openssl pkey -in key.pem -pubout -out key.pub'")
	}
	return keys, nil
}

func readPEM(path string) ([]*pem.Block, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	data, err = text.UTF8(data)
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
