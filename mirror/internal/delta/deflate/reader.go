package deflate

import (
	"encoding/binary"
	"errors"
	"slices"
)

// ErrUnusual is the error for a stream that is not valid, or that a Writer would not give again bit for bit.
var ErrUnusual = errors.New("the deflate stream is damaged or unusual")

// Reader takes a stream apart.
type Reader struct {
	stream []byte
	offset int // in bits
	plain  int // how many bytes the blocks so far give
	failed bool

	literals, distances table
}

// NewReader returns a Reader of the stream at the start of some data.
func NewReader(stream []byte) *Reader { return &Reader{stream: stream} }

// Next reads a block. It reuses the memory of the one that it is given.
func (r *Reader) Next(b *Block) error {
	*b = Block{Start: r.plain, Matches: b.Matches[:0]}
	b.IsFinal = r.take(1) == 1
	switch b.Kind = Kind(r.take(2)); b.Kind {
	case Stored:
		r.skipStored()
	case Fixed:
		r.readMatches(b, fixedHeader)
	case Dynamic:
		if r.readHeader(&b.Header) {
			r.readMatches(b, b.Header)
		}
	default:
		r.failed = true
	}
	b.End = r.plain
	if b.IsFinal {
		r.skipPadding()
	}
	if r.hasFailed() {
		return ErrUnusual
	}
	return nil
}

// Measure reads the stream at the start of some data. It returns the stream's length, and the size of what it holds.
// It stops with ErrUnusual once that is over a limit. With an error, the size is as far as it has come.
func Measure(data []byte, limit int) (length, size int, err error) {
	r := NewReader(data)
	for block := (&Block{}); !block.IsFinal && err == nil; {
		if err = r.Next(block); r.plain > limit {
			err = ErrUnusual
		}
	}
	return r.offset / 8, r.plain, err
}

func (r *Reader) hasFailed() bool { return r.failed || r.offset > 8*len(r.stream) }

// peek returns at least 32 of the next bits. Past the end they are zeros.
func (r *Reader) peek() uint64 {
	at := r.offset >> 3
	if at+8 <= len(r.stream) {
		return binary.LittleEndian.Uint64(r.stream[at:]) >> (r.offset & 7)
	}
	var last [8]byte
	copy(last[:], r.stream[min(at, len(r.stream)):])
	return binary.LittleEndian.Uint64(last[:]) >> (r.offset & 7)
}

func (r *Reader) take(bits int) int {
	value := r.peek() & (1<<bits - 1)
	r.offset += bits
	return int(value)
}

func (r *Reader) symbol(t table) int {
	found := t[r.peek()&uint64(len(t)-1)]
	r.offset += int(found.length)
	r.failed = r.failed || found.length == 0
	return int(found.symbol)
}

// number reads the bits that follow a symbol.
func (r *Reader) number(codes []extended, symbol int) int {
	if symbol >= len(codes) {
		r.failed = true
		return 1
	}
	return codes[symbol].base + r.take(codes[symbol].bits)
}

// skipPadding goes on to the next whole byte. Every known compressor fills the last with zeros.
func (r *Reader) skipPadding() {
	r.failed = r.take(-r.offset&7) != 0 || r.failed
}

func (r *Reader) skipStored() {
	r.skipPadding()
	size := r.take(16)
	r.failed = r.take(16) != size^0xffff || r.failed
	r.offset += 8 * size
	r.plain += size
}

// readHeader reports whether any inflater would take it.
func (r *Reader) readHeader(h *Header) bool {
	h.Literals = MinLiterals + r.take(5)
	count := h.Literals + 1 + r.take(5)
	h.StepCodes = MinStepCodes + r.take(4)
	for _, symbol := range stepOrder[:h.StepCodes] {
		h.StepLengths[symbol] = uint8(r.take(3))
	}
	if r.failed = !isWholeCode(h.StepLengths[:]); r.failed {
		return false
	}
	r.literals.fill(h.StepLengths[:])
	for len(h.Lengths) < count {
		step := Step{Symbol: uint8(r.symbol(r.literals))}
		step.Extra = uint8(r.take(stepCodes[step.Symbol].bits))
		var length uint8
		if step.Symbol < RepeatLast {
			length = step.Symbol
		} else if step.Symbol == RepeatLast && len(h.Lengths) > 0 {
			length = h.Lengths[len(h.Lengths)-1]
		}
		h.Steps = append(h.Steps, step)
		h.Lengths = append(h.Lengths, slices.Repeat([]uint8{length}, step.Count())...)
	}
	literals, distances := h.Lengths[:h.Literals], h.Lengths[h.Literals:]
	hasUnknown := len(literals) > MinLiterals+len(lengthCodes) || len(distances) > len(distanceCodes)
	isUsable := literals[endOfBlock] != 0 && isWholeCode(literals) && isWholeCode(distances)
	r.failed = r.failed || len(h.Lengths) > count || hasUnknown || !isUsable
	return !r.failed
}

func (r *Reader) readMatches(b *Block, h Header) {
	r.literals.fill(h.Lengths[:h.Literals])
	r.distances.fill(h.Lengths[h.Literals:])
	for !r.hasFailed() {
		symbol := r.symbol(r.literals)
		if symbol < endOfBlock {
			r.plain++
			continue
		}
		if symbol == endOfBlock {
			return
		}
		match := Match{At: r.plain, Length: r.number(lengthCodes, symbol-MinLiterals)}
		match.Distance = r.number(distanceCodes, r.symbol(r.distances))
		// The longest length can be written in two ways.
		isUsual := int(lengthSymbols[match.Length]) == symbol-MinLiterals
		r.failed = r.failed || !isUsual || match.Distance > match.At || len(b.Matches) == MaxMatches
		b.Matches = append(b.Matches, match)
		r.plain += match.Length
	}
}
