package registrytest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/opencontainers/go-digest"
)

// Layer describes a layer. Equal descriptions share a blob.
type Layer struct {
	Files map[string]string // path to content; all are executable
	Seed  string            // with Size, adds a file of that many random bytes
	Size  int
}

// ForeignLayer is what an Image's ForeignURL must serve.
var ForeignLayer = Layer{Seed: "windows", Size: 2000}

// Bytes returns the layer as a gzipped tar.
func (l Layer) Bytes() []byte {
	blob, _ := l.build()
	return blob
}

// build returns the layer, and the digest of its tar. It writes only to memory, which cannot fail.
func (l Layer) build() (blob []byte, diffID digest.Digest) {
	// There is room for the headers of tar and gzip, so that a large layer is not copied as it grows.
	overhead := l.Size/1000 + 4096
	buffer := bytes.NewBuffer(make([]byte, 0, l.Size+overhead))
	zip, _ := gzip.NewWriterLevel(buffer, gzip.NoCompression)
	hash := sha256.New()
	archive := tar.NewWriter(io.MultiWriter(zip, hash))
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(l.Files[name]))})
		_, _ = io.WriteString(archive, l.Files[name])
	}
	if l.Size > 0 {
		random := rand.NewChaCha8(sha256.Sum256([]byte(l.Seed)))
		_ = archive.WriteHeader(&tar.Header{Name: "data", Mode: 0o644, Size: int64(l.Size)})
		_, _ = io.CopyN(archive, random, int64(l.Size))
	}
	_ = archive.Close()
	_ = zip.Close()
	return buffer.Bytes(), digest.NewDigest(digest.SHA256, hash)
}
