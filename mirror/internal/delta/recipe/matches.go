package recipe

import (
	"iter"
	"math"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
	"github.com/airgap-tools/airgap/mirror/internal/delta/predict"
)

// matchModel codes the matches of each block. For each that is predicted, it says that it is right, that it is left
// out, or which other comes first.
type matchModel struct {
	coder *arith.Coder
	plain []byte

	more      func() ([]deflate.Match, bool)
	stop      func()
	predicted []deflate.Match
	// history has a bit for each of the last predictions, which is set if that was right.
	history uint8

	hasNone     arith.Bit
	isRight     [256][2]arith.Bit
	isLeftOut   [4]arith.Bit
	startsAlike [4]arith.Bit
	gap         arith.Number
	repeats     repeatModel
}

func newMatchModel(coder *arith.Coder, plain []byte, family predict.Family) *matchModel {
	m := &matchModel{coder: coder, plain: plain, history: math.MaxUint8}
	m.more, m.stop = iter.Pull(family(plain))
	return m
}

// guess returns the first predicted match between two positions. If there is none, it is one of no length at the end.
func (m *matchModel) guess(from, end int) deflate.Match {
	for {
		for len(m.predicted) > 0 && m.predicted[0].At < from {
			m.predicted = m.predicted[1:]
		}
		if len(m.predicted) > 0 && m.predicted[0].At < end {
			return m.predicted[0]
		}
		if len(m.predicted) > 0 {
			return deflate.Match{At: end}
		}
		var hasMore bool
		if m.predicted, hasMore = m.more(); !hasMore {
			return deflate.Match{At: end}
		}
	}
}

// code reports whether the matches are within all limits.
func (m *matchModel) code(b *deflate.Block) bool {
	c := m.coder
	if c.Bit(&m.hasNone, len(b.Matches) == 0) {
		return true
	}
	actual := b.Matches
	b.Matches = b.Matches[:0] // when writing, this puts each back in its own place
	for at := b.Start; at < b.End; {
		match := deflate.Match{At: b.End}
		if len(actual) > len(b.Matches) {
			match = actual[len(b.Matches)]
		}
		guess := m.guess(at, b.End)
		isRight := c.Bit(&m.isRight[m.history][arith.Count(guess.Length == 0)], match == guess)
		switch {
		case isRight && guess.Length == 0:
			return true
		case isRight:
			match = guess
		case c.Bit(&m.isLeftOut[m.history&3], match.At > guess.At):
			match = deflate.Match{At: guess.At + 1}
		default:
			match = m.codeOther(match, at, guess)
		}
		m.history = m.history<<1 | uint8(arith.Count(isRight))
		if at = match.End(); at > b.End || len(b.Matches) == deflate.MaxMatches || c.HasRunOut() {
			return false
		}
		if match.Length > 0 {
			b.Matches = append(b.Matches, match)
		}
	}
	return true
}

// codeOther codes a match that starts between a position and the guess. One that is not valid ends after all others.
func (m *matchModel) codeOther(match deflate.Match, from int, guess deflate.Match) deflate.Match {
	if m.coder.Bit(&m.startsAlike[m.history&3], match.At == guess.At) {
		match.At = guess.At
	} else {
		match.At = from + m.coder.Number(&m.gap, match.At-from)
	}
	if match.At+deflate.MinLength > len(m.plain) || !m.repeats.code(m.coder, m.plain, &match) {
		return deflate.Match{At: len(m.plain) + 1}
	}
	return match
}
