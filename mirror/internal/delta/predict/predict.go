// Package predict guesses which matches a compressor has chosen, by searching as its family does.
//
// The families are part of the format of a patch: each has its number for good, and none may change what it predicts.
// A compressor that none of them fits costs bytes, and is rebuilt all the same.
package predict

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"

	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// Family gives the matches for some plain bytes, in order and a few at a time. They do not overlap.
type Family func(plain []byte) iter.Seq[[]deflate.Match]

// Families are by their numbers. The most common come first, since they are tried in this order.
var Families = []Family{
	chains{kind: inGo, lazy: 16, nice: 128, tries: 128}.family,            // Go 1.7 to 1.26, default level
	chains{kind: inZlib, good: 8, lazy: 16, nice: 128, tries: 128}.family, // zlib, GNU gzip and pigz, default level
	oneTable, // Go, level 1
	twoTables{part: 1 << 20, overlap: 16 << 10}.family,                       // pgzip, default level
	twoTables{part: math.MaxInt}.family,                                      // klauspost/compress, default level
	chains{kind: inZlib, good: 32, lazy: 258, nice: 258, tries: 4096}.family, // zlib, level 9
	chains{kind: inGo, lazy: 258, nice: 258, tries: 4096}.family,             // Go, level 9
	chains{kind: inZlib, greedy: 4, nice: 8, tries: 4}.family,                // zlib, level 1
	chains{kind: inZlib, greedy: 6, nice: 32, tries: 32}.family,              // zlib, level 3
	chains{kind: inZlib, good: 4, lazy: 4, nice: 16, tries: 16}.family,       // zlib, level 4
	chains{kind: inZlib, good: 8, lazy: 16, nice: 32, tries: 32}.family,      // zlib, level 5
	chains{kind: inGo, lazy: 16, nice: 32, tries: 32}.family,                 // Go, level 5
}

// piece is how many bytes Go's fast compressors take at a time. No match of theirs crosses its end.
const piece = 1<<16 - 1

// CommonLength returns for how many bytes a and b are the same.
func CommonLength(a, b []byte) int {
	limit := min(len(a), len(b))
	n := 0
	for ; n+8 <= limit; n += 8 {
		if differ := load64(a, n) ^ load64(b, n); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// lengthAt returns that of the match between two positions, up to the end of plain and the limit of deflate.
func lengthAt(plain []byte, at, earlier int) int {
	return CommonLength(plain[at:min(at+deflate.MaxLength, len(plain))], plain[earlier:])
}

func load16(data []byte, at int) uint16 { return binary.LittleEndian.Uint16(data[at:]) }

func load32(data []byte, at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }

func load64(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at:]) }
