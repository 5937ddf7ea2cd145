package oci

import "strings"

// A Sigstore bundle names the kind of its attestation in an annotation. cosign's signatures have a kind of their own.
const (
	SigstoreBundle    = "application/vnd.dev.sigstore.bundle"
	SigstorePredicate = "dev.sigstore.bundle.predicateType"
	CosignPredicate   = "https://sigstore.dev/cosign/sign/v1"
)

// IsSignature knows the referrers of Notary and cosign. A Sigstore bundle may hold an attestation instead.
func (m *Manifest) IsSignature() bool {
	kind := m.Referrer().ArtifactType
	if strings.HasPrefix(kind, SigstoreBundle) {
		predicate := m.Annotations[SigstorePredicate]
		return predicate == "" || predicate == CosignPredicate
	}
	return strings.Contains(kind, "signature") || strings.Contains(kind, ".sig.")
}
