package align

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

const (
	// keyLength is how many bytes must be the same for a place to be found.
	keyLength = 8
	// maxPlaces bounds the index to 96 MiB. In a larger file, its places are further apart.
	maxPlaces = 16 << 20
	// minStride is the distance between them in any other.
	minStride = 4
	// maxTries is how many places of one hash are looked at.
	maxTries = 16
)

// index chains some places of the old file by a hash of their bytes. It numbers them from 1.
type index struct {
	older          []byte
	stride         int
	shift          int
	head, previous []uint32
}

func newIndex(older []byte) *index {
	x := &index{older: older, stride: max(minStride, len(older)/maxPlaces+1)}
	count := max(0, len(older)-keyLength+x.stride) / x.stride
	hashBits := max(bits.Len(uint(count))-1, 1)
	x.shift = 64 - hashBits
	x.head = make([]uint32, 1<<hashBits)
	x.previous = make([]uint32, count+1)
	var last uint64
	for i := range count {
		key := keyOf(older[i*x.stride:])
		// Of a run of one byte, only the start is worth finding.
		if key != last || i == 0 {
			slot := x.slot(key)
			x.previous[i+1] = *slot
			*slot = uint32(i + 1)
		}
		last = key
	}
	return x
}

func keyOf(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

func (x *index) slot(key uint64) *uint32 { return &x.head[key*0x9e3779b97f4a7c15>>x.shift] }

// places returns some positions at which the old file starts as data does.
func (x *index) places(data []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		key := keyOf(data)
		place := *x.slot(key)
		for tries := maxTries; place != 0 && tries > 0; tries-- {
			at := int(place-1) * x.stride
			if keyOf(x.older[at:]) == key && !yield(at) {
				return
			}
			place = x.previous[place]
		}
	}
}
