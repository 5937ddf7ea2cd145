package local

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// contents are the files of an archive. One that starts with "-> " is a link.
type contents map[string]string

var appName = ref.Ref{Host: "quay.io", Path: "acme/app", Tag: "1"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c contents) tar() []byte {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if target, isLink := strings.CutPrefix(c[name], "-> "); isLink {
			_ = writer.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target})
			continue
		}
		_ = writer.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(c[name]))})
		must(io.WriteString(writer, c[name]))
	}
	_ = writer.Close()
	return out.Bytes()
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write(data))
	_ = writer.Close()
	return out.Bytes()
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "images")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *Archive {
	t.Helper()
	archive, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(archive.Close)
	return archive
}

// layersOf reads every layer of an image, last first, and checks each against its digest.
func layersOf(t *testing.T, archive *Archive, name ref.Ref) []string {
	repository := must(archive.Repository(name))
	var layers []string
	visit := func(manifest *oci.Manifest) error {
		for _, layer := range slices.Backward(manifest.Layers()) {
			content := must(oci.OpenBlob(t.Context(), repository, layer))
			layers = append(layers, string(must(io.ReadAll(content))))
			content.Close()
		}
		return nil
	}
	root := must(repository.Manifest(t.Context(), name.Version()))
	if err := oci.Walk(t.Context(), repository, root, oci.AllChildren, visit); err != nil {
		t.Fatal(err)
	}
	return layers
}

var (
	idA, idB, idC = strings.Repeat("a", 64), strings.Repeat("b", 64), strings.Repeat("c", 64)
	packedLayer   = string(gzipped([]byte("second")))
)

// dockerSave is what Docker before 25 writes, but for one compressed layer.
func dockerSave() contents {
	config := fmt.Sprintf(`{"os": "linux", "architecture": "amd64", "rootfs": {"diff_ids": [%q, %q, %[1]q]}}`,
		digest.FromString("first"), digest.FromString("second"))
	configFile := digest.FromString(config).Encoded() + ".json"
	return contents{
		configFile:         config,
		idA + "/layer.tar": "first",
		idB + "/layer.tar": packedLayer,
		idC + "/layer.tar": "-> ../" + idA + "/layer.tar",
		dockerListFile: fmt.Sprintf(`[{"Config": %q, "RepoTags": ["quay.io/acme/app:1", "app:2"],
			"Layers": ["%s/layer.tar", "%s/layer.tar", "%s/layer.tar"]}]`, configFile, idA, idB, idC),
	}
}

func TestDockerArchive(t *testing.T) {
	plain := dockerSave().tar()
	for kind, data := range map[string][]byte{
		"plain": plain,
		"gzip":  gzipped(plain),
		"zstd":  must(zstd.NewWriter(nil)).EncodeAll(plain, nil),
	} {
		path := save(t, data)
		if !IsArchive(path) {
			t.Errorf("%s is not recognised", kind)
		}
		archive := open(t, path)
		if got := fmt.Sprint(archive.Names()); got != "[docker.io/library/app:2 quay.io/acme/app:1]" {
			t.Errorf("%s: got %s", kind, got)
		}
		if got := layersOf(t, archive, appName); !slices.Equal(got, []string{"first", packedLayer, "first"}) {
			t.Errorf("%s: got the layers %q", kind, got)
		}
	}
}

func TestFaultyArchives(t *testing.T) {
	without := func(name string) []byte {
		files := dockerSave()
		delete(files, name)
		return files.tar()
	}
	whole := dockerSave().tar()
	for want, data := range map[string][]byte{
		"it is cut short":           whole[:len(whole)-1500],
		"may be cut short":          without(dockerListFile),
		"layer.tar is not there":    without(idB + "/layer.tar"),
		"manifest.json is not vali": contents{dockerListFile: "{"}.tar(),
		"it lists no image":         contents{dockerListFile: "[]"}.tar(),
	} {
		if _, err := Open(t.Context(), save(t, data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOtherFilesAreNoArchives(t *testing.T) {
	for kind, data := range map[string][]byte{
		"a bundle":     contents{bundleRecord: "{}", "blobs/sha256/" + idA: "x"}.tar(),
		"a chart":      gzipped(contents{"shop/Chart.yaml": "name: shop"}.tar()),
		"an extension": contents{dockerListFile: "{}", "popup.js": ""}.tar(),
		"no tar":       gzipped([]byte("a log")),
	} {
		if IsArchive(save(t, data)) {
			t.Errorf("%s is taken for an archive", kind)
		}
	}
}

func named(entry v1.Descriptor, name string) v1.Descriptor {
	entry.Annotations = map[string]string{v1.AnnotationRefName: name}
	return entry
}

func layoutOf(repository *ocitest.Repository, entries ...v1.Descriptor) contents {
	files := contents{v1.ImageLayoutFile: "{}", v1.ImageIndexFile: string(oci.NewIndex(entries))}
	for blob, data := range repository.Content {
		files[blobPath(blob)] = string(data)
	}
	return files
}

func TestLayoutKeepsDigestsAndSignatures(t *testing.T) {
	repository := ocitest.New("")
	image := repository.AddImage("amd64", "layer")
	index := repository.AddIndex(image)
	signature := repository.AddImage("none", "signature")
	signatureTag := oci.ReferrersTag(index.Digest) + ".sig"
	files := layoutOf(repository, named(index, appName.String()), image, named(signature, signatureTag),
		named(repository.AddImage("arm64", "other"), "latest"))

	archive := open(t, save(t, files.tar()))
	pinned := ref.Ref{Host: appName.Host, Path: appName.Path, Digest: index.Digest.String()}
	if source := must(Set{archive}.SourceOf(pinned, nil)); source == nil {
		t.Error("the image is not found by its digest")
	}
	got := must(must(archive.Repository(appName)).Resolve(t.Context(), signatureTag))
	if got.Digest != signature.Digest {
		t.Errorf("got the signature %s", got.Digest)
	}
	if !slices.Equal(archive.Unnamed, []string{"latest"}) || len(archive.Names()) != 1 {
		t.Errorf("got %v, and the unnamed %v", archive.Names(), archive.Unnamed)
	}
}

func TestIndexLosesThePlatformsThatWereNotSaved(t *testing.T) {
	repository := ocitest.New("")
	neverPulled := repository.AddImage("s390x", "s390x")
	withoutLayer := repository.AddImage("arm64", "arm64")
	index := repository.AddIndex(repository.AddImage("amd64", "amd64"), withoutLayer, neverPulled)
	delete(repository.Content, neverPulled.Digest)
	delete(repository.Content, digest.FromString("arm64"))

	archive := open(t, save(t, layoutOf(repository, named(index, appName.String())).tar()))
	if got := layersOf(t, archive, appName); !slices.Equal(got, []string{"amd64"}) {
		t.Errorf("got the layers %q", got)
	}
	if got := fmt.Sprint(archive.Partial[appName]); got != "[linux/amd64]" {
		t.Errorf("got the platforms %s", got)
	}
}

func TestArchivesMustAgree(t *testing.T) {
	repository := ocitest.New("")
	other := layoutOf(repository, named(repository.AddImage("arm64", "other"), appName.String()))
	first := open(t, save(t, dockerSave().tar()))
	if _, err := (Set{first, first}).SourceOf(appName, nil); err != nil {
		t.Error(err)
	}
	if _, err := (Set{first, open(t, save(t, other.tar()))}).SourceOf(appName, nil); err == nil {
		t.Error("two images of one name pass")
	}
}

func TestCompressedArchiveIsReadOnInOrder(t *testing.T) {
	path := save(t, gzipped(contents{"a": "first file", "b": "second file"}.tar()))
	files := must(readTar(t.Context(), path))
	defer files.close()
	must(readSmall(files, "a"))
	first := files.idle
	if got := string(must(readSmall(files, "b"))); got != "second file" || files.idle != first {
		t.Errorf("got %q; the archive was opened again: %t", got, files.idle != first)
	}
}
