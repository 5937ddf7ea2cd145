package local

import (
	"archive/tar"
	"encoding/json"
	"io"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Image is one that is to go into a Docker archive.
type Image struct {
	// Names have either a tag or a digest. Docker reads only those with a tag.
	Names []ref.Ref
	// Root is what containerd imports. Runnable is what Docker loads: Root itself, or one of its platforms.
	Root, Runnable *oci.Manifest
}

// Writer writes an archive that is a Docker archive and an OCI layout at once, as Docker's own are from version 25.
type Writer struct {
	tar *tar.Writer
}

// NewWriter writes the lists first, so that a reader finds them at once. The caller adds each manifest and blob.
func NewWriter(out io.Writer, images []Image) (*Writer, error) {
	w := &Writer{tar: tar.NewWriter(out)}
	layout, _ := json.Marshal(v1.ImageLayout{Version: v1.ImageLayoutVersion}) // plain data
	if err := w.addFile(v1.ImageLayoutFile, layout); err != nil {
		return nil, err
	}
	if err := w.addFile(v1.ImageIndexFile, indexOf(images)); err != nil {
		return nil, err
	}
	return w, w.addFile(dockerListFile, dockerListOf(images))
}

func indexOf(images []Image) []byte {
	var entries []v1.Descriptor
	for _, image := range images {
		for _, name := range image.Names {
			entry := image.Root.Descriptor()
			entry.Annotations = map[string]string{
				v1.AnnotationRefName: name.String(),
				oci.ContainerdName:   name.String(),
			}
			entries = append(entries, entry)
		}
	}
	return oci.NewIndex(entries)
}

func dockerListOf(images []Image) []byte {
	var list []dockerImage
	for _, image := range images {
		entry := dockerImage{Config: blobPath(image.Runnable.Config.Digest), Layers: []string{}}
		for _, layer := range image.Runnable.Layers() {
			entry.Layers = append(entry.Layers, blobPath(layer.Digest))
		}
		for _, name := range image.Names {
			if name.Tag != "" {
				entry.RepoTags = append(entry.RepoTags, name.String())
			}
		}
		list = append(list, entry)
	}
	data, _ := json.Marshal(list) // plain data
	return data
}

// AddManifest adds one manifest, and nothing that it refers to.
func (w *Writer) AddManifest(manifest *oci.Manifest) error {
	return w.addFile(blobPath(manifest.Digest), manifest.Raw)
}

// StartBlob returns where to write a blob, all of which must be there before the next call.
func (w *Writer) StartBlob(blob digest.Digest, size int64) (io.Writer, error) {
	return w.tar, w.startFile(blobPath(blob), size)
}

// Close ends the archive.
func (w *Writer) Close() error { return w.tar.Close() }

func (w *Writer) startFile(name string, size int64) error {
	return w.tar.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644, ModTime: time.Unix(0, 0)})
}

func (w *Writer) addFile(name string, data []byte) error {
	if err := w.startFile(name, int64(len(data))); err != nil {
		return err
	}
	_, err := w.tar.Write(data)
	return err
}
