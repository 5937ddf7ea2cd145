package record

import (
	"path"
	"strings"
)

// Attachment is a signature, an attestation, an SBOM or another artifact that refers to a manifest.
type Attachment struct {
	Subject      string `json:"subject"`
	Tag          string `json:"tag,omitempty"` // cosign's; an OCI referrer has none
	Digest       string `json:"digest"`
	MediaType    string `json:"mediaType"`
	ArtifactType string `json:"artifactType,omitempty"`
	Size         int64  `json:"size"` // of its manifests and blobs
}

// The kinds of attachment, in the words that messages use.
const (
	KindSignature   = "signature"
	KindAttestation = "attestation"
	KindSBOM        = "SBOM"
	KindOther       = "attachment"
)

// kindsBySuffix are the endings of cosign's tags.
var kindsBySuffix = map[string]string{".sig": KindSignature, ".att": KindAttestation, ".sbom": KindSBOM}

// kindsByType tell a referrer by a part of its artifact type. The first that matches counts.
var kindsByType = []struct{ part, kind string }{
	{"signature", KindSignature}, // Notation
	{"cosign.artifact.sig", KindSignature},
	{"sigstore.bundle", KindSignature},
	{"in-toto", KindAttestation},
	{"sbom", KindSBOM},
	{"spdx", KindSBOM},
	{"cyclonedx", KindSBOM},
}

// Kind says what the attachment is, as far as its tag or its artifact type tells.
func (a Attachment) Kind() string {
	if kind, ok := kindsBySuffix[path.Ext(a.Tag)]; ok {
		return kind
	}
	for _, known := range kindsByType {
		if strings.Contains(a.ArtifactType, known.part) {
			return known.kind
		}
	}
	return KindOther
}
