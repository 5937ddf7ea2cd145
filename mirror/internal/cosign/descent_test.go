package cosign

import (
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestOnlyATrimmedIndexDescendsFromTheSignedOne(t *testing.T) {
	repository := ocitest.New("app")
	child := func(content, architecture string) v1.Descriptor {
		entry := repository.Add(v1.MediaTypeImageManifest, []byte(content))
		entry.Platform = &v1.Platform{OS: "linux", Architecture: architecture}
		return entry
	}
	signed := oci.NewIndex([]v1.Descriptor{child("a", "amd64"), child("b", "arm64")})
	cases := []struct {
		name     string
		kept     v1.Descriptor
		claimed  []byte
		descends bool
	}{
		{"trimmed", child("a", "amd64"), signed, true},
		{"another child", child("c", "amd64"), signed, false},
		{"another platform's child", child("b", "amd64"), signed, false},
		{"another source", child("c", "amd64"), oci.NewIndex([]v1.Descriptor{child("c", "amd64")}), false},
	}
	for _, c := range cases {
		carried := repository.Add(v1.MediaTypeImageIndex, oci.NewIndex([]v1.Descriptor{c.kept}))
		image := record.Image{
			Digest:       carried.Digest.String(),
			SourceDigest: digest.FromBytes(signed).String(),
			SourceIndex:  c.claimed,
		}
		err := Subject{Image: image, Repository: repository}.checkDescent(t.Context())
		if (err == nil) != c.descends {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
