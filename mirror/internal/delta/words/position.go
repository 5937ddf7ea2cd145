package words

import (
	"math/bits"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
)

// positionModel codes whether a change begins at a place.
type positionModel struct {
	mixers [guessStates]arith.Mixer
	// The bytes before an address in code tell its instruction.
	byByte  [guessStates][256]arith.Bit
	byBytes [4][1 << 16]arith.Bit
	// In a table, changes come at even distances.
	byRhythm [guessStates][1 << 9]arith.Bit
	byGaps   [1 << 18]arith.Bit
}

// rhythms are the sizes of common entries of tables.
var rhythms = [...]int{4, 8, 12, 16, 24, 32, 48}

func (m *positionModel) code(c *arith.Coder, p *place, starts uint64, begins bool) bool {
	// Most places are in the middle of an instruction or a text. One look settles those, in a fraction of the time.
	byBytes := &m.byBytes[p.state&3][p.before]
	if byBytes.IsRare() {
		return c.Bit(byBytes, begins)
	}

	rhythm := int(p.from & 3)
	for _, size := range rhythms {
		rhythm = rhythm<<1 | int(starts>>(size-1)&1)
	}
	gap := bits.TrailingZeros64(starts) & 63
	gapBefore := bits.TrailingZeros64(starts>>gap>>1) & 63
	size := bits.Len32(uint32(p.word^p.word>>31)) / 2 & 15
	inputs := arith.Inputs{
		&m.byByte[p.state][p.before>>8],
		byBytes,
		&m.byRhythm[p.state][rhythm],
		&m.byGaps[(gap<<6|gapBefore)<<6|size<<2|int(p.state&3)],
	}
	return c.Mixed(&m.mixers[p.state], &inputs, begins)
}
