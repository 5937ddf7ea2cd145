package mirror

import (
	"crypto"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// CheckSignature confirms that one of the keys has signed the bundle's head, in the bundle or in a file beside it.
// The head has the digest of everything else, and all that is read from a bundle is checked against it.
func (b *Bundle) CheckSignature(keys ...crypto.PublicKey) error {
	signers, err := b.archive.CheckSignature(keys, b.signatures)
	if err != nil {
		return errors.Join(err, errors.Join(b.unreadSignatures...))
	}
	b.checkedKeys = append(b.checkedKeys, signers...)
	return nil
}

// trust is what OpenOptions demand of each bundle.
type trust struct {
	anyOf      []crypto.PublicKey
	required   []requiredSigner
	signatures []archive.Signature
}

// requiredSigner is someone who must have signed, with any one of their keys.
type requiredSigner struct {
	file string
	keys []crypto.PublicKey
}

func (o OpenOptions) readTrust() (*trust, error) {
	t := &trust{}
	for _, file := range o.KeyFiles {
		found, err := keys.ReadPublic(file)
		if err != nil {
			return nil, err
		}
		t.anyOf = append(t.anyOf, found...)
	}
	for _, file := range o.RequiredKeyFiles {
		found, err := keys.ReadPublic(file)
		if err != nil {
			return nil, err
		}
		t.required = append(t.required, requiredSigner{file, found})
	}
	for _, file := range o.SignatureFiles {
		signature, err := readSignature(file)
		if err != nil {
			return nil, err
		}
		t.signatures = append(t.signatures, signature)
	}
	return t, t.refuseSharedKeys()
}

// refuseSharedKeys keeps one signer from counting as two.
func (t *trust) refuseSharedKeys() error {
	owners := map[string]int{}
	for i, signer := range t.required {
		for _, key := range signer.keys {
			fingerprint := keys.Fingerprint(key)
			if owner, taken := owners[fingerprint]; taken && owner != i {
				return optionsErrorf("%s and %s hold the same key", t.required[owner].file, signer.file).
					WithFix("give each --require-key the keys of one signer")
			}
			owners[fingerprint] = i
		}
	}
	return nil
}

func (t *trust) check(bundle *Bundle) error {
	bundle.signatures = append(bundle.signatures, t.signatures...)
	var errs []error
	if len(t.anyOf) > 0 {
		errs = append(errs, bundle.CheckSignature(t.anyOf...))
	}
	for _, signer := range t.required {
		if err := bundle.CheckSignature(signer.keys...); err != nil {
			errs = append(errs, eachAbout("--require-key "+signer.file, err))
		}
	}
	return errors.Join(errs...)
}

// eachAbout puts a name before each of some joined errors.
func eachAbout(name string, joined error) error {
	var errs []error
	for _, err := range hint.Split(joined) {
		errs = append(errs, fmt.Errorf("%s: %w", name, err))
	}
	return errors.Join(errs...)
}
