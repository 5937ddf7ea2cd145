package delta

// This file tells how alike two layers are, from only their starts.

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/gzip"
)

const (
	// SketchSize is how much of a blob a Sketch needs.
	SketchSize = 1 << 20
	// maxSketched bounds what that much is unpacked to.
	maxSketched = 8 * SketchSize
)

// Sketch is a sample of the short runs of bytes in a layer. Which are taken depends only on the bytes themselves.
type Sketch map[uint32]struct{}

// NewSketch takes the start of a blob. It returns nil for one that cannot be patched, as it is compressed with zstd.
func NewSketch(start []byte) Sketch {
	if bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")) {
		return nil
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
		start, _ = io.ReadAll(io.LimitReader(unzipped, maxSketched)) // it is cut off
	}
	const multiplier = 0x9e3779b97f4a7c15
	sketch := Sketch{}
	for ; len(start) >= 16; start = start[1:] {
		hash := (binary.LittleEndian.Uint64(start)*multiplier ^ binary.LittleEndian.Uint64(start[8:])) * multiplier
		if hash>>55 == 1 {
			sketch[uint32(hash>>23)] = struct{}{}
		}
	}
	return sketch
}

// ShareIn returns the part of the sketch, from 0 to 1, that another has too.
func (s Sketch) ShareIn(other Sketch) float64 {
	shared := 0
	for sample := range s {
		if _, isShared := other[sample]; isShared {
			shared++
		}
	}
	return float64(shared) / float64(max(len(s), 1))
}
