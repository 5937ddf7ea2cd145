package local

import (
	"bytes"
	"compress/bzip2"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The first bytes of compressed data.
var (
	gzipMagic  = []byte{0x1f, 0x8b}
	zstdMagic  = []byte{0x28, 0xb5, 0x2f, 0xfd}
	bzip2Magic = []byte("BZh")
)

const magicLength = 4

// stream is a tar as it is once decompressed.
type stream struct {
	file *os.File
	// unpacked is nil if the file is not compressed.
	unpacked io.ReadCloser
	position int64 // in unpacked
}

func openStream(path string) (*stream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	unpacked, err := decompress(file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &stream{file: file, unpacked: unpacked}, nil
}

// decompress returns nil for a file that is not compressed.
func decompress(file *os.File) (io.ReadCloser, error) {
	magic := make([]byte, magicLength)
	_, _ = file.ReadAt(magic, 0) // a shorter file is no tar either
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		return gzip.NewReader(file)
	case bytes.HasPrefix(magic, bzip2Magic):
		return io.NopCloser(bzip2.NewReader(file)), nil
	case bytes.HasPrefix(magic, zstdMagic):
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, nil
}

func (s *stream) isCompressed() bool { return s.unpacked != nil }

// content returns the file itself where it can, so that a reader of the tar may seek.
func (s *stream) content() io.Reader {
	if s.isCompressed() {
		return s
	}
	return s.file
}

// offset returns how far content has been read.
func (s *stream) offset() (int64, error) {
	if s.isCompressed() {
		return s.position, nil
	}
	return s.file.Seek(0, io.SeekCurrent)
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.unpacked.Read(p)
	s.position += int64(n)
	return n, err
}

// close takes nil too.
func (s *stream) close() {
	if s == nil {
		return
	}
	// Both were only read.
	if s.isCompressed() {
		_ = s.unpacked.Close()
	}
	_ = s.file.Close()
}
