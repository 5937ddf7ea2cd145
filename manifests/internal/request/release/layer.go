package release

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	referencesPath = "release-manifests/" + referencesName
	// maxReferences is hundreds of times the file of a real release, which has some 200 members.
	maxReferences = 64 << 20

	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// findFiles returns image-references and the list of boot images, by path, if the layer has them.
func findFiles(layer io.Reader) (map[string]string, error) {
	content, err := decompress(bufio.NewReader(layer))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	files := map[string]string{}
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(path.Join("/", header.Name), "/")
		if name != referencesPath && name != bootImagesPath {
			continue
		}
		if header.Size > maxReferences {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxReferences>>20)
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[name] = string(data) // of two entries with one name, the last counts
	}
}

// decompress goes by the first bytes, as runtimes do, since a layer's media type is often wrong.
func decompress(layer *bufio.Reader) (io.ReadCloser, error) {
	magic, _ := layer.Peek(len(zstdMagic)) // a shorter layer is not compressed
	switch {
	case strings.HasPrefix(string(magic), gzipMagic):
		return gzip.NewReader(layer)
	case string(magic) == zstdMagic:
		// With one decoder nothing reads ahead once the caller has the blob again.
		decoder, err := zstd.NewReader(layer, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(layer), nil
}
