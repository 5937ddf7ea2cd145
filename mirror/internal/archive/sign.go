package archive

// A signature is of the table of contents. The sender's stands in the bundle, and others stand in files beside it.

import (
	"crypto"
	"io"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/internal/oci"
)

// Signature is a claim that a key has signed a bundle.
type Signature struct {
	Contents digest.Digest `json:"contents"` // of the table of contents
	Key      string        `json:"key"`      // its fingerprint
	Value    []byte        `json:"value"`
	File     string        `json:"-"` // "" for the one in the bundle
}

// signerFingerprint returns "" if there is no key.
func signerFingerprint(key crypto.Signer) string {
	if key == nil {
		return ""
	}
	return keys.Fingerprint(key.Public())
}

// Sign returns a signature to keep beside the bundle.
func (r *Reader) Sign(key crypto.Signer) (Signature, error) {
	value, err := keys.Sign(key, r.Contents)
	return Signature{Contents: digest.FromBytes(r.Contents), Key: signerFingerprint(key), Value: value}, err
}

// CheckSignature returns the fingerprints of those keys that have signed the table of contents, which the head has been
// checked against and every later read is. It fails if none has.
func (r *Reader) CheckSignature(trusted []crypto.PublicKey, beside []Signature) ([]string, error) {
	claims := slices.Clone(beside)
	if r.Key != "" {
		claims = slices.Insert(claims, 0, Signature{Key: r.Key, Value: r.signature})
	}
	var signers []string
	var failure error
	for _, claim := range claims {
		at := slices.IndexFunc(trusted, func(key crypto.PublicKey) bool { return keys.Fingerprint(key) == claim.Key })
		switch {
		case at < 0:
		case keys.Verify(trusted[at], r.Contents, claim.Value):
			signers = append(signers, claim.Key)
		default:
			failure = r.mismatch(claim)
		}
	}
	switch {
	case len(signers) > 0:
		r.trusted = true
		return signers, nil
	case failure != nil:
		return nil, failure
	}
	return nil, r.signedByOthers(claims)
}

// IsTrusted reports whether CheckSignature has passed.
func (r *Reader) IsTrusted() bool { return r.trusted }

func (r *Reader) mismatch(claim Signature) error {
	if claim.File != "" && claim.Contents != digest.FromBytes(r.Contents) {
		return hint.Errorf("%s is the signature of another bundle than %s", claim.File, r.Name).
			WithFix("if the bundle was made again, have it approved and signed again; if not, do not use it")
	}
	return hint.Errorf("the signature of %s does not match: the bundle has been altered or damaged", r.Name).
		WithFix("do not use it; get another copy")
}

func (r *Reader) signedByOthers(claims []Signature) error {
	if len(claims) == 0 {
		return hint.Errorf("%s is not signed", r.Name).
			WithFix("bring the .sig file of 'airgap sign' with it, or make it with 'airgap bundle --sign-key KEY'")
	}
	var names []string
	for _, claim := range claims {
		names = append(names, oci.Short(claim.Key))
	}
	const format = "the signature of %s is not by the key given, but names the key %s"
	return hint.Errorf(format, r.Name, strings.Join(names, " and ")).
		WithFix("check that the key is the signer's, and that their .sig file has come too; " +
			"if both are so, do not use this bundle")
}

// Tar returns the bytes of the whole bundle. It reports false for a pipe, and for files that are not as written.
func (r *Reader) Tar() (io.Reader, bool) {
	if !r.followsPlan() || r.Short != nil {
		return nil, false
	}
	return io.NewSectionReader(r.volumes, 0, r.Size), true
}
