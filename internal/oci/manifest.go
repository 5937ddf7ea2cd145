// Package oci reads and edits manifests, and walks the graph that they form.
package oci

import (
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// Manifest is an image manifest or an index, with its exact bytes.
type Manifest struct {
	Raw       []byte
	Digest    digest.Digest
	MediaType string

	ArtifactType string
	Annotations  map[string]string
	Subject      digest.Digest
	Children     []v1.Descriptor // of an index
	Blobs        []v1.Descriptor // of an image: the config, if there is one, then the layers
	Config       *v1.Descriptor
	Index        bool
}

// Size returns the length of the manifest's own bytes.
func (m *Manifest) Size() int64 { return int64(len(m.Raw)) }

// Descriptor returns a plain reference to the manifest.
func (m *Manifest) Descriptor() v1.Descriptor {
	return v1.Descriptor{MediaType: m.MediaType, Digest: m.Digest, Size: m.Size()}
}

// Referrer returns the manifest's entry in the list of its subject's referrers.
func (m *Manifest) Referrer() v1.Descriptor {
	entry := m.Descriptor()
	entry.Annotations = m.Annotations
	entry.ArtifactType = m.ArtifactType
	if entry.ArtifactType == "" && m.Config != nil {
		entry.ArtifactType = m.Config.MediaType
	}
	return entry
}

// Layers returns the blobs without the config.
func (m *Manifest) Layers() []v1.Descriptor {
	if m.Config == nil {
		return m.Blobs
	}
	return m.Blobs[1:]
}

// MissingLayers returns the layers of other that the manifest does not have. Every signer signs the same payload,
// so only the annotations, which hold the signature itself, tell their layers apart.
func (m *Manifest) MissingLayers(other *Manifest) []v1.Descriptor {
	var missing []v1.Descriptor
	for _, layer := range other.Layers() {
		isSame := func(own v1.Descriptor) bool {
			return own.Digest == layer.Digest && maps.Equal(own.Annotations, layer.Annotations)
		}
		if !slices.ContainsFunc(m.Layers(), isSame) {
			missing = append(missing, layer)
		}
	}
	return missing
}

// HasLayersOf reports whether other has layers, and the manifest has them all.
func (m *Manifest) HasLayersOf(other *Manifest) bool {
	return len(other.Layers()) > 0 && len(m.MissingLayers(other)) == 0
}

// Runnable reports whether the manifest is a container image, whose config names a platform.
func (m *Manifest) Runnable() bool {
	return m.Config != nil && isImageConfig(m.Config.MediaType)
}

// Foreign reports whether a runtime would fetch any layer from a URL outside the registry.
func (m *Manifest) Foreign() bool {
	return slices.ContainsFunc(m.Blobs, hasURLs)
}

func hasURLs(blob v1.Descriptor) bool { return len(blob.URLs) > 0 }
