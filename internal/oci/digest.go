package oci

import (
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

const (
	// shortDigits is how much of a digest Docker and crictl show.
	shortDigits = 12
	// referrersTagDigits is where the distribution specification cuts a digest, so that it fits in a tag.
	referrersTagDigits = 64
)

// HasDigest reports whether want is a valid digest, and is that of data.
func HasDigest(data []byte, want digest.Digest) bool {
	return want.Validate() == nil && want.Algorithm().FromBytes(data) == want
}

// Lists reports whether any of the descriptors has the given digest.
func Lists(descriptors []v1.Descriptor, want digest.Digest) bool {
	for _, descriptor := range descriptors {
		if descriptor.Digest == want {
			return true
		}
	}
	return false
}

// Attests returns the sibling that a child of an index is BuildKit's attestation of, if it is one.
func Attests(child v1.Descriptor) digest.Digest {
	return digest.Digest(child.Annotations["vnd.docker.reference.digest"])
}

// ReferrersTag returns the tag that lists a manifest's referrers in a registry that has no API for them.
// cosign's tags are this one with a suffix.
func ReferrersTag(subject digest.Digest) string {
	hex := subject.Encoded()
	return subject.Algorithm().String() + "-" + hex[:min(len(hex), referrersTagDigits)]
}

// Short returns the first digits of a digest, for messages.
func Short[S ~string](full S) string {
	algorithm, hex, _ := strings.Cut(string(full), ":")
	return algorithm + ":" + hex[:min(len(hex), shortDigits)]
}
