package oci

import (
	"encoding/json"
	"strings"

	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// schema2 is the schemaVersion of every manifest in use, OCI's and Docker's alike.
var schema2 = specs.Versioned{SchemaVersion: 2}

// ordinaryTypes turns the media type of a foreign layer, Docker's or OCI's, into that of an ordinary one.
var ordinaryTypes = strings.NewReplacer(
	".rootfs.foreign.diff.", ".rootfs.diff.",
	".layer.nondistributable.", ".layer.",
)

// NewIndex returns an OCI index of the given manifests.
func NewIndex(children []v1.Descriptor) []byte {
	if children == nil {
		children = []v1.Descriptor{} // null would not be an index
	}
	index := v1.Index{Versioned: schema2, MediaType: v1.MediaTypeImageIndex, Manifests: children}
	raw, _ := json.Marshal(index) // plain data
	return raw
}

// NewArtifact returns an OCI manifest of the given blobs.
func NewArtifact(config v1.Descriptor, layers ...v1.Descriptor) (*Manifest, error) {
	artifact := v1.Manifest{Versioned: schema2, MediaType: v1.MediaTypeImageManifest, Config: config, Layers: layers}
	raw, _ := json.Marshal(artifact) // plain data
	return Parse(raw, "")
}

// WithChildren returns the index with each child replaced by what replace returns, or dropped if that is nil.
// If that changes nothing, it returns m itself.
func (m *Manifest) WithChildren(replace func(v1.Descriptor) *Manifest) (*Manifest, error) {
	changed := false
	edited, err := m.editList("manifests", func(child v1.Descriptor, entry object) bool {
		replacement := replace(child)
		if replacement == nil {
			changed = true
			return false
		}
		if replacement.Digest != child.Digest {
			changed = true
			entry.set("digest", replacement.Digest)
			entry.set("size", replacement.Size())
			delete(entry, "data") // an inline copy of the old child
		}
		return true
	})
	if !changed {
		return m, nil
	}
	return edited, err
}

// WithoutURLs returns the image with its foreign layers made ordinary. The layers' digests stay.
func (m *Manifest) WithoutURLs() (*Manifest, error) {
	return m.editList("layers", func(layer v1.Descriptor, entry object) bool {
		delete(entry, "urls")
		entry.set("mediaType", ordinaryTypes.Replace(layer.MediaType))
		return true
	})
}

// object is a JSON object that keeps the fields that this package does not know.
type object map[string]json.RawMessage

func (o object) set(key string, value any) {
	o[key], _ = json.Marshal(value) // only strings, numbers and parsed JSON are set
}

// editList returns m with each entry of one list changed by edit, or dropped where edit returns false.
func (m *Manifest) editList(key string, edit func(parsed v1.Descriptor, entry object) bool) (*Manifest, error) {
	var body object
	if err := json.Unmarshal(m.Raw, &body); err != nil {
		return nil, err
	}
	var entries []object
	if err := json.Unmarshal(body[key], &entries); err != nil {
		return nil, err
	}
	var descriptors []v1.Descriptor
	if err := json.Unmarshal(body[key], &descriptors); err != nil {
		return nil, err
	}

	kept := []object{}
	for i, entry := range entries {
		if entry == nil {
			continue
		}
		keep := edit(descriptors[i], entry)
		if keep {
			kept = append(kept, entry)
		}
	}
	body.set(key, kept)
	raw, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return Parse(raw, "")
}
