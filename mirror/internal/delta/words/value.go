package words

import (
	"slices"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
)

// candidates is how many changes are offered before one is spelled out.
const candidates = 6

// valueModel codes the change at a place: as one of some candidates, as one new byte, or as a number.
type valueModel struct {
	// recent are the last distinct changes, and byBefore the last that followed two bytes.
	recent   [3]int32
	byBefore [1 << 16]int32
	// winners has the last four candidates that were right, three bits each.
	winners uint16

	mixers    [candidates]arith.Mixer
	byGuess   [candidates][guessStates][1 << candidates]arith.Bit
	byWinners [candidates][1 << 12]arith.Bit
	byByte    [candidates][256][16]arith.Bit
	byChange  [1 << 18]arith.Bit

	isByte    [2]arith.Bit
	bytes     byteModel
	base      [4]arith.Bit
	remainder [4]arith.Number
}

// code returns the change of the word, and 4; or that of only its first byte, and 1.
func (m *valueModel) code(c *arith.Coder, p *place, change int32) (coded int32, size int) {
	offered := [candidates]int32{p.relative, p.absolute, m.recent[0], m.byBefore[p.before], m.recent[1], m.recent[2]}
	winner := m.codeWinner(c, p, offered, change)
	m.winners = (m.winners<<3 | uint16(winner)) % (1 << 12)
	wasAddress := isAddress(p.word)
	switch {
	case winner < candidates:
		change = offered[winner]
	case c.Bit(&m.isByte[arith.Count(wasAddress)], byte(change) != 0 && (!wasAddress || !isAddress(p.word+change))):
		return int32(m.bytes.code(c, p, byte(p.word+change))) - int32(byte(p.word)), 1
	default:
		change = m.codeNumber(c, [4]int32{0, p.relative, p.absolute, m.recent[0]}, change)
	}
	m.byBefore[p.before] = change
	if at := slices.Index(m.recent[:], change); at != 0 {
		copy(m.recent[1:], m.recent[:min(uint(at), uint(len(m.recent)-1))])
		m.recent[0] = change
	}
	return change, 4
}

// codeWinner returns the first candidate that is right, or their number.
func (m *valueModel) codeWinner(c *arith.Coder, p *place, offered [candidates]int32, change int32) int {
	for i, candidate := range offered {
		if candidate == 0 || slices.Contains(offered[:i], candidate) {
			continue
		}
		agreeing := 0
		for _, other := range offered {
			agreeing = agreeing<<1 | arith.Count(other == candidate)
		}
		inputs := arith.Inputs{
			&m.byGuess[i][p.state][agreeing],
			&m.byWinners[i][m.winners],
			&m.byByte[i][p.before>>8][p.state>>2],
			&m.byChange[(uint32(candidate)*0x9e3779b1+uint32(m.recent[0])*0x85ebca6b+uint32(i)<<20)>>14],
		}
		if c.Mixed(&m.mixers[i], &inputs, candidate == change) {
			return i
		}
	}
	return candidates
}

// codeNumber codes a change by its distance from the nearest of some others.
func (m *valueModel) codeNumber(c *arith.Coder, bases [4]int32, change int32) int32 {
	distance := func(base int32) int { return max(int(change-base), -int(change-base)) }
	nearest := 0
	for i, base := range bases {
		if distance(base) < distance(bases[nearest]) {
			nearest = i
		}
	}
	nearest = c.Symbol(m.base[:], nearest)
	return bases[nearest] + int32(c.Signed(&m.remainder[nearest], int(change-bases[nearest])))
}

// byteModel codes a byte that has changed by itself, such as a register or a small offset.
type byteModel struct {
	// last is the last new value of each old one, and step the last difference.
	last [256]byte
	step byte

	mixers                          [256]arith.Mixer
	byOld, byLast, byStep, byBefore [256][256]arith.Bit
}

func (m *byteModel) code(c *arith.Coder, p *place, value byte) byte {
	older := byte(p.word)
	path := 1
	for place := byte(0x80); place > 0; place >>= 1 {
		inputs := arith.Inputs{
			&m.byOld[older][path],
			&m.byLast[m.last[older]][path],
			&m.byStep[older+m.step][path],
			&m.byBefore[p.before>>8][path],
		}
		path = path<<1 | arith.Count(c.Mixed(&m.mixers[path], &inputs, value&place != 0))
	}
	value = byte(path)
	m.last[older] = value
	m.step = value - older
	return value
}
