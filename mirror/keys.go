package mirror

import (
	"crypto"

	"github.com/airgap-tools/airgap/internal/keys"
)

// ReadPrivateKey reads an Ed25519, ECDSA or RSA key from a PEM file.
func ReadPrivateKey(path string) (crypto.Signer, error) { return keys.ReadPrivate(path) }

// ReadPublicKeys reads the Ed25519, ECDSA and RSA public keys in a PEM file.
func ReadPublicKeys(path string) ([]crypto.PublicKey, error) { return keys.ReadPublic(path) }
