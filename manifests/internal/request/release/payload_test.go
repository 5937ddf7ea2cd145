package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// image is a Remote with one image: its config, then its layers. Each blob ends with the error end.
type image struct {
	source.Remote
	blobs [][]byte
	end   error
}

func (i image) Manifest(context.Context, ref.Ref) ([]byte, string, error) {
	var all []v1.Descriptor
	for _, blob := range i.blobs {
		all = append(all, v1.Descriptor{Digest: digest.FromBytes(blob)})
	}
	body, err := json.Marshal(manifest{Config: all[0], Layers: all[1:]})
	return body, digest.FromBytes(body).String(), err
}

func (i image) Blob(_ context.Context, _ ref.Ref, want string) (io.ReadCloser, error) {
	for _, blob := range i.blobs[1:] {
		if digest.FromBytes(blob).String() == want {
			return io.NopCloser(io.MultiReader(bytes.NewReader(blob), iotest.ErrReader(i.end))), nil
		}
	}
	return io.NopCloser(bytes.NewReader(i.blobs[0])), nil
}

func TestPayloadForms(t *testing.T) {
	const references = "kind: ImageStream\nmetadata: {name: 4.18.1}\nspec: {tags: [{name: pod, from: {kind: DockerImage, name: 'quay.io/a/b:1'}}]}\n"
	layer := func(name, content string) []byte {
		return registrytest.Layer{Files: map[string]string{name: content}}.Bytes()
	}
	zipped, other := layer(referencesPath, references), layer("etc/motd", "")
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := io.ReadAll(unzipped)
	encoder, _ := zstd.NewWriter(nil)
	bare, labelled := []byte("{}"), []byte(`{"config": {"Labels": {"io.openshift.release": "4.18.1"}}}`)
	for name, c := range map[string]struct {
		blobs [][]byte
		end   error
		fault string
	}{
		"uncompressed":       {[][]byte{bare, plain}, io.EOF, ""},
		"zstd":               {[][]byte{bare, encoder.EncodeAll(plain, nil)}, io.EOF, ""},
		"leading dot":        {[][]byte{bare, layer("./"+referencesPath, references)}, io.EOF, ""},
		"built on a payload": {[][]byte{labelled, zipped, other}, io.EOF, ""},
		"another image":      {[][]byte{bare, zipped, other}, io.EOF, "is not a release payload"},
		"no members":         {[][]byte{bare, layer(referencesPath, "kind: ImageStream\n")}, io.EOF, "has no members"},
		"wrong digest":       {[][]byte{bare, zipped}, errors.New("does not match"), "does not match"},
	} {
		env := &source.Env{Context: t.Context(), Remote: image{blobs: c.blobs, end: c.end}, Source: func(r ref.Ref) ref.Ref { return r }}
		r, err := fetch(env, Request{Payload: ref.Ref{Host: "quay.io", Path: "a/release", Tag: "1"}})
		if c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) || c.fault == "" && (err != nil || len(r.members) != 1) {
			t.Errorf("%s: got %+v, %v; want the fault %q", name, r, err, c.fault)
		}
	}
}
