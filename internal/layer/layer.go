// Package layer reads the files of an image's layers, and writes new layers.
package layer

import (
	"bufio"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"

	// An entry whose name starts so removes the rest of that name from the layers below.
	whiteoutPrefix = ".wh."
	// opaqueMarker removes all that the layers below have in its folder.
	opaqueMarker = ".wh..wh..opq"
)

// Decompress returns a layer's tar. It goes by the first bytes, as runtimes do, since a media type is often wrong.
func Decompress(blob io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(blob)
	magic, _ := buffered.Peek(len(zstdMagic)) // a shorter layer is not compressed
	switch {
	case strings.HasPrefix(string(magic), gzipMagic):
		return gzip.NewReader(buffered)
	case string(magic) == zstdMagic:
		// With one decoder nothing reads ahead once the caller has the blob again.
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(buffered), nil
}

// Path returns the name of a tar's entry as an absolute path.
func Path(name string) string { return path.Join("/", name) }
