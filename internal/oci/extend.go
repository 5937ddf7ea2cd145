package oci

import (
	"encoding/json"
	"errors"

	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// Extension is what is added to an image.
type Extension struct {
	Layers              []AddedLayer
	Entrypoint, Command []string
}

// AddedLayer is a gzipped tar.
type AddedLayer struct {
	Digest digest.Digest
	Size   int64
	DiffID digest.Digest // of the tar itself
}

// Extend returns an image's manifest and config with an extension. It adds no time, so the same extension of the same
// image has the same digest.
func (m *Manifest) Extend(config []byte, extension Extension) (*Manifest, []byte, error) {
	config, err := extendConfig(config, extension)
	if err != nil {
		return nil, nil, err
	}
	layerType := types.OCILayer
	if m.MediaType == DockerManifest {
		layerType = types.DockerLayer
	}
	layers := append([]v1.Descriptor{}, m.Layers()...)
	for _, added := range extension.Layers {
		layers = append(layers, v1.Descriptor{MediaType: string(layerType), Digest: added.Digest, Size: added.Size})
	}
	stated := v1.Descriptor{MediaType: m.Config.MediaType, Digest: digest.FromBytes(config), Size: int64(len(config))}
	image := v1.Manifest{Versioned: schema2, MediaType: m.MediaType, Config: stated, Layers: layers}
	raw, _ := json.Marshal(image) // plain data
	extended, err := Parse(raw, "")
	return extended, config, err
}

func extendConfig(raw []byte, extension Extension) ([]byte, error) {
	var whole object
	var known struct {
		Config  object
		RootFS  v1.RootFS
		History []any
	}
	if json.Unmarshal(raw, &whole) != nil || json.Unmarshal(raw, &known) != nil || whole == nil {
		return nil, errors.New("its config is not valid")
	}
	if known.Config == nil {
		known.Config = object{}
	}
	known.Config.set("Entrypoint", extension.Entrypoint)
	known.Config.set("Cmd", extension.Command)
	whole.set("config", known.Config)
	for _, added := range extension.Layers {
		known.RootFS.DiffIDs = append(known.RootFS.DiffIDs, added.DiffID)
		// A history must have an entry for each layer, or none at all.
		if len(known.History) > 0 {
			known.History = append(known.History, v1.History{CreatedBy: "airgap"})
			whole.set("history", known.History)
		}
	}
	whole.set("rootfs", known.RootFS)
	return json.Marshal(whole)
}
