package local

// This file reads the manifest.json of a Docker archive, and makes a manifest for each of its images.

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const dockerListFile = "manifest.json"

// dockerImage is an entry of manifest.json. Config and Layers are files in the archive.
type dockerImage struct {
	Config   string
	RepoTags []string
	Layers   []string
}

// namedByDigest matches a file whose name is the hash of its content. That of HEX/layer.tar is not.
var namedByDigest = regexp.MustCompile(`^(?:blobs/sha256/|sha256:)?([0-9a-f]{64})(?:\.json|\.tar\.gz)?$`)

func digestInName(file string) (digest.Digest, bool) {
	match := namedByDigest.FindStringSubmatch(file)
	if match == nil {
		return "", false
	}
	return digest.NewDigestFromEncoded(digest.SHA256, match[1]), true
}

func (a *Archive) readDockerList() error {
	var images []dockerImage
	if _, err := readJSON(a.files, dockerListFile, &images); err != nil {
		return err
	}
	// An index.json that names any image has told of the unnamed ones too.
	isOnlyList := len(a.images) == 0
	if isOnlyList {
		a.Unnamed = nil
	}
	for _, image := range images {
		if len(image.RepoTags) == 0 && isOnlyList {
			id, _ := digestInName(image.Config)
			a.Unnamed = append(a.Unnamed, oci.Short(id))
		}
		if err := a.addDockerImage(image, isOnlyList); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) addDockerImage(image dockerImage, isOnlyList bool) error {
	var manifest *oci.Manifest
	for _, tag := range image.RepoTags {
		name, err := ref.Parse(tag)
		if err != nil {
			return err
		}
		if !isOnlyList && a.find(name) != nil {
			continue
		}
		if manifest == nil {
			manifest, err = a.makeManifest(image)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := a.addImage(name, manifest); err != nil {
			return err
		}
	}
	return nil
}

// makeManifest lists the layers as they are, so the same archive always gives the same digest.
func (a *Archive) makeManifest(image dockerImage) (*oci.Manifest, error) {
	var parsed struct{ RootFS v1.RootFS }
	data, err := readJSON(a.files, image.Config, &parsed)
	if err != nil {
		return nil, err
	}
	config := v1.Descriptor{MediaType: v1.MediaTypeImageConfig, Digest: digest.FromBytes(data), Size: int64(len(data))}
	if named, ok := digestInName(image.Config); ok && named != config.Digest {
		return nil, fmt.Errorf("its config does not match the digest %s", oci.Short(named))
	}
	diffIDs := parsed.RootFS.DiffIDs
	if len(diffIDs) != len(image.Layers) {
		return nil, fmt.Errorf("its config has %d layers, and the archive lists %d", len(diffIDs), len(image.Layers))
	}
	a.blobFiles[config.Digest] = image.Config

	layers := make([]v1.Descriptor, len(image.Layers))
	for i, file := range image.Layers {
		layers[i], err = a.describeLayer(file, diffIDs[i])
		if err != nil {
			return nil, err
		}
		a.blobFiles[layers[i].Digest] = file
	}
	manifest, err := oci.NewArtifact(config, layers...)
	if err != nil {
		return nil, err
	}
	a.made[manifest.Digest] = manifest
	return manifest, nil
}

// describeLayer hashes a layer only if nothing tells its digest. diffID is that of its uncompressed content.
func (a *Archive) describeLayer(file string, diffID digest.Digest) (v1.Descriptor, error) {
	size, exists := a.files.size(file)
	if !exists {
		return v1.Descriptor{}, fmt.Errorf("its layer %s is not there", file)
	}
	start, err := readStart(a.files, file, magicLength)
	if err != nil {
		return v1.Descriptor{}, err
	}
	layer := v1.Descriptor{Size: size}
	switch {
	case bytes.HasPrefix(start, gzipMagic):
		layer.MediaType = v1.MediaTypeImageLayerGzip
	case bytes.HasPrefix(start, zstdMagic):
		layer.MediaType = v1.MediaTypeImageLayerZstd
	default:
		return v1.Descriptor{MediaType: v1.MediaTypeImageLayer, Digest: diffID, Size: size}, nil
	}
	layer.Digest, err = a.digestOf(file, size)
	return layer, err
}

func (a *Archive) digestOf(file string, size int64) (digest.Digest, error) {
	if named, ok := digestInName(file); ok {
		return named, nil
	}
	content, err := a.files.open(file, 0, size)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return digest.FromReader(content)
}
