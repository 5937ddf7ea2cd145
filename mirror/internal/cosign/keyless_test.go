package cosign

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	releaser = "release@acme.example"
	issuer   = "https://accounts.example"
)

var signedImage = digest.FromString("image").String()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// service is an authority, a log and a timestamp service.
type service struct{ *ca.VirtualSigstore }

func newSigstore() service { return service{must(ca.NewVirtualSigstore())} }

// root has no log of certificates, since the authority writes none.
func (s service) root() *Root {
	logs := s.RekorLogs()
	for id, log := range logs {
		log.ID = must(hex.DecodeString(id))
	}
	trusted := must(root.NewTrustedRoot(root.TrustedRootMediaType01,
		s.FulcioCertificateAuthorities(), nil, s.TimestampingAuthorities(), logs))
	return must(ParseRoot(must(trusted.MarshalJSON())))
}

// signUnderTag returns a layer in cosign 2's format, which the log has seen at the given time.
func (s service) signUnderTag(repository *ocitest.Repository, logged time.Time) v1.Descriptor {
	message := registrytest.SimpleSigning(signedImage)
	entity := must(s.SignAtTime(releaser, issuer, message, logged))
	entry := must(entity.TlogEntries())[0].TransparencyLogEntry()
	payload := tlog.RekorPayload{
		Body:           base64.StdEncoding.EncodeToString(entry.GetCanonicalizedBody()),
		IntegratedTime: entry.GetIntegratedTime(),
		LogIndex:       entry.GetLogIndex(),
		LogID:          must(s.RekorLogID()),
	}
	promise := map[string]any{"SignedEntryTimestamp": must(s.RekorSignPayload(payload)), "Payload": payload}

	layer := repository.Add(simpleSigningType, message)
	leaf := must(entity.VerificationContent()).Certificate()
	layer.Annotations = map[string]string{
		signatureAnnotation:   base64.StdEncoding.EncodeToString(must(entity.SignatureContent()).Signature()),
		certificateAnnotation: string(must(cryptoutils.MarshalCertificateToPEM(leaf))),
		logEntryAnnotation:    string(must(json.Marshal(promise))),
	}
	return layer
}

// signAsBundle returns a layer in cosign 3's format.
func (s service) signAsBundle(repository *ocitest.Repository) v1.Descriptor {
	statement := registrytest.Statement(signedImage, oci.CosignPredicate)
	entity := must(s.AttestHashedRekordV2(releaser, issuer, statement))
	leaf := &protocommon.X509Certificate{RawBytes: must(entity.VerificationContent()).Certificate().Raw}
	stamp := must(entity.Timestamps())[0]
	bundle := &protobundle.Bundle{
		MediaType: registrytest.SigstoreBundle,
		VerificationMaterial: &protobundle.VerificationMaterial{
			Content:     &protobundle.VerificationMaterial_Certificate{Certificate: leaf},
			TlogEntries: []*protorekor.TransparencyLogEntry{must(entity.TlogEntries())[0].TransparencyLogEntry()},
			TimestampVerificationData: &protobundle.TimestampVerificationData{
				Rfc3161Timestamps: []*protocommon.RFC3161SignedTimestamp{{SignedTimestamp: stamp}},
			},
		},
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: &protodsse.Envelope{
			Payload:     statement,
			PayloadType: inTotoType,
			Signatures:  []*protodsse.Signature{{Sig: must(entity.SignatureContent()).Signature()}},
		}},
	}
	return repository.Add(registrytest.SigstoreBundle, must(protojson.Marshal(bundle)))
}

func judge(t *testing.T, repository *ocitest.Repository, layer v1.Descriptor, demanded Verifier) ([]Proof, error) {
	manifest := must(oci.NewArtifact(repository.Add(v1.MediaTypeEmptyJSON, []byte("{}")), layer))
	repository.Add(manifest.MediaType, manifest.Raw)
	var policy Policy
	policy.Demand("*", demanded)
	attachments := []record.Attachment{{Subject: signedImage, Digest: manifest.Digest.String()}}
	image := record.Image{Digest: signedImage, SourceDigest: signedImage, Attachments: attachments}
	return policy.Judge(t.Context(), Subject{Names: []string{"app"}, Image: image, Repository: repository})
}

func TestKeylessSignatures(t *testing.T) {
	own := newSigstore()
	trusted := own.root()
	repository := ocitest.New("app")
	formats := map[string]v1.Descriptor{
		"tag":    own.signUnderTag(repository, time.Now().Add(time.Minute)),
		"bundle": own.signAsBundle(repository),
	}
	refusals := map[Identity]string{
		{Name: "other@acme.example", Issuer: issuer, Root: trusted}:      "a signature is by " + releaser,
		{Name: releaser, Issuer: "https://other.example", Root: trusted}: "a signature is by " + releaser,
		{Name: releaser, Issuer: issuer, Root: newSigstore().root()}:     "does not hold",
	}
	for format, layer := range formats {
		proofs, err := judge(t, repository, layer, Identity{Name: "*@acme.example", Issuer: issuer, Root: trusted})
		if err != nil || proofs[0].Signer != (record.Signer{Identity: releaser, Issuer: issuer}) {
			t.Errorf("%s: got %v, %s", format, proofs, hint.Text(err))
		}
		for demanded, want := range refusals {
			if _, err := judge(t, repository, layer, demanded); err == nil || !strings.Contains(hint.Text(err), want) {
				t.Errorf("%s, %s: got %v, want %q", format, demanded, err, want)
			}
		}
	}
}

func TestKeylessSignatureMustProveItsTime(t *testing.T) {
	own := newSigstore()
	demanded := Identity{Name: releaser, Issuer: issuer, Root: own.root()}
	repository := ocitest.New("app")
	late := own.signUnderTag(repository, time.Now().Add(24*time.Hour))
	unlogged := own.signUnderTag(repository, time.Now().Add(time.Minute))
	delete(unlogged.Annotations, logEntryAnnotation)

	for name, layer := range map[string]v1.Descriptor{"after the certificate's end": late, "in no log": unlogged} {
		if _, err := judge(t, repository, layer, demanded); err == nil {
			t.Errorf("a signature %s passes", name)
		}
	}
}
