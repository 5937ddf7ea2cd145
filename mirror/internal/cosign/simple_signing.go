package cosign

// This file reads the format of cosign 1 and 2. A layer is the message, and its annotations have the rest.

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
)

const (
	simpleSigningType = "application/vnd.dev.cosign.simplesigning.v1+json"

	signatureAnnotation   = "dev.cosignproject.cosign/signature"
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logEntryAnnotation    = "dev.sigstore.cosign/bundle"
	timestampAnnotation   = "dev.sigstore.cosign/rfc3161timestamp"

	// promiseBundleType is the version of bundle in which a log's promise is enough. The annotations have no more.
	promiseBundleType = "application/vnd.dev.sigstore.bundle+json;version=0.1"
)

func (s *signature) parseSimpleSigning(message []byte, annotations map[string]string) (err error) {
	var claim struct {
		Critical struct {
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	if err := json.Unmarshal(message, &claim); err != nil {
		return err
	}
	s.message = message
	s.vouchesFor = []string{claim.Critical.Image.Digest}
	if s.value, err = base64.StdEncoding.DecodeString(annotations[signatureAnnotation]); err != nil {
		return err
	}
	if annotations[certificateAnnotation] == "" {
		return nil
	}

	material, err := verificationMaterial(annotations)
	sum := sha256.Sum256(message)
	s.bundle = &protobundle.Bundle{
		MediaType:            promiseBundleType,
		VerificationMaterial: material,
		Content: &protobundle.Bundle_MessageSignature{MessageSignature: &protocommon.MessageSignature{
			MessageDigest: &protocommon.HashOutput{Algorithm: protocommon.HashAlgorithm_SHA2_256, Digest: sum[:]},
			Signature:     s.value,
		}},
	}
	return err
}

// verificationMaterial leaves out the certificate's chain, which the trusted root must have.
func verificationMaterial(annotations map[string]string) (*protobundle.VerificationMaterial, error) {
	leaf, _ := pem.Decode([]byte(annotations[certificateAnnotation]))
	if leaf == nil {
		return nil, errors.New("its certificate is not in PEM form")
	}
	chain := &protocommon.X509CertificateChain{Certificates: []*protocommon.X509Certificate{{RawBytes: leaf.Bytes}}}
	material := &protobundle.VerificationMaterial{
		Content: &protobundle.VerificationMaterial_X509CertificateChain{X509CertificateChain: chain},
	}
	if text := annotations[logEntryAnnotation]; text != "" {
		entry, err := parseLogEntry(text)
		if err != nil {
			return nil, fmt.Errorf("its log entry is not valid: %w", err)
		}
		material.TlogEntries = []*protorekor.TransparencyLogEntry{entry}
	}
	if text := annotations[timestampAnnotation]; text != "" {
		var stamp struct{ SignedRFC3161Timestamp []byte }
		if err := json.Unmarshal([]byte(text), &stamp); err != nil {
			return nil, fmt.Errorf("its timestamp is not valid: %w", err)
		}
		material.TimestampVerificationData = &protobundle.TimestampVerificationData{
			Rfc3161Timestamps: []*protocommon.RFC3161SignedTimestamp{{SignedTimestamp: stamp.SignedRFC3161Timestamp}},
		}
	}
	return material, nil
}

func parseLogEntry(text string) (*protorekor.TransparencyLogEntry, error) {
	var entry struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body           []byte
			IntegratedTime int64
			LogIndex       int64
			LogID          string
		}
	}
	if err := json.Unmarshal([]byte(text), &entry); err != nil {
		return nil, err
	}
	var body struct{ Kind, APIVersion string }
	if err := json.Unmarshal(entry.Payload.Body, &body); err != nil {
		return nil, err
	}
	logID, err := hex.DecodeString(entry.Payload.LogID)
	return &protorekor.TransparencyLogEntry{
		LogIndex:          entry.Payload.LogIndex,
		LogId:             &protocommon.LogId{KeyId: logID},
		KindVersion:       &protorekor.KindVersion{Kind: body.Kind, Version: body.APIVersion},
		IntegratedTime:    entry.Payload.IntegratedTime,
		InclusionPromise:  &protorekor.InclusionPromise{SignedEntryTimestamp: entry.SignedEntryTimestamp},
		CanonicalizedBody: entry.Payload.Body,
	}, err
}
