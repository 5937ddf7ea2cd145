// Package deflate takes a stream of RFC 1951 apart into the choices that its compressor has made, and puts the same
// bits together again from those and the plain bytes.
package deflate

import (
	"bytes"
	"slices"
)

// The limits of a match.
const (
	MinLength   = 3
	MaxLength   = 258
	MaxDistance = 32 << 10
)

// MaxMatches bounds the memory of one block. Compressors end a block long before it.
const MaxMatches = 1 << 20

// Match says that the plain bytes at a position repeat earlier ones. Bytes that are in no match are literals.
type Match struct{ At, Length, Distance int }

// End returns the position after the match.
func (m Match) End() int { return m.At + m.Length }

// Kind says how a block is coded.
type Kind int

// The kinds, by their numbers in a stream.
const (
	Stored Kind = iota
	Fixed
	Dynamic
)

// Block is all that a stream says of a part of the plain bytes, but for those bytes.
type Block struct {
	Kind    Kind
	IsFinal bool
	// Start and End are its place in the plain bytes.
	Start, End int
	Matches    []Match
	// Header is that of a Dynamic block.
	Header Header
}

// Header is the codes of a block, and the way in which they are written.
type Header struct {
	// Lengths are those of the codes: first of Literals literals and lengths, then of the distances.
	Lengths  []uint8
	Literals int
	// Steps spell the Lengths. StepLengths are the lengths of the steps' own codes, of which StepCodes are written.
	Steps       []Step
	StepLengths [StepSymbols]uint8
	StepCodes   int
}

// The numbers of symbols.
const (
	LiteralSymbols  = 288
	DistanceSymbols = 32
	StepSymbols     = 19
	// MinLiterals and MinStepCodes are the fewest that a header has.
	MinLiterals  = 257
	MinStepCodes = 4
	endOfBlock   = 256
)

// Step gives one length, or repeats one.
type Step struct{ Symbol, Extra uint8 }

// The symbols of the steps that repeat. Any lower one is a length.
const (
	RepeatLast = 16 + iota
	FewZeros
	ManyZeros
)

// Count returns how many lengths the step gives.
func (s Step) Count() int { return stepCodes[s.Symbol].base + int(s.Extra) }

// extended is a symbol that stands for a number from its base on, and that some further bits follow.
type extended struct{ base, bits int }

var (
	stepOrder = [StepSymbols]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	stepCodes = append(slices.Repeat([]extended{{base: 1}}, RepeatLast),
		extended{3, 2}, extended{3, 3}, extended{11, 7})

	lengthCodes   = append(extendedCodes(28, MinLength, 4), extended{base: MaxLength})
	distanceCodes = extendedCodes(30, 1, 2)

	lengthSymbols   = symbolsByValue(lengthCodes, MaxLength)
	distanceSymbols = symbolsByValue(distanceCodes, MaxDistance)

	fixedHeader = Header{
		Literals: LiteralSymbols,
		Lengths: slices.Concat(
			bytes.Repeat([]byte{8}, 144),
			bytes.Repeat([]byte{9}, 112),
			bytes.Repeat([]byte{7}, 24),
			bytes.Repeat([]byte{8}, 8),
			bytes.Repeat([]byte{5}, DistanceSymbols),
		),
	}
)

// extendedCodes returns some codes, in groups that each have one bit more. The first two groups have none.
func extendedCodes(count, base, group int) []extended {
	var codes []extended
	for i := range count {
		bits := max(0, i/group-1)
		codes = append(codes, extended{base, bits})
		base += 1 << bits
	}
	return codes
}

func symbolsByValue(codes []extended, largest int) []uint8 {
	symbols := make([]uint8, largest+1)
	for symbol, code := range codes {
		for value := code.base; value < code.base+1<<code.bits; value++ {
			symbols[value] = uint8(symbol)
		}
	}
	return symbols
}

// Frequencies returns how often a block uses each literal or length, and each distance.
func (b *Block) Frequencies(plain []byte) (literals [LiteralSymbols]int, distances [DistanceSymbols]int) {
	at := b.Start
	for _, match := range b.Matches {
		for _, literal := range plain[at:match.At] {
			literals[literal]++
		}
		literals[MinLiterals+int(lengthSymbols[match.Length])]++
		distances[distanceSymbols[match.Distance]]++
		at = match.End()
	}
	for _, literal := range plain[at:b.End] {
		literals[literal]++
	}
	literals[endOfBlock]++
	return literals, distances
}
