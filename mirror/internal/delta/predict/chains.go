package predict

import (
	"iter"
	"math"
	"math/bits"

	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// chains is the family that keeps every position, in a chain for each hash, and takes the longest match that it finds.
type chains struct {
	kind
	// tries is how many positions it looks at. It stops at a match of the length nice, and makes only a quarter of
	// the tries if it has one of the length good already.
	tries, nice, good int
	// lazy is the length below which it looks for a longer match at the next byte, before it takes one.
	lazy int
	// greedy, if set, makes it take each match at once. It keeps the positions within a match only up to this length.
	greedy int
}

// kind is what differs between the programs.
type kind struct{ minLength, maxDistance, hashBits int }

var (
	inZlib = kind{minLength: 3, maxDistance: deflate.MaxDistance - 262, hashBits: 15}
	inGo   = kind{minLength: 4, maxDistance: deflate.MaxDistance, hashBits: 17}
)

// tooFar is the distance beyond which a match of the shortest length is not worth its bits.
const tooFar = 4096

// goMultiplier is that of the hashes in Go's compressors.
const goMultiplier = 0x1e35a7bd

// chainSearch chains the positions of each hash. head has the lower 32 bits of the last, and previous the distance from
// each to the one before.
type chainSearch struct {
	chains
	plain    []byte
	head     []uint32
	previous [deflate.MaxDistance]uint16

	at int
	// waiting is the match at the byte before, which is taken unless there is a longer one here.
	waiting deflate.Match
	found   []deflate.Match
}

func (c chains) family(plain []byte) iter.Seq[[]deflate.Match] {
	return func(yield func([]deflate.Match) bool) {
		s := &chainSearch{chains: c, plain: plain, head: make([]uint32, 1<<c.hashBits)}
		for s.at < len(plain) {
			s.found = s.found[:0]
			for end := min(s.at+piece, len(plain)); s.at < end; {
				s.step()
			}
			if !yield(s.found) {
				return
			}
		}
	}
}

func (s *chainSearch) step() {
	s.insert(s.at)
	var match deflate.Match
	if s.greedy > 0 || s.waiting.Length < s.lazy {
		match = s.longest()
	}
	switch {
	case s.greedy > 0 && match.Length > 0:
		s.take(match, match.Length <= s.greedy)
	case s.waiting.Length > 0 && match.Length == 0:
		s.take(s.waiting, true)
	default:
		s.waiting = match
		s.at++
	}
}

func (s *chainSearch) take(match deflate.Match, keepsPositions bool) {
	s.found = append(s.found, match)
	for at := s.at + 1; keepsPositions && at < match.End(); at++ {
		s.insert(at)
	}
	s.at = match.End()
	s.waiting = deflate.Match{}
}

func (s *chainSearch) insert(at int) {
	if at+s.minLength > len(s.plain) {
		return
	}
	var hash uint32
	if s.minLength == inZlib.minLength {
		hash = (uint32(s.plain[at])<<10 ^ uint32(s.plain[at+1])<<5 ^ uint32(s.plain[at+2])) & (1<<15 - 1)
	} else {
		hash = bits.ReverseBytes32(load32(s.plain, at)) * goMultiplier >> (32 - 17)
	}
	s.previous[uint(at)%deflate.MaxDistance] = uint16(min(uint32(at)-s.head[hash], math.MaxUint16))
	s.head[hash] = uint32(at)
}

func (s *chainSearch) triesNow() int {
	if s.good > 0 && s.waiting.Length >= s.good {
		return s.tries / 4
	}
	return s.tries
}

// longest returns a match at the position in hand that is longer than the waiting one, or else the zero Match.
func (s *chainSearch) longest() (match deflate.Match) {
	plain, at := s.plain, s.at
	best := max(s.waiting.Length, s.minLength-1)
	nice := min(s.nice, len(plain)-at)
	if at+best >= len(plain) {
		return match
	}
	farthest := min(s.maxDistance, at)
	for earlier, tries := at, s.triesNow(); tries > 0; tries-- {
		step := int(s.previous[uint(earlier)%deflate.MaxDistance])
		if earlier -= step; step == 0 || at-earlier > farthest {
			break
		}
		// A longer match must have the last byte of the best one, and the next.
		if load16(plain, earlier+best-1) != load16(plain, at+best-1) {
			continue
		}
		if length := lengthAt(plain, at, earlier); length > best {
			best = length
			match = deflate.Match{At: at, Length: length, Distance: at - earlier}
		}
		if best >= nice {
			break
		}
	}
	if match.Length == s.minLength && match.Distance > tooFar && s.greedy == 0 {
		return deflate.Match{}
	}
	return match
}
