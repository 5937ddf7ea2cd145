package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
)

func TestParseAddress(t *testing.T) {
	tests := map[string][2]string{
		"oci:///srv/index":     {"/srv/index", ""},
		"oci:///srv/index:v1":  {"/srv/index", "v1"},
		"oci://./a:b/my-index": {"./a:b/my-index", ""},
	}
	for address, want := range tests {
		if layout, tag, ok := local.ParseAddress(address); !ok || [2]string{string(layout), tag} != want {
			t.Errorf("%s is read as %q and %q", address, layout, tag)
		}
	}
	if _, _, ok := local.ParseAddress("quay.io/acme/index:1"); ok {
		t.Error("a reference is taken for a layout")
	}
}

func TestLayoutManifest(t *testing.T) {
	images := ocitest.New("any")
	amd, arm := images.AddImage("amd64", "a"), images.AddImage("arm64", "b")
	tagged := func(entry v1.Descriptor, tag string) v1.Descriptor {
		entry.Annotations = map[string]string{v1.AnnotationRefName: tag}
		return entry
	}
	layoutOf := func(entries ...v1.Descriptor) local.Layout {
		folder := t.TempDir()
		if err := images.WriteLayout(folder, entries...); err != nil {
			t.Fatal(err)
		}
		return local.Layout(folder)
	}

	if got, err := layoutOf(amd).Manifest(t.Context(), ""); err != nil || got.Digest != amd.Digest {
		t.Errorf("the only image: got %v, %v", got, err)
	}
	if got, err := layoutOf(amd, arm).Manifest(t.Context(), ""); err != nil || len(got.Children) != 2 {
		t.Errorf("an index of platforms: got %v, %v", got, err)
	}
	two := layoutOf(tagged(amd, "1"), tagged(arm, "2"))
	if got, err := two.Manifest(t.Context(), "2"); err != nil || got.Digest != arm.Digest {
		t.Errorf("by tag: got %v, %v", got, err)
	}
	if _, err := two.Manifest(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "has 2 images") {
		t.Errorf("with no tag: got %v", err)
	}

	manifest := filepath.Join(string(two), "blobs/sha256", arm.Digest.Encoded())
	if err := os.WriteFile(manifest, oci.NewIndex(nil), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := two.Manifest(t.Context(), "2"); err == nil {
		t.Error("a damaged manifest is accepted")
	}
}
