package registrytest

import (
	"encoding/json"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// attestationPlatform is what BuildKit gives as the platform of an attestation.
const attestationPlatform = "unknown/unknown"

// Image describes a stand-in image. The same description gives the same digest.
type Image struct {
	// Platforms, as OS/ARCH[/VARIANT][:OSVERSION], make an index. With none, the image is one linux/amd64 manifest.
	Platforms []string
	Single    bool    // one manifest for Platforms[0], and no index
	Layers    []Layer // by default one small layer that depends on the repository, the platform and Salt
	Salt      string  // tells apart images that are otherwise alike
	Labels    map[string]string
	Command   []string
	Docker    bool // Docker's media types in place of OCI's
	Attested  bool // each platform has an attestation in the index, as BuildKit writes them
	// ForeignURL, on 127.0.0.1, gives each Windows platform the foreign base layer ForeignLayer, which is not pushed.
	ForeignURL string
}

// Seed pushes a stand-in for the image called name to HOST/PATH in this registry, which is where
// --source-mirror '*=REGISTRY' looks for it. It returns the digest.
func (r *Registry) Seed(name string, image Image) (string, error) {
	source, err := ref.Parse(name)
	if err != nil {
		return "", err
	}
	return r.Push(mirrorPath(source), source.Tag, image)
}

func mirrorPath(source ref.Ref) string {
	return ref.HostPath(source.Host) + "/" + source.Path
}

// Push puts an image in a repository and returns its digest. The tag may be empty.
func (r *Registry) Push(repository, tag string, image Image) (string, error) {
	p := &pusher{registry: r, repository: repository, types: ociTypes}
	if image.Docker {
		p.types = dockerTypes
	}
	var root v1.Descriptor
	switch {
	case len(image.Platforms) == 0:
		root = p.pushImage(tag, "linux/amd64", image)
	case image.Single:
		root = p.pushImage(tag, image.Platforms[0], image)
	default:
		root = p.pushIndex(tag, image)
	}
	return root.Digest.String(), p.err
}

// Attach pushes an artifact that refers to subject, and lists it under the referrers tag. It returns the digest.
func (r *Registry) Attach(repository, subject, artifactType, content string) (string, error) {
	p := &pusher{registry: r, repository: repository}
	raw, mediaType := r.Manifest(repository, subject)
	artifact := p.pushManifest("", v1.MediaTypeImageManifest, map[string]any{
		"artifactType": artifactType,
		"config":       p.pushBlob(v1.MediaTypeEmptyJSON, []byte("{}")),
		"layers":       []v1.Descriptor{p.pushBlob(artifactType, []byte(content))},
		"subject":      v1.Descriptor{MediaType: mediaType, Digest: digest.Digest(subject), Size: int64(len(raw))},
	})
	artifact.ArtifactType = artifactType

	referrersTag := strings.Replace(subject, ":", "-", 1)
	var referrers v1.Index
	if existing, _ := r.Manifest(repository, referrersTag); existing != nil {
		p.keep(json.Unmarshal(existing, &referrers))
	}
	entries := append(referrers.Manifests, artifact)
	p.pushManifest(referrersTag, v1.MediaTypeImageIndex, map[string]any{"manifests": entries})
	return artifact.Digest.String(), p.err
}

func (p *pusher) pushIndex(tag string, image Image) v1.Descriptor {
	var children, attestations []v1.Descriptor
	for _, platform := range image.Platforms {
		child := p.pushImage("", platform, image)
		children = append(children, child)
		if image.Attested {
			attestations = append(attestations, p.pushAttestation(child.Digest))
		}
	}
	return p.pushManifest(tag, p.types.index, map[string]any{"manifests": append(children, attestations...)})
}

func (p *pusher) pushAttestation(subject digest.Digest) v1.Descriptor {
	attestation := p.pushImage("", attestationPlatform, Image{Salt: subject.String()})
	attestation.Annotations = map[string]string{
		"vnd.docker.reference.type":   "attestation-manifest",
		"vnd.docker.reference.digest": subject.String(),
	}
	return attestation
}

// pushImage pushes the manifest of one platform, with its config and layers.
func (p *pusher) pushImage(tag, platformSpec string, image Image) v1.Descriptor {
	platform, err := parsePlatform(platformSpec)
	p.keep(err)
	config := v1.Image{
		Author:   image.Salt,
		Platform: platform,
		Config:   v1.ImageConfig{Labels: image.Labels, Cmd: image.Command},
		RootFS:   v1.RootFS{Type: "layers"},
	}
	var layers []v1.Descriptor
	if image.ForeignURL != "" && platform.OS == "windows" {
		blob, diffID := ForeignLayer.build()
		foreign := describe(p.types.foreign, blob)
		foreign.URLs = []string{image.ForeignURL}
		layers = append(layers, foreign)
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, diffID)
	}
	if image.Layers == nil {
		content := p.repository + " " + platformSpec + " " + image.Salt + "\n"
		image.Layers = []Layer{{Files: map[string]string{"stand-in": content}}}
	}
	for _, layer := range image.Layers {
		blob, diffID := layer.build()
		layers = append(layers, p.pushBlob(p.types.layer, blob))
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, diffID)
	}
	rawConfig, err := json.Marshal(config)
	p.keep(err)
	manifest := p.pushManifest(tag, p.types.manifest, map[string]any{
		"config": p.pushBlob(p.types.config, rawConfig),
		"layers": layers,
	})
	manifest.Platform = &platform
	return manifest
}

// parsePlatform keeps the variant as it is written, since real images spell theirs in several ways.
func parsePlatform(spec string) (v1.Platform, error) {
	if spec == attestationPlatform {
		return v1.Platform{OS: "unknown", Architecture: "unknown"}, nil
	}
	parsed, err := record.ParsePlatform(spec)
	if err != nil {
		return v1.Platform{}, err
	}
	platform := v1.Platform{OS: parsed.OS, Architecture: parsed.Architecture, OSVersion: parsed.OSVersion}
	withoutVersion, _, _ := strings.Cut(spec, ":")
	if parts := strings.Split(withoutVersion, "/"); len(parts) == 3 {
		platform.Variant = parts[2]
	}
	return platform, nil
}
