// Package streams finds the deflate streams in any data: in gzip and zip files, and in zlib's wrapping, which holds
// the debug sections of programs. A small change of what such a stream holds changes all of its bytes.
package streams

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// Stream is the place of one in some data.
type Stream struct {
	Start, End int
	// Size is that of what it holds.
	Size int
}

// minStream is the size below which opening a stream costs more than it saves.
const minStream = 512

// Find returns the streams in some data that can be made again, in order.
// It stops before they hold more than limit bytes in all.
func Find(ctx context.Context, data []byte, limit int) ([]Stream, error) {
	var found []Stream
	// Each false start is read for some way, and data that are full of them must not take for ever.
	wasted := 0
	for at := 0; at+minStream <= len(data) && wasted <= limit; at++ {
		if !startsHeader[data[at]] {
			continue
		}
		header := headerSize(data[at:])
		if header == 0 || header >= len(data)-at {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		start := at + header
		length, size, err := deflate.Measure(data[start:], limit)
		if err != nil || length < minStream {
			wasted += size
			continue
		}
		stream := Stream{Start: start, End: start + length, Size: size}
		found = append(found, stream)
		limit -= stream.Size
		at = stream.End - 1
	}
	return found, ctx.Err()
}

var startsHeader = [256]bool{0x1f: true, 'P': true, 0x78: true}

// headerSize returns that of a header that a deflate stream follows, or 0. It is given at least minStream bytes.
func headerSize(data []byte) int {
	const zipHeader = 30
	switch {
	case data[0] == 0x78 && bytes.IndexByte([]byte{0x01, 0x5e, 0x9c, 0xda}, data[1]) >= 0:
		return 2
	case bytes.HasPrefix(data, []byte("\x1f\x8b\x08")):
		return gzipHeaderSize(data)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")) && data[8] == 8:
		return zipHeader + uint16At(data, 26) + uint16At(data, 28) // its name and its extra field
	default:
		return 0
	}
}

func uint16At(data []byte, at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }

func gzipHeaderSize(data []byte) int {
	const (
		hasChecksum = 2 << iota
		hasExtra
		hasName
		hasComment
	)
	const maxText = 4 << 10
	flags := data[3]
	size := 10
	if flags&hasExtra != 0 {
		size += 2 + uint16At(data, size)
	}
	for _, text := range []byte{hasName, hasComment} {
		if flags&text != 0 && size < len(data) {
			size += bytes.IndexByte(data[size:min(size+maxText, len(data))], 0) + 1
		}
	}
	if flags&hasChecksum != 0 {
		size += 2
	}
	return size
}

// ErrTooLarge is the error for a stream that holds more than it may.
var ErrTooLarge = errors.New("a compressed stream holds more than the limit")

// Inflater unpacks streams, and reuses its memory. The zero value is ready to use.
type Inflater struct {
	reader io.ReadCloser
	buffer []byte
}

// Inflate writes what the stream at a position holds, if that is at most limit bytes. With an error, the stream has
// the Size that was written.
func (f *Inflater) Inflate(ctx context.Context, out io.Writer, data []byte, start, limit int) (Stream, error) {
	// From a reader of single bytes, flate takes none beyond the stream.
	rest := bytes.NewReader(data[start:])
	if f.reader == nil {
		f.reader = flate.NewReader(rest)
		f.buffer = make([]byte, 64<<10)
	}
	stream := Stream{Start: start}
	err := f.reader.(flate.Resetter).Reset(rest, nil)
	for err == nil {
		var n int
		n, err = f.reader.Read(f.buffer)
		if stream.Size += n; stream.Size > limit {
			return stream, ErrTooLarge
		}
		if _, failure := out.Write(f.buffer[:n]); failure != nil || ctx.Err() != nil {
			return stream, errors.Join(failure, ctx.Err())
		}
	}
	stream.End = len(data) - rest.Len()
	if errors.Is(err, io.EOF) {
		return stream, nil
	}
	return stream, err
}
