package cosign

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// maxSignature is far above the few kilobytes that one takes. A larger layer is an attestation.
	maxSignature = 1 << 20
	inTotoType   = "application/vnd.in-toto+json"
)

// errNoSignature is for a Sigstore bundle that attests something else.
var errNoSignature = errors.New("it is no signature")

// signature is one in either format. Nothing in it has been verified.
type signature struct {
	attachment record.Attachment
	blob       digest.Digest
	fault      error // why the rest is not set

	message    []byte
	value      []byte
	vouchesFor []string // the digests that the message names
	// bundle is the same signature as Sigstore takes it, with a keyless one's certificate and proof of time.
	bundle *protobundle.Bundle
}

// readSignatures returns those that are attached to the subject's digest at its source.
func readSignatures(ctx context.Context, subject Subject) ([]*signature, error) {
	var signatures []*signature
	for _, attachment := range subject.Image.Attachments {
		if attachment.Subject != subject.Image.SourceDigest {
			continue
		}
		found, err := readAttachment(ctx, subject.Repository, attachment)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, found...)
	}
	return signatures, nil
}

func readAttachment(ctx context.Context, from oci.Repository, attachment record.Attachment) ([]*signature, error) {
	manifest, err := from.Manifest(ctx, attachment.Digest)
	if err != nil {
		return nil, err
	}
	var signatures []*signature
	for _, layer := range manifest.Layers() {
		isBundle := strings.HasPrefix(layer.MediaType, oci.SigstoreBundle) && !attestsOther(manifest)
		if layer.MediaType != simpleSigningType && !isBundle || layer.Size > maxSignature {
			continue
		}
		content, err := readLayer(ctx, from, layer)
		if err != nil {
			return nil, err
		}
		found := &signature{attachment: attachment, blob: layer.Digest}
		if isBundle {
			found.fault = found.parseBundle(content)
		} else {
			found.fault = found.parseSimpleSigning(content, layer.Annotations)
		}
		if !errors.Is(found.fault, errNoSignature) {
			signatures = append(signatures, found)
		}
	}
	return signatures, nil
}

// attestsOther spares the download of an attestation that says what it is.
func attestsOther(manifest *oci.Manifest) bool {
	predicate := manifest.Annotations[oci.SigstorePredicate]
	return predicate != "" && predicate != oci.CosignPredicate
}

func readLayer(ctx context.Context, from oci.Repository, layer v1.Descriptor) ([]byte, error) {
	body, err := oci.OpenBlob(ctx, from, layer)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// parseBundle reads the format of cosign 3: an in-toto statement in an envelope.
func (s *signature) parseBundle(content []byte) error {
	s.bundle = &protobundle.Bundle{}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(content, s.bundle); err != nil {
		return errors.New("it is not a Sigstore bundle")
	}
	envelope := s.bundle.GetDsseEnvelope()
	if envelope.GetPayloadType() != inTotoType || len(envelope.GetSignatures()) != 1 {
		return errors.New("it is not a statement with one signature")
	}
	var statement struct {
		PredicateType string
		Subject       []struct{ Digest map[string]string }
	}
	if err := json.Unmarshal(envelope.GetPayload(), &statement); err != nil {
		return err
	}
	if statement.PredicateType != oci.CosignPredicate {
		return errNoSignature
	}
	for _, subject := range statement.Subject {
		for algorithm, hex := range subject.Digest {
			s.vouchesFor = append(s.vouchesFor, algorithm+":"+hex)
		}
	}
	s.message = dsse.PAE(inTotoType, envelope.GetPayload())
	s.value = envelope.GetSignatures()[0].GetSig()
	return nil
}

// claimedIdentity reports false for a signature that has no certificate.
func (s *signature) claimedIdentity() (certificate.Summary, bool) {
	material := s.bundle.GetVerificationMaterial()
	leaf := material.GetCertificate()
	if chain := material.GetX509CertificateChain().GetCertificates(); len(chain) > 0 {
		leaf = chain[0]
	}
	parsed, err := x509.ParseCertificate(leaf.GetRawBytes())
	if err != nil {
		return certificate.Summary{}, false
	}
	summary, err := certificate.SummarizeCertificate(parsed)
	return summary, err == nil
}

// claimedSigner is for messages.
func (s *signature) claimedSigner() string {
	if claimed, isKeyless := s.claimedIdentity(); isKeyless {
		return signerOf(claimed).String()
	}
	return "another key"
}

func signerOf(certified certificate.Summary) record.Signer {
	return record.Signer{Identity: certified.SubjectAlternativeName, Issuer: certified.Issuer}
}
