package predict

import (
	"iter"

	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// oneTableSearch is the family of Snappy. It keeps one position for each hash, takes the first match that it sees, and
// looks less often the longer it has seen none.
type oneTableSearch struct {
	// table holds each position plus one.
	table [1 << 14]int
	found []deflate.Match
}

// oneTableMargin is how near to the end of a piece no match starts.
const oneTableMargin = 15

func oneTable(plain []byte) iter.Seq[[]deflate.Match] {
	return func(yield func([]deflate.Match) bool) {
		s := &oneTableSearch{}
		for start := 0; start < len(plain); start += piece {
			s.found = s.found[:0]
			s.search(plain[:min(start+piece, len(plain))], start)
			if !yield(s.found) {
				return
			}
		}
	}
}

// search goes from a position to the end of plain.
func (s *oneTableSearch) search(plain []byte, at int) {
	last := len(plain) - oneTableMargin
	for patience := 32; at+patience/32 <= last; {
		earlier := s.swap(plain, at)
		if earlier < 0 {
			at += patience / 32
			patience += patience / 32
			continue
		}
		for earlier >= 0 {
			match := deflate.Match{At: at, Length: lengthAt(plain, at, earlier), Distance: at - earlier}
			s.found = append(s.found, match)
			if at = match.End(); at >= last {
				return
			}
			s.swap(plain, at-1)
			earlier = s.swap(plain, at)
		}
		at++
		patience = 32
	}
}

// swap keeps a position. It returns the one that this replaces if that has the same four bytes, and else -1.
func (s *oneTableSearch) swap(plain []byte, at int) int {
	word := load32(plain, at)
	slot := &s.table[word*goMultiplier>>(32-14)]
	earlier := *slot - 1
	*slot = at + 1
	if earlier < 0 || at-earlier > deflate.MaxDistance || load32(plain, earlier) != word {
		return -1
	}
	return earlier
}
