package oci

import (
	"cmp"
	// A digest is valid only if its algorithm is linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
)

// ErrSchema1 is the error for Docker's first manifest format.
var ErrSchema1 error = hint.
	Errorf("it has a Docker schema 1 manifest, which containerd 2.1 and current registries refuse").
	WithFix("use a newer tag, or convert it with 'skopeo copy --format v2s2' and bundle the copy")

// document has the fields of every kind of manifest.
type document struct {
	SchemaVersion int
	MediaType     string
	ArtifactType  string
	Annotations   map[string]string
	Subject       *v1.Descriptor
	Config        *v1.Descriptor
	Layers        []v1.Descriptor
	Blobs         []v1.Descriptor  // the layers of an artifact manifest
	Manifests     *[]v1.Descriptor // an empty list still makes an index
}

// Parse reads a manifest. It checks the bytes against want, unless that is empty. The media type is the
// manifest's own where it states one, as it must be in a push, and otherwise follows from its shape.
func Parse(raw []byte, want digest.Digest) (*Manifest, error) {
	var doc document
	syntaxErr := json.Unmarshal(raw, &doc)
	// The digest of a schema 1 manifest leaves out its signatures, so it would pass for a damaged one.
	if syntaxErr == nil && doc.SchemaVersion == 1 {
		return nil, ErrSchema1
	}
	if want == "" {
		want = digest.FromBytes(raw)
	} else if !HasDigest(raw, want) {
		return nil, fmt.Errorf("the manifest does not match its digest %s", want)
	}
	if syntaxErr != nil {
		return nil, fmt.Errorf("the manifest is not valid: %w", syntaxErr)
	}

	manifest := doc.manifest()
	manifest.Raw = raw
	manifest.Digest = want
	if err := manifest.checkKind(); err != nil {
		return nil, err
	}
	if err := manifest.checkDescriptors(); err != nil {
		return nil, err
	}
	return manifest, nil
}

func (d *document) manifest() *Manifest {
	manifest := &Manifest{
		MediaType:    cmp.Or(d.MediaType, v1.MediaTypeImageManifest),
		ArtifactType: d.ArtifactType,
		Annotations:  d.Annotations,
		Config:       d.Config,
		Index:        d.Manifests != nil || IsIndex(d.MediaType),
	}
	if d.Subject != nil {
		manifest.Subject = d.Subject.Digest
	}
	if d.Manifests != nil {
		manifest.Children = *d.Manifests
		manifest.MediaType = cmp.Or(d.MediaType, v1.MediaTypeImageIndex)
	}
	if d.Config != nil {
		manifest.Blobs = []v1.Descriptor{*d.Config}
	}
	manifest.Blobs = slices.Concat(manifest.Blobs, d.Layers, d.Blobs)
	return manifest
}

// checkKind refuses a manifest that is both an index and an image, or neither.
func (m *Manifest) checkKind() error {
	if m.Index {
		if len(m.Blobs) > 0 || !IsIndex(m.MediaType) {
			return errors.New("the manifest is both an index and an image, and runtimes would disagree on which")
		}
		return nil
	}
	if len(m.Blobs) == 0 && m.ArtifactType == "" {
		return errors.New("the manifest has no config, layers or children")
	}
	return nil
}

func (m *Manifest) checkDescriptors() error {
	for _, entry := range slices.Concat(m.Children, m.Blobs) {
		if entry.Digest.Validate() != nil {
			return fmt.Errorf("the manifest has the invalid digest %.80q", entry.Digest)
		}
		if entry.Size < 0 || entry.Size > MaxBlob {
			return fmt.Errorf("the manifest gives %s a size of %d bytes (the limit is 1 TiB)", entry.Digest, entry.Size)
		}
	}
	return nil
}
