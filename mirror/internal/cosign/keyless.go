package cosign

import (
	"bytes"
	"encoding/hex"

	"github.com/opencontainers/go-digest"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Root is the authorities and the logs that keyless signatures are checked against.
type Root struct {
	verifier *verify.Verifier
}

// ParseRoot reads a trusted_root.json. A signature must prove its time, and be in each kind of log that the root has.
func ParseRoot(data []byte) (*Root, error) {
	trusted, err := root.NewTrustedRootFromJSON(data)
	if err != nil {
		return nil, err
	}
	options := []verify.VerifierOption{verify.WithObserverTimestamps(1)}
	if len(trusted.RekorLogs()) > 0 {
		options = append(options, verify.WithTransparencyLog(1))
	}
	if len(trusted.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	verifier, err := verify.NewVerifier(trusted, options...)
	return &Root{verifier}, err
}

// Identity verifies keyless signatures.
type Identity struct {
	Name   string // a glob
	Issuer string
	Root   *Root
}

func (i Identity) String() string { return record.Signer{Identity: i.Name, Issuer: i.Issuer}.String() }

func (i Identity) verify(found *signature) (record.Signer, error) {
	claimed, isKeyless := found.claimedIdentity()
	if !isKeyless || claimed.Issuer != i.Issuer || !glob.New(i.Name).Match(claimed.SubjectAlternativeName) {
		return record.Signer{}, errOtherSigner
	}
	identity, err := verify.NewShortCertificateIdentity(i.Issuer, "", claimed.SubjectAlternativeName, "")
	if err != nil {
		return record.Signer{}, err
	}
	entity, err := bundle.NewBundle(found.bundle)
	if err != nil {
		return record.Signer{}, err
	}
	policy := verify.NewPolicy(signedArtifact(found), verify.WithCertificateIdentity(identity))
	_, err = i.Root.verifier.Verify(entity, policy)
	return signerOf(claimed), err
}

// signedArtifact tells Sigstore what has been signed: an image that the statement names, or else the message.
func signedArtifact(found *signature) verify.ArtifactPolicyOption {
	if found.bundle.GetDsseEnvelope() == nil {
		return verify.WithArtifact(bytes.NewReader(found.message))
	}
	image := digest.Digest(found.vouchesFor[0])
	sum, _ := hex.DecodeString(image.Encoded()) // what is no digest matches nothing
	return verify.WithArtifactDigest(image.Algorithm().String(), sum)
}
