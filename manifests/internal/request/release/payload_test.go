package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// image is a Source with one image: its config, then its layers. If damaged, each layer has a byte too many.
type image struct {
	blobs   [][]byte
	damaged bool
}

func (i image) Repository(ref.Ref) (oci.Repository, error) { return i, nil }

func (i image) Resolve(context.Context, string) (v1.Descriptor, error) {
	return v1.Descriptor{}, oci.ErrNotFound
}

func (i image) Manifest(context.Context, string) (*oci.Manifest, error) {
	var blobs []v1.Descriptor
	for _, blob := range i.blobs {
		blobs = append(blobs, v1.Descriptor{Digest: digest.FromBytes(blob), Size: int64(len(blob))})
	}
	return oci.NewArtifact(blobs[0], blobs[1:]...)
}

func (i image) Open(_ context.Context, want v1.Descriptor, _, _ int64) (io.ReadCloser, error) {
	for n, blob := range i.blobs {
		if digest.FromBytes(blob) != want.Digest {
			continue
		}
		if i.damaged && n > 0 {
			blob = append(bytes.Clone(blob), 0)
		}
		return io.NopCloser(bytes.NewReader(blob)), nil
	}
	return nil, oci.ErrNotFound
}

func TestPayloadForms(t *testing.T) {
	const references = `
kind: ImageStream
metadata: {name: 4.18.1}
spec: {tags: [{name: pod, from: {kind: DockerImage, name: 'quay.io/a/b:1'}}]}
`
	layer := func(name, content string) []byte {
		return registrytest.Layer{Files: map[string]string{name: content}}.Bytes()
	}
	zipped := layer(referencesPath, references)
	other := layer("etc/motd", "")
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := io.ReadAll(unzipped)
	encoder, _ := zstd.NewWriter(nil)
	bare := []byte("{}")
	labelled := []byte(`{"config": {"Labels": {"io.openshift.release": "4.18.1"}}}`)
	of := func(blobs ...[]byte) image { return image{blobs: blobs} }

	cases := map[string]struct {
		image image
		fault string
	}{
		"uncompressed":       {of(bare, plain), ""},
		"zstd":               {of(bare, encoder.EncodeAll(plain, nil)), ""},
		"leading dot":        {of(bare, layer("./"+referencesPath, references)), ""},
		"built on a payload": {of(labelled, zipped, other), ""},
		"another image":      {of(bare, zipped, other), "is not a release payload"},
		"no members":         {of(bare, layer(referencesPath, "kind: ImageStream\n")), "has no members"},
		"wrong digest":       {image{blobs: [][]byte{bare, zipped}, damaged: true}, "does not match"},
	}
	name := ref.Ref{Host: "quay.io", Path: "a/release", Tag: "1"}
	for form, c := range cases {
		r, err := readPayload(t.Context(), c.image, Payload{Image: name}, name)
		if c.fault == "" && (err != nil || len(r.members) != 1) {
			t.Errorf("%s: got %+v, %v; want one member", form, r, err)
		}
		if c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) {
			t.Errorf("%s: got the error %v, want %q", form, err, c.fault)
		}
	}
}
