package recipe

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
	"github.com/airgap-tools/airgap/mirror/internal/delta/predict"
)

// repeatModel codes a match that no family has predicted. Any compressor mostly takes one of the nearest places that
// start with the same four bytes, and as much of it as it can.
type repeatModel struct {
	// head and previous chain the positions by a hash, as far as indexed. They hold the lower 32 bits of each.
	head, previous []uint32
	indexed        int
	distances      []int

	isNear    [2]arith.Bit
	rank      [4]arith.Number
	distance  arith.Number
	isLongest [2]arith.Bit
	length    arith.Number
}

const (
	repeatHashBits = 16
	// maxRepeats is how many places are looked at.
	maxRepeats = 128
)

// code takes a match that has its position. It reports whether the match is valid.
func (r *repeatModel) code(c *arith.Coder, plain []byte, match *deflate.Match) bool {
	near := r.nearest(plain, match.At)
	rank := slices.Index(near, match.Distance)
	isNear := c.Bit(&r.isNear[min(len(near), 1)], rank >= 0)
	if !isNear {
		match.Distance = c.Number(&r.distance, match.Distance-1) + 1
	} else if rank = c.Number(&r.rank[min(bits.Len(uint(len(near)))/2, 3)], rank); rank < len(near) {
		match.Distance = near[rank]
	}
	if match.Distance < 1 || match.Distance > min(match.At, deflate.MaxDistance) {
		return false
	}
	end := min(match.At+deflate.MaxLength, len(plain))
	longest := predict.CommonLength(plain[match.At:end], plain[match.At-match.Distance:])
	if c.Bit(&r.isLongest[arith.Count(isNear)], match.Length == longest) {
		match.Length = longest
	} else {
		match.Length = longest - 1 - c.Number(&r.length, longest-1-match.Length)
	}
	return match.Length >= deflate.MinLength
}

// nearest returns the distances of the last places that have the same four bytes as a position.
func (r *repeatModel) nearest(plain []byte, at int) []int {
	r.distances = r.distances[:0]
	if at+4 > len(plain) {
		return nil
	}
	r.indexUpTo(plain, at)
	word := binary.LittleEndian.Uint32(plain[at:])
	earlier := at
	for range maxRepeats {
		distance := int(uint32(at) - r.previous[earlier%deflate.MaxDistance])
		if distance <= at-earlier || distance > min(at, deflate.MaxDistance) {
			break
		}
		if earlier = at - distance; binary.LittleEndian.Uint32(plain[earlier:]) == word {
			r.distances = append(r.distances, distance)
		}
	}
	return r.distances
}

// indexUpTo passes over what is out of reach, so a stream that is well predicted is hardly indexed at all.
func (r *repeatModel) indexUpTo(plain []byte, last int) {
	if r.head == nil {
		r.head = make([]uint32, 1<<repeatHashBits)
		r.previous = make([]uint32, deflate.MaxDistance)
	}
	for at := max(r.indexed, last-deflate.MaxDistance); at <= last; at++ {
		hash := binary.LittleEndian.Uint32(plain[at:]) * 0x9e3779b1 >> (32 - repeatHashBits)
		r.previous[at%deflate.MaxDistance] = r.head[hash]
		r.head[hash] = uint32(at)
	}
	r.indexed = last + 1
}
