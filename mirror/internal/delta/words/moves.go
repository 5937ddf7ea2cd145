package words

import (
	"math"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
)

// moves remembers how far the targets of addresses have moved. A word may be the way from its own place to its target,
// or the target's address itself, and it is learnt as both.
type moves struct{ relative, absolute targets }

// guess is how a word will have changed, as either kind of address.
type guess struct {
	relative, absolute int32
	// state says how closely each target is known, and whether each predicts a change.
	state uint8
}

const guessStates = 64

func (m *moves) guess(from, shift, word int32) (g guess) {
	if !isAddress(word) {
		return g
	}
	relative, relativeLevel := m.relative.find(from + word)
	if relativeLevel > 0 {
		g.relative = relative - shift
	}
	absolute, absoluteLevel := m.absolute.find(word)
	g.absolute = absolute
	g.state = relativeLevel<<4 | absoluteLevel<<2 | uint8(arith.Count(g.relative != 0)<<1|arith.Count(absolute != 0))
	return g
}

func (m *moves) learn(from, shift, word, change int32) {
	m.relative.set(from+word, change+shift)
	m.absolute.set(word, change)
}

// levels are the sizes, in bits, of the ranges by which targets are remembered. The first is the coarsest.
var levels = [...]uint{14, 7, 0}

// targets holds the last move in each range. A range may drive out another.
type targets [len(levels)][1 << 18]struct{ key, move int32 }

// keyOf gives no address the key zero, which an empty slot has.
func keyOf(target int32, level int) (key int32, slot uint32) {
	key = target>>levels[level] ^ math.MinInt32
	return key, (uint32(key) + uint32(key)>>18*0x9e37) % (1 << 18)
}

// find returns the move in the smallest range around a target that has one, and the level of that from 1; or zeros.
func (t *targets) find(target int32) (move int32, level uint8) {
	for i := range t {
		key, slot := keyOf(target, i)
		if t[i][slot].key != key {
			break
		}
		move = t[i][slot].move
		level++
	}
	return move, level
}

func (t *targets) set(target, move int32) {
	for i := range t {
		key, slot := keyOf(target, i)
		t[i][slot].key = key
		t[i][slot].move = move
	}
}
