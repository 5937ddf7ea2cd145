package oci

import (
	"encoding/json"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// object keeps the fields that this package does not know.
type object map[string]json.RawMessage

func (o object) set(key string, value any) {
	o[key], _ = json.Marshal(value) // only strings, numbers and parsed JSON are set
}

// editList returns m with each item of one list changed, or dropped where edit returns false.
func (m *Manifest) editList(key string, edit func(v1.Descriptor, object) bool) (*Manifest, error) {
	var body object
	var items []object
	var descriptors []v1.Descriptor
	if err := json.Unmarshal(m.Raw, &body); err != nil {
		return nil, err
	}
	for _, list := range []any{&items, &descriptors} {
		if err := json.Unmarshal(body[key], list); err != nil {
			return nil, err
		}
	}
	kept := []object{}
	for i, item := range items {
		if item != nil && edit(descriptors[i], item) {
			kept = append(kept, item)
		}
	}
	body.set(key, kept)
	raw, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return Parse(raw, "")
}

// WithChildren returns the index with each child replaced by what choose returns, or dropped if that is nil.
// If that changes nothing, it returns m itself.
func (m *Manifest) WithChildren(choose func(v1.Descriptor) *Manifest) (*Manifest, error) {
	changed := false
	edited, err := m.editList("manifests", func(d v1.Descriptor, item object) bool {
		child := choose(d)
		if child != nil && child.Digest != d.Digest {
			item.set("digest", child.Digest)
			item.set("size", len(child.Raw))
			delete(item, "data")
		}
		changed = changed || child == nil || child.Digest != d.Digest
		return child != nil
	})
	if !changed {
		return m, nil
	}
	return edited, err
}

var ordinaryTypes = strings.NewReplacer(".rootfs.foreign.diff.", ".rootfs.diff.", ".layer.nondistributable.", ".layer.")

// WithoutURLs returns the image with its foreign layers made ordinary. The layers' digests stay.
func (m *Manifest) WithoutURLs() (*Manifest, error) {
	return m.editList("layers", func(d v1.Descriptor, item object) bool {
		delete(item, "urls")
		item.set("mediaType", ordinaryTypes.Replace(d.MediaType))
		return true
	})
}

// NewIndex returns an OCI index of the given manifests.
func NewIndex(children []v1.Descriptor) []byte {
	index := v1.Index{MediaType: v1.MediaTypeImageIndex, Manifests: append([]v1.Descriptor{}, children...)}
	index.SchemaVersion = 2
	raw, _ := json.Marshal(index) // plain data
	return raw
}

// NewArtifact returns an OCI manifest of the given blobs.
func NewArtifact(config v1.Descriptor, layers ...v1.Descriptor) (*Manifest, error) {
	m := v1.Manifest{MediaType: v1.MediaTypeImageManifest, Config: config, Layers: layers}
	m.SchemaVersion = 2
	raw, _ := json.Marshal(m) // plain data
	return Parse(raw, "")
}
