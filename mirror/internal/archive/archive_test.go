package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

// pack writes a planned bundle to memory.
func pack(t testing.TB, l *Layout) []byte {
	data := make([]byte, l.Size)
	for _, e := range l.Entries {
		header, err := e.header()
		if err != nil {
			t.Fatal(err)
		}
		copy(data[e.headerOffset():], header)
		copy(data[e.Offset:], e.Data)
	}
	return data
}

func TestHeadersForLongSizesAndNames(t *testing.T) {
	for _, e := range []Entry{
		{Digest: digest.FromString("a"), Size: 8<<30 - 1},
		{Digest: digest.FromString("a"), Size: 8 << 30},
		{Digest: digest.SHA512.FromString("a"), Size: 1},
		{Digest: digest.SHA512.FromString("a"), Size: oci.MaxBlob},
	} {
		e.Name = blobName(e.Digest)
		header, err := e.header()
		if err != nil {
			t.Fatal(err)
		}
		got, err := tar.NewReader(bytes.NewReader(header)).Next()
		if err != nil || got.Name != e.Name || got.Size != e.Size {
			t.Errorf("the header of %v reads back as %v, %v", e, got, err)
		}
	}
}

func TestAConsistentBundleCannotNameAPathOutside(t *testing.T) {
	d := digest.FromString("")
	for _, name := range []string{"../up", "/etc/passwd", `a\\..\\b`, "a/./b", "."} {
		record := `{"format":1,"files":[{"name":"` + name + `","digest":"` + d.String() + `"}]}`
		layout, err := Plan(nil, []byte(record), []Entry{{Kind: Blob, Digest: d}}, nil)
		check(t, err)
		_, err = OpenStream("pipe", bytes.NewReader(pack(t, layout)))
		if err == nil || !strings.Contains(err.Error(), "not a plain relative path") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWindowGoesBackOnlySoFar(t *testing.T) {
	w := &window{in: strings.NewReader("0123456789"), ring: make([]byte, 4)}
	got := make([]byte, 3)
	for _, c := range []struct {
		at   int64
		want string
	}{{0, "012"}, {3, "345"}, {2, "234"}, {5, "567"}, {3, ""}} {
		if n, _ := w.ReadAt(got, c.at); string(got[:n]) != c.want {
			t.Errorf("at %d: got %q, want %q", c.at, got[:n], c.want)
		}
	}
}

// manifestsOf is as much of an oci.Repository as a walk needs.
type manifestsOf struct {
	oci.Repository
	reader *Reader
}

func (m manifestsOf) Manifest(_ context.Context, manifestDigest string) (*oci.Manifest, error) {
	return m.reader.Manifest(digest.Digest(manifestDigest))
}

// readAll goes through a bundle. Whatever it is given whole must have its digest.
func readAll(t *testing.T, r *Reader) {
	for _, image := range r.Record.Images {
		root, err := r.Manifest(digest.Digest(image.Digest))
		if err != nil {
			continue
		}
		_ = oci.Walk(t.Context(), manifestsOf{reader: r}, root, oci.AllChildren, func(m *oci.Manifest) error {
			_, _ = m.WithChildren(func(v1.Descriptor) *oci.Manifest { return nil })
			_, _ = m.WithoutURLs()
			return nil
		})
	}
	all := func(Entry) bool { return true }
	_ = r.Each(t.Context(), 1, all, func(ctx context.Context, e Entry, content *Content, damage error) error {
		verifier := e.Digest.Verifier()
		givenWhole := damage == nil && content.CopyTo(ctx, verifier) == nil
		if givenWhole && !verifier.Verified() {
			t.Errorf("%s was given with the wrong bytes", e.Name)
		}
		return nil
	})
	_ = r.CheckFrame()
}

func FuzzReader(f *testing.F) {
	seeds, _ := filepath.Glob("../../testdata/*.tar")
	for _, seed := range seeds {
		data, err := os.ReadFile(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
		f.Add(data[:len(data)*2/3])
	}
	path := filepath.Join(f.TempDir(), "b.tar")
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := OpenStream("pipe", bytes.NewReader(data)); err == nil {
			readAll(t, r)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := Open(path); err == nil {
			defer r.Close()
			readAll(t, r)
		}
	})
}

// FuzzContent puts right digests on wrong content, which changes to a whole tar would never get past.
func FuzzContent(f *testing.F) {
	const record = `{"format":1,"images":[{"ref":"a","digest":"ROOT"}],"files":[{"name":"a/b","digest":"ROOT"}]}`
	const index = `{"manifests":[{"digest":"CHILD","size":2}]}`
	const image = `{"config":{"digest":"CHILD"},"layers":[{"digest":"CHILD","urls":["x"]}]}`
	f.Add(record, index, image)
	f.Fuzz(func(t *testing.T, record, root, child string) {
		child = strings.ReplaceAll(child, "CHILD", digest.FromString("").String())
		root = strings.ReplaceAll(root, "CHILD", digest.FromString(child).String())
		var content []Entry
		for _, m := range []string{root, child} {
			entry := Entry{Kind: Manifest, Digest: digest.FromString(m), Size: int64(len(m)), Data: []byte(m)}
			content = append(content, entry)
		}
		l, err := Plan(nil, []byte(strings.ReplaceAll(record, "ROOT", content[0].Digest.String())), content, nil)
		if err != nil {
			return
		}
		if r, err := OpenStream("pipe", bytes.NewReader(pack(t, l))); err == nil {
			readAll(t, r)
		}
	})
}
