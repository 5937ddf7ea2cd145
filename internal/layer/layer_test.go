package layer_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/layer"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/internal/registrytest"
)

// stack returns an image of layers, the lowest first. Each is some paths, whose content is the layer's number.
func stack(t *testing.T, layers ...string) (*ocitest.Repository, *oci.Manifest) {
	t.Helper()
	repository := ocitest.New("any")
	var blobs []v1.Descriptor
	for i, paths := range layers {
		files := map[string]string{}
		for path := range strings.FieldsSeq(paths) {
			files[path] = fmt.Sprint(i)
		}
		blobs = append(blobs, repository.Add(v1.MediaTypeImageLayerGzip, registrytest.Layer{Files: files}.Bytes()))
	}
	image, err := oci.NewArtifact(repository.Add(v1.MediaTypeImageConfig, []byte("{}")), blobs...)
	if err != nil {
		t.Fatal(err)
	}
	return repository, image
}

func TestWalk(t *testing.T) {
	tests := map[string]struct {
		layers []string
		want   string
	}{
		"the top layer wins":      {[]string{"c/a c/b", "./c/a"}, "/c/a=1 /c/b=0"},
		"a whiteout":              {[]string{"c/a c/d/b c/e", "c/.wh.a c/.wh.d"}, "/c/e=0"},
		"an opaque folder":        {[]string{"c/d/a c/b", "c/d/.wh..wh..opq c/d/e"}, "/c/b=0 /c/d/e=1"},
		"a file over a folder":    {[]string{"c/d/a", "c/d"}, "/c/d=1"},
		"removed, then put back":  {[]string{"c/d/a", "c/.wh.d", "c/d/b"}, "/c/d/b=2"},
		"a name that starts so":   {[]string{"c/ab", "c/.wh.a"}, "/c/ab=0"},
		"nothing below is needed": {[]string{"other", ".wh.c", "c/a"}, "/c/a=2"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			repository, image := stack(t, test.layers...)
			var got []string
			err := layer.Walk(t.Context(), repository, image, "/c", func(header *tar.Header, content io.Reader) error {
				data, err := io.ReadAll(content)
				got = append(got, header.Name+"="+string(data))
				return err
			})
			slices.Sort(got)
			if err != nil || strings.Join(got, " ") != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestWalkChecksDigests(t *testing.T) {
	repository, image := stack(t, "c/a")
	repository.Content[image.Layers()[0].Digest] = registrytest.Layer{Files: map[string]string{"c/b": "0"}}.Bytes()
	err := layer.Walk(t.Context(), repository, image, "/c", func(*tar.Header, io.Reader) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "does not match its digest") {
		t.Errorf("got %v", err)
	}
}

func TestRemovingKeepsTheModesOfFolders(t *testing.T) {
	raw, err := layer.Removing([]string{"/tmp/cache", "/srv/configs"}, layer.Folders{"/tmp": {Mode: 0o1777, Gid: 7}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	archive := tar.NewReader(bytes.NewReader(raw))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		got = append(got, fmt.Sprintf("%s %o %d", header.Name, header.Mode, header.Gid))
	}
	want := []string{"srv/ 755 0", "srv/.wh.configs 644 0", "tmp/ 1777 7", "tmp/.wh.cache 644 0"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}
