package predict

import (
	"iter"

	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// twoTables is the family that keeps one position for each hash of four bytes, and two for each hash of seven.
type twoTables struct {
	// It starts afresh for each part, and knows only the overlap of what came before.
	part, overlap int
}

// twoTableSearch holds each position plus deflate.MaxDistance, so that an empty slot is too far away.
type twoTableSearch struct {
	short [1 << 15]int
	long  [1 << 15][2]int // the newer first

	plain []byte // up to the end of the piece in hand
	found []deflate.Match
}

const (
	// twoTableMargin is how near to the end of a piece no match starts.
	twoTableMargin = 11
	// shortMatch is the length below which it looks for a better match that has the same end.
	shortMatch = 30
)

func (t twoTables) family(plain []byte) iter.Seq[[]deflate.Match] {
	return func(yield func([]deflate.Match) bool) {
		for start := 0; start < len(plain); start += min(t.part, len(plain)) {
			known := max(0, start-t.overlap)
			if !searchPart(plain[known:start+min(t.part, len(plain)-start)], start-known, known, yield) {
				return
			}
		}
	}
}

// searchPart takes a part with its overlap, the size of that, and where they start among all the plain bytes.
func searchPart(plain []byte, overlap, offset int, yield func([]deflate.Match) bool) bool {
	s := &twoTableSearch{plain: plain[:overlap]}
	s.search(0)
	for start := overlap; start < len(plain); start += piece {
		s.plain = plain[:min(start+piece, len(plain))]
		s.found = s.found[:0]
		s.search(start)
		for i := range s.found {
			s.found[i].At += offset
		}
		if !yield(s.found) {
			return false
		}
	}
	return true
}

func (s *twoTableSearch) search(at int) {
	last := len(s.plain) - twoTableMargin
	for literals := at; ; {
		next := at + 1 + (at-literals)/64
		if next > last {
			return
		}
		match := s.choose(at, next)
		if match.Length == 0 {
			at = next
			continue
		}
		match = s.extend(match, literals, last)
		s.add(match)
		literals = match.End()
		if at = max(literals, next+1); at >= last {
			return
		}
		s.keepWithin(at-match.Length, at)
	}
}

func (s *twoTableSearch) shortSlot(at int) *int {
	return &s.short[load32(s.plain, at)*2654435761>>(32-15)]
}

func (s *twoTableSearch) longSlot(at int) *[2]int {
	return &s.long[load64(s.plain, at)<<8*58295818150454627>>(64-15)]
}

func (s *twoTableSearch) keepShort(at int) { *s.shortSlot(at) = at + deflate.MaxDistance }

func (s *twoTableSearch) keepLong(at int) {
	slot := s.longSlot(at)
	*slot = [2]int{at + deflate.MaxDistance, slot[0]}
}

func (s *twoTableSearch) keep(at int) {
	s.keepShort(at)
	s.keepLong(at)
}

// keepWithin keeps some of the positions that a match has passed over.
func (s *twoTableSearch) keepWithin(start, end int) {
	s.keep(start + 1)
	s.keepLong(start + 2)
	s.keepShort(start + 3)
	for at := start + 5; at < end-1; at += 3 {
		s.keepLong(at)
		s.keepShort(at + 1)
	}
	s.keep(end - 1)
}

// matchAt returns the match with the position in a slot, or the zero Match.
func (s *twoTableSearch) matchAt(at, slot int) deflate.Match {
	earlier := slot - deflate.MaxDistance
	isInReach := earlier >= 0 && earlier < at && at-earlier < deflate.MaxDistance
	if !isInReach || load32(s.plain, earlier) != load32(s.plain, at) {
		return deflate.Match{}
	}
	return deflate.Match{At: at, Length: lengthAt(s.plain, at, earlier), Distance: at - earlier}
}

// choose prefers a match by the long hash. One by the short hash gives way to a longer one at the next position.
func (s *twoTableSearch) choose(at, next int) deflate.Match {
	short, long := *s.shortSlot(at), *s.longSlot(at)
	s.keep(at)
	match := s.matchAt(at, long[0])
	if older := s.matchAt(at, long[1]); older.Length > match.Length {
		match = older
	}
	if match.Length > 0 {
		s.keep(next)
		return match
	}
	if match = s.matchAt(at, short); match.Length == 0 {
		return match
	}
	long = *s.longSlot(next)
	s.keep(next)
	for _, slot := range long {
		if later := s.matchAt(next, slot); later.Length > match.Length {
			return later
		}
	}
	return match
}

// extend makes a match as long as it can be, at both ends.
func (s *twoTableSearch) extend(match deflate.Match, literals, last int) deflate.Match {
	if match.Length == deflate.MaxLength {
		match.Length = CommonLength(s.plain[match.At:], s.plain[match.At-match.Distance:])
	}
	if match.Length < shortMatch && match.End() < last {
		// Its first two bytes need not be the same.
		earlierEnd := s.longSlot(match.End())[0] - deflate.MaxDistance
		other := deflate.Match{At: match.At + 2, Distance: match.End() - earlierEnd}
		if other.Distance > 0 && other.Distance < deflate.MaxDistance && other.Distance <= other.At {
			other.Length = CommonLength(s.plain[other.At:], s.plain[other.At-other.Distance:])
		}
		if other.Length > match.Length {
			match = other
		}
	}
	for match.At > max(literals, match.Distance) && s.plain[match.At-1] == s.plain[match.At-1-match.Distance] {
		match.At--
		match.Length++
	}
	return match
}

// add cuts a long match into some that deflate can hold, none of them too short.
func (s *twoTableSearch) add(match deflate.Match) {
	for match.Length > 0 {
		length := min(match.Length, deflate.MaxLength)
		if left := match.Length - length; left > 0 && left <= deflate.MinLength {
			length -= deflate.MinLength
		}
		s.found = append(s.found, deflate.Match{At: match.At, Length: length, Distance: match.Distance})
		match.At += length
		match.Length -= length
	}
}
