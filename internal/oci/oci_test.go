package oci_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
)

var anyBlob = fmt.Sprintf(`{"digest":%q,"size":4}`, digest.FromString("data"))

func parse(t *testing.T, raw string) *oci.Manifest {
	t.Helper()
	manifest, err := oci.Parse([]byte(raw), "")
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

func TestParseTellsTheMediaType(t *testing.T) {
	for raw, want := range map[string]string{
		`{"manifests":[]}`:                        v1.MediaTypeImageIndex,
		`{"mediaType":"` + oci.DockerIndex + `"}`: oci.DockerIndex,
		`{"layers":[` + anyBlob + `]}`:            v1.MediaTypeImageManifest,
		`{"artifactType":"a/b"}`:                  v1.MediaTypeImageManifest,
	} {
		if got := parse(t, raw).MediaType; got != want {
			t.Errorf("%s: got %s, want %s", raw, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct{ raw, want string }{
		{`{"schemaVersion":1}`, "schema 1"},
		{`{}`, "no config, layers or children"},
		{`{"manifests":[],"layers":[` + anyBlob + `]}`, "both an index and an image"},
		{`{"manifests":[],"mediaType":"` + oci.DockerManifest + `"}`, "both an index and an image"},
		{`{"layers":[{"digest":"sha256:12"}]}`, "invalid digest"},
		{`<html>`, "not valid"},
	} {
		if _, err := oci.Parse([]byte(c.raw), ""); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.raw, err, c.want)
		}
	}
	if _, err := oci.Parse([]byte(`{"manifests":[]}`), digest.FromString("other")); err == nil {
		t.Error("a manifest passed for another digest")
	}
}

func TestEditsKeepUnknownFields(t *testing.T) {
	index := parse(t, `{"future":1,"manifests":[`+anyBlob+`]}`)
	keep := func(child v1.Descriptor) *oci.Manifest { return &oci.Manifest{Digest: child.Digest} }
	same, _ := index.WithChildren(keep)
	if same != index {
		t.Error("an edit that changes nothing has made another index")
	}
	emptied, _ := index.WithChildren(func(v1.Descriptor) *oci.Manifest { return nil })
	if got, want := string(emptied.Raw), `{"future":1,"manifests":[]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// walk returns the digests in the order of their visits.
func walk(t *testing.T, repo *ocitest.Repository, root v1.Descriptor, choose oci.Choose) ([]digest.Digest, error) {
	t.Helper()
	var visited []digest.Digest
	err := oci.Walk(t.Context(), repo, parse(t,
		string(repo.Content[root.Digest])), choose, func(m *oci.Manifest) error {
		visited = append(visited, m.Digest)
		return nil
	})
	return visited, err
}

func TestWalk(t *testing.T) {
	repo := ocitest.New("app")
	amd64 := repo.AddImage("amd64", "one")
	arm64 := repo.AddImage("arm64", "two")
	nested := repo.AddIndex(amd64, arm64)
	root := repo.AddIndex(amd64, nested)

	got, err := walk(t, repo, root, oci.AllChildren)
	if want := []digest.Digest{amd64.Digest, arm64.Digest, nested.Digest, root.Digest}; !slices.Equal(got, want) {
		t.Errorf("all children: got %v (%v), want %v", got, err, want)
	}

	delete(repo.Content, arm64.Digest)
	got, err = walk(t, repo, root, func(index *oci.Manifest) []v1.Descriptor { return index.Children[:1] })
	if want := []digest.Digest{amd64.Digest, root.Digest}; !slices.Equal(got, want) {
		t.Errorf("first children: got %v (%v), want %v", got, err, want)
	}

	_, err = walk(t, repo, root, oci.AllChildren)
	if unread, ok := errors.AsType[*oci.ChildError](err); !ok || unread.Child.Digest != arm64.Digest {
		t.Errorf("got %v, want an error that has the missing child", err)
	}
}

func TestWalkHasALimitOnDepth(t *testing.T) {
	repo := ocitest.New("app")
	root := repo.AddImage("amd64", "layer")
	for depth := 1; depth <= oci.MaxDepth+1; depth++ {
		root = repo.AddIndex(root)
		_, err := walk(t, repo, root, oci.AllChildren)
		if refused := err != nil; refused != (depth > oci.MaxDepth) {
			t.Errorf("at depth %d: got %v", depth, err)
		}
	}
}

func TestOpenBlobChecksTheDigest(t *testing.T) {
	repo := ocitest.New("app")
	blob := repo.Add(v1.MediaTypeImageLayer, []byte("right"))
	for content, wantErr := range map[string]bool{"right": false, "wrong": true} {
		repo.Content[blob.Digest] = []byte(content)
		body, err := oci.OpenBlob(t.Context(), repo, blob)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(body); (err != nil) != wantErr {
			t.Errorf("%s bytes: got %v", content, err)
		}
	}
}
