// Package words codes how a part of a new file differs from the part of the old one that it is copied from.
//
// In a program that has been built again, most differences are addresses whose targets have moved. So they are coded
// as changes of 32-bit words, and each is predicted from how the addresses near its old value have moved before.
package words

import (
	"bytes"
	"encoding/binary"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
)

// span is how many bytes one bit can say to be unchanged.
const span = 256

// Model learns from all the copies of one file. It is large, and must not be copied.
type Model struct {
	coder *arith.Coder
	moves moves
	// starts has a bit for each of the last positions, which is set if a change began there.
	starts uint64
	spans  uint8 // the same for the last spans

	hasChanges [256]arith.Bit
	position   positionModel
	value      valueModel
	lastBytes  [256]arith.Bit
}

// New returns a model that knows nothing.
func New(coder *arith.Coder) *Model { return &Model{coder: coder} }

// place is a position within a copy.
type place struct {
	// from is that in the old file, and shift how much further on it is in the new.
	from, shift int32
	// word is the old one there, and before has the two old bytes before it.
	word   int32
	before uint16
	guess
}

// Code codes the bytes of a copy, which are at from in the old file and at to in the new. A reading coder fills in
// newer.
func (m *Model) Code(older, newer []byte, from, to int) {
	if m.coder.IsReading() {
		copy(newer, older)
	}
	whole := len(older) - 3 // the positions that have a whole word
	at := 0
	for at < whole {
		end := min(at+span, whole)
		hasChanges := m.coder.Bit(&m.hasChanges[m.spans], !bytes.Equal(older[at:end], newer[at:end]))
		m.spans = m.spans<<1 | uint8(arith.Count(hasChanges))
		if !hasChanges {
			at = end
			m.starts = 0
		}
		for at < end {
			at += m.codeAt(older, newer, at, place{from: int32(from + at), shift: int32(to - from)})
		}
	}
	for ; at < len(older); at++ {
		if flipped := m.coder.Symbol(m.lastBytes[:], int(older[at]^newer[at])); m.coder.IsReading() {
			newer[at] ^= byte(flipped)
		}
	}
}

// codeAt codes whether a change begins at a position, and which. It returns how many bytes that has settled.
func (m *Model) codeAt(older, newer []byte, at int, p place) int {
	p.word = wordAt(older, at)
	if at >= 2 {
		p.before = binary.LittleEndian.Uint16(older[at-2:])
	}
	p.guess = m.moves.guess(p.from, p.shift, p.word)
	change := wordAt(newer, at) - p.word
	if !m.position.code(m.coder, &p, m.starts, change != 0 && beginsHere(older[at:], newer[at:], p.guess)) {
		m.starts <<= 1
		return 1
	}
	change, size := m.value.code(m.coder, &p, change)
	m.starts = (m.starts<<1 | 1) << (size - 1)
	if m.coder.IsReading() && size == 1 {
		newer[at] = byte(p.word + change)
	} else if m.coder.IsReading() {
		binary.LittleEndian.PutUint32(newer[at:], uint32(p.word+change))
	}
	if size > 1 {
		m.moves.learn(p.from, p.shift, p.word, change)
	}
	return size
}

func wordAt(data []byte, at int) int32 { return int32(binary.LittleEndian.Uint32(data[at:])) }

// beginsHere is the writer's choice for a word that differs. An address that has moved by a multiple of 256 begins
// before its first byte that differs.
func beginsHere(older, newer []byte, g guess) bool {
	change := wordAt(newer, 0) - wordAt(older, 0)
	if older[0] != newer[0] || change == g.relative || change == g.absolute {
		return true
	}
	return older[1] != newer[1] && len(older) > 4 && isAddress(wordAt(older, 0)) && !isAddress(wordAt(older, 1))
}

// isAddress reports whether a word is small enough to be a place in a program, or the way to one.
func isAddress(word int32) bool { return uint32(word+1<<28) < 1<<29 }
