package oci_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

func TestExtend(t *testing.T) {
	config := []byte(`{"config": {"User": "1001", "Cmd": ["old"]}, "vendor": 7,
		"rootfs": {"type": "layers", "diff_ids": ["sha256:a"]}, "history": [{"comment": "base"}]}`)
	base, err := oci.NewArtifact(
		v1.Descriptor{MediaType: v1.MediaTypeImageConfig, Digest: digest.FromBytes(config)},
		v1.Descriptor{Digest: digest.FromString("base")})
	if err != nil {
		t.Fatal(err)
	}
	added := oci.AddedLayer{Digest: digest.FromString("added"), Size: 5, DiffID: "sha256:b"}
	extension := oci.Extension{Layers: []oci.AddedLayer{added}, Command: []string{"new"}}
	extended, config, err := base.Extend(config, extension)
	if err != nil {
		t.Fatal(err)
	}
	if layers := extended.Layers(); len(layers) != 2 || layers[1].Digest != added.Digest {
		t.Errorf("the layers are %v", layers)
	}
	if !oci.HasDigest(config, extended.Config.Digest) {
		t.Error("the manifest names another config")
	}
	var got, want any
	_ = json.Unmarshal(config, &got)
	_ = json.Unmarshal([]byte(`{"config": {"User": "1001", "Entrypoint": null, "Cmd": ["new"]}, "vendor": 7,
		"rootfs": {"type": "layers", "diff_ids": ["sha256:a", "sha256:b"]},
		"history": [{"comment": "base"}, {"created_by": "airgap"}]}`), &want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("config (-want +got):\n%s", diff)
	}
}
