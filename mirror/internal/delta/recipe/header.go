package recipe

import (
	"slices"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
)

// headerModel codes a block's header, given the one that Huffman's algorithm and the plainest spelling would give.
type headerModel struct {
	literals, distances, stepCodes arith.Number
	// The lengths are by the ones that are expected.
	lengths     [16][16]arith.Bit
	stepLengths [16][8]arith.Bit

	isPlain [deflate.StepSymbols]arith.Bit
	symbol  [32]arith.Bit
	extra   [128]arith.Bit
}

// code reports whether the header is within all limits.
func (m *headerModel) code(c *arith.Coder, b *deflate.Block, plain []byte) bool {
	h := &b.Header
	literals, distances := b.Frequencies(plain)
	literalCount := codeCount(c, &m.literals, literals[:], h.Literals)
	distanceCount := codeCount(c, &m.distances, distances[:], len(h.Lengths)-h.Literals)
	if literalCount < deflate.MinLiterals || literalCount > len(literals) || distanceCount < 1 ||
		distanceCount > len(distances) {
		return false
	}
	if c.IsReading() {
		h.Literals = literalCount
		h.Lengths = make([]uint8, literalCount+distanceCount)
	}
	best := slices.Concat(deflate.BestLengths(literals[:literalCount]), deflate.BestLengths(distances[:distanceCount]))
	for i, expected := range best {
		h.Lengths[i] = uint8(c.Symbol(m.lengths[min(expected, deflate.MaxCodeLength)][:], int(h.Lengths[i])))
	}
	return m.codeSteps(c, h) && m.codeStepLengths(c, h)
}

// codeCount codes how many lengths are written. That is mostly as far as the last symbol that is used.
func codeCount(c *arith.Coder, model *arith.Number, frequencies []int, count int) int {
	used := len(frequencies)
	for used > 1 && frequencies[used-1] == 0 {
		used--
	}
	return used + c.Signed(model, count-used)
}

func (m *headerModel) codeSteps(c *arith.Coder, h *deflate.Header) bool {
	for i, at := 0, 0; at < len(h.Lengths); i++ {
		if c.IsReading() {
			h.Steps = append(h.Steps, deflate.Step{})
		}
		step := &h.Steps[i]
		if plainest := plainestStep(h.Lengths, at); c.Bit(&m.isPlain[plainest.Symbol], *step == plainest) {
			*step = plainest
		} else {
			step.Symbol = uint8(c.Symbol(m.symbol[:], int(step.Symbol)))
			step.Extra = uint8(c.Symbol(m.extra[:], int(step.Extra)))
		}
		if step.Symbol >= deflate.StepSymbols {
			return false
		}
		at += step.Count()
	}
	return true
}

// plainestStep returns the one that gives the most lengths from a position on.
func plainestStep(lengths []uint8, at int) deflate.Step {
	length := lengths[at]
	run := 1
	for at+run < len(lengths) && lengths[at+run] == length {
		run++
	}
	switch {
	case length == 0 && run >= 11:
		return deflate.Step{Symbol: deflate.ManyZeros, Extra: uint8(min(run, 138) - 11)}
	case length == 0 && run >= 3:
		return deflate.Step{Symbol: deflate.FewZeros, Extra: uint8(run - 3)}
	case run >= 3 && at > 0 && lengths[at-1] == length:
		return deflate.Step{Symbol: deflate.RepeatLast, Extra: uint8(min(run, 6) - 3)}
	default:
		return deflate.Step{Symbol: length}
	}
}

func (m *headerModel) codeStepLengths(c *arith.Coder, h *deflate.Header) bool {
	var frequencies [deflate.StepSymbols]int
	for _, step := range h.Steps {
		frequencies[step.Symbol]++
	}
	for symbol, expected := range deflate.BestLengths(frequencies[:]) {
		model := m.stepLengths[min(expected, deflate.MaxCodeLength)][:]
		h.StepLengths[symbol] = uint8(c.Symbol(model, int(h.StepLengths[symbol])))
	}
	h.StepCodes = deflate.StepSymbols - c.Number(&m.stepCodes, deflate.StepSymbols-h.StepCodes)
	return h.StepCodes >= deflate.MinStepCodes
}
