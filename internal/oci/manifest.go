// Package oci reads and edits manifests, and walks the graph that they form.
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
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/record"
)

// Limits on what a registry or a bundle may describe.
const (
	// MaxManifest is the size that the distribution specification expects every registry to take.
	MaxManifest = 4 << 20
	// MaxDepth is the nesting of indexes; images in use have one level, rarely two.
	MaxDepth = 8
	// MaxManifests bounds one image; the widest in use have a few dozen.
	MaxManifests = 2000
	// MaxBlob is far above the largest layers that registries take, and keeps sums of sizes from overflowing.
	MaxBlob = 1 << 40
)

// Docker's media types.
const (
	DockerIndex    = "application/vnd.docker.distribution.manifest.list.v2+json"
	DockerManifest = "application/vnd.docker.distribution.manifest.v2+json"
	dockerConfig   = "application/vnd.docker.container.image.v1+json"
)

// Accept asks for any manifest. Schema 1 is named so that it can be refused with the reason.
const Accept = v1.MediaTypeImageIndex + ", " + v1.MediaTypeImageManifest + ", " + DockerIndex + ", " + DockerManifest +
	", application/vnd.docker.distribution.manifest.v1+prettyjws;q=0.1, */*;q=0.1"

// ErrSchema1 is the error for Docker's first manifest format.
var ErrSchema1 = errors.New("it has a Docker schema 1 manifest, which containerd 2.1 and current registries refuse\n" +
	"  hint: use a newer tag, or convert it with 'skopeo copy --format v2s2' and bundle the copy")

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

// Parse reads a manifest. It checks the bytes against want, unless that is empty. The media type is the
// manifest's own where it states one, as it must be in a push, and otherwise follows from its shape.
func Parse(raw []byte, want digest.Digest) (*Manifest, error) {
	var body struct {
		SchemaVersion           int
		MediaType, ArtifactType string
		Annotations             map[string]string
		Config, Subject         *v1.Descriptor
		Layers, Blobs           []v1.Descriptor
		Manifests               *[]v1.Descriptor
	}
	err := json.Unmarshal(raw, &body)
	if err == nil && body.SchemaVersion == 1 {
		return nil, ErrSchema1
	}
	if want != "" && (want.Validate() != nil || want.Algorithm().FromBytes(raw) != want) {
		return nil, fmt.Errorf("the manifest does not match its digest %s", want)
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest is not valid: %w", err)
	}
	m := &Manifest{Raw: raw, Digest: want, ArtifactType: body.ArtifactType, Annotations: body.Annotations, Config: body.Config}
	if want == "" {
		m.Digest = digest.FromBytes(raw)
	}
	if body.Subject != nil {
		m.Subject = body.Subject.Digest
	}
	if m.Config != nil {
		m.Blobs = append(m.Blobs, *m.Config)
	}
	m.Blobs = slices.Concat(m.Blobs, body.Layers, body.Blobs)
	m.Index = body.Manifests != nil || IsIndex(body.MediaType)
	switch {
	case m.Index && (len(m.Blobs) > 0 || body.MediaType != "" && !IsIndex(body.MediaType)):
		return nil, errors.New("the manifest is both an index and an image, and runtimes would disagree on which")
	case m.Index:
		m.MediaType = cmp.Or(body.MediaType, v1.MediaTypeImageIndex)
		if body.Manifests != nil {
			m.Children = *body.Manifests
		}
	case len(m.Blobs) == 0 && body.ArtifactType == "":
		return nil, errors.New("the manifest has no config, layers or children")
	default:
		m.MediaType = cmp.Or(body.MediaType, v1.MediaTypeImageManifest)
	}
	for _, d := range slices.Concat(m.Children, m.Blobs) {
		if d.Digest.Validate() != nil {
			return nil, fmt.Errorf("the manifest has the invalid digest %.80q", d.Digest)
		}
		if d.Size < 0 || d.Size > MaxBlob {
			return nil, fmt.Errorf("the manifest gives %s a size of %d bytes (the limit is 1 TiB)", d.Digest, d.Size)
		}
	}
	return m, nil
}

// IsIndex reports whether a media type is that of an index.
func IsIndex(mediaType string) bool {
	return mediaType == v1.MediaTypeImageIndex || mediaType == DockerIndex
}

// Descriptor returns a plain reference to the manifest.
func (m *Manifest) Descriptor() v1.Descriptor {
	return v1.Descriptor{MediaType: m.MediaType, Digest: m.Digest, Size: int64(len(m.Raw))}
}

// Referrer returns the manifest's entry in the list of its subject's referrers.
func (m *Manifest) Referrer() v1.Descriptor {
	d := m.Descriptor()
	d.ArtifactType, d.Annotations = m.ArtifactType, m.Annotations
	if d.ArtifactType == "" && m.Config != nil {
		d.ArtifactType = m.Config.MediaType
	}
	return d
}

// Runnable reports whether the manifest is a container image, whose config names a platform.
func (m *Manifest) Runnable() bool {
	return m.Config != nil && (m.Config.MediaType == v1.MediaTypeImageConfig || m.Config.MediaType == dockerConfig)
}

// Foreign reports whether a runtime would fetch any layer from a URL outside the registry.
func (m *Manifest) Foreign() bool {
	return slices.ContainsFunc(m.Blobs, func(d v1.Descriptor) bool { return len(d.URLs) > 0 })
}

// PlatformOf returns the platform that an index gives a child. It is zero for an attestation or an artifact.
func PlatformOf(d v1.Descriptor) record.Platform {
	p := d.Platform
	if p == nil || p.OS == "" || p.OS == "unknown" || p.Architecture == "" {
		return record.Platform{}
	}
	return record.Platform{OS: p.OS, Architecture: p.Architecture, Variant: p.Variant, OSVersion: p.OSVersion}.Normalize()
}

// ConfigPlatform returns the platform that an image's config names, or the zero Platform.
func ConfigPlatform(config []byte) record.Platform {
	var p v1.Platform
	if json.Unmarshal(config, &p) != nil {
		return record.Platform{}
	}
	return PlatformOf(v1.Descriptor{Platform: &p})
}

// Attests returns the sibling that a child of an index is BuildKit's attestation of, if it is one.
func Attests(d v1.Descriptor) digest.Digest {
	return digest.Digest(d.Annotations["vnd.docker.reference.digest"])
}

// ReferrersTag returns the tag that lists a manifest's referrers in a registry that has no API for them.
// cosign's tags are this one with a suffix.
func ReferrersTag(subject digest.Digest) string {
	hex := subject.Encoded()
	return subject.Algorithm().String() + "-" + hex[:min(len(hex), 64)]
}

// Short returns the first digits of a digest, for messages.
func Short[S ~string](d S) string {
	algorithm, hex, _ := strings.Cut(string(d), ":")
	return algorithm + ":" + hex[:min(len(hex), 12)]
}

// WalkDigests visits each manifest under root once, children before their index. get may return nil to pass one by.
func WalkDigests(root digest.Digest, get func(digest.Digest) (*Manifest, error), visit func(*Manifest)) error {
	seen := map[digest.Digest]bool{}
	var walk func(digest.Digest, int) error
	walk = func(d digest.Digest, depth int) error {
		if seen[d] {
			return nil
		}
		seen[d] = true
		if err := CheckShape(depth, len(seen)); err != nil {
			return err
		}
		m, err := get(d)
		if err != nil || m == nil {
			return err
		}
		for _, child := range m.Children {
			if err := walk(child.Digest, depth+1); err != nil {
				return err
			}
		}
		visit(m)
		return nil
	}
	return walk(root, 0)
}

// CheckShape refuses an image that has got past MaxDepth or MaxManifests.
func CheckShape(depth, manifests int) error {
	if depth > MaxDepth {
		return fmt.Errorf("its indexes are nested too deeply (the limit is %d)", MaxDepth)
	}
	if manifests > MaxManifests {
		return fmt.Errorf("it has too many manifests (the limit is %d)", MaxManifests)
	}
	return nil
}
