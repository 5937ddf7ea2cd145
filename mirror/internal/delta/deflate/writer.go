package deflate

import (
	"encoding/binary"
	"io"
)

// flushSize bounds the memory that a long block takes.
const flushSize = 64 << 10

// Writer puts a stream together.
type Writer struct {
	out   io.Writer
	plain []byte
	err   error

	bytes   []byte
	pending uint64
	count   int // of the pending bits
}

// NewWriter returns a Writer of the stream that gives plain.
func NewWriter(out io.Writer, plain []byte) *Writer { return &Writer{out: out, plain: plain} }

// Write writes a block, whose positions, lengths and distances must be within their limits. It does not check that
// the block makes sense.
func (w *Writer) Write(b *Block) error {
	final := 0
	if b.IsFinal {
		final = 1
	}
	w.put(final, 1)
	w.put(int(b.Kind), 2)
	switch b.Kind {
	case Stored:
		w.putStored(w.plain[b.Start:b.End])
	case Fixed:
		w.putSymbols(b, fixedHeader)
	default:
		w.putHeader(b.Header)
		w.putSymbols(b, b.Header)
	}
	if b.IsFinal {
		w.pad()
		w.flush()
	}
	return w.err
}

func (w *Writer) put(value, bits int) {
	w.pending |= uint64(value) << w.count
	w.count += bits
	if w.count >= 32 {
		w.spill()
	}
}

func (w *Writer) spill() {
	w.bytes = binary.LittleEndian.AppendUint32(w.bytes, uint32(w.pending))
	w.pending >>= 32
	w.count -= 32
	if len(w.bytes) >= flushSize {
		w.flush()
	}
}

// pad fills the last byte, and leaves no bit pending.
func (w *Writer) pad() {
	for ; w.count > 0; w.count -= 8 {
		w.bytes = append(w.bytes, byte(w.pending))
		w.pending >>= 8
	}
	w.count = 0
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.bytes)
	}
	w.bytes = w.bytes[:0]
}

func (w *Writer) putCode(c code) { w.put(int(c.bits), int(c.length)) }

func (w *Writer) putStored(content []byte) {
	w.pad()
	w.put(len(content)&0xffff, 16)
	w.put(^len(content)&0xffff, 16)
	w.bytes = append(w.bytes, content...)
	w.flush()
}

func (w *Writer) putHeader(h Header) {
	w.put(h.Literals-MinLiterals, 5)
	w.put(len(h.Lengths)-h.Literals-1, 5)
	w.put(h.StepCodes-MinStepCodes, 4)
	for _, symbol := range stepOrder[:h.StepCodes] {
		w.put(int(h.StepLengths[symbol]), 3)
	}
	codes := canonicalCodes(h.StepLengths[:])
	for _, step := range h.Steps {
		w.putCode(codes[step.Symbol])
		w.put(int(step.Extra), stepCodes[step.Symbol].bits)
	}
}

func (w *Writer) putSymbols(b *Block, h Header) {
	literals := canonicalCodes(h.Lengths[:h.Literals])
	distances := canonicalCodes(h.Lengths[h.Literals:])
	at := b.Start
	for _, match := range b.Matches {
		for _, literal := range w.plain[at:match.At] {
			w.putCode(literals[literal])
		}
		length := lengthSymbols[match.Length]
		w.putCode(literals[MinLiterals+int(length)])
		w.put(match.Length-lengthCodes[length].base, lengthCodes[length].bits)
		distance := distanceSymbols[match.Distance]
		w.putCode(distances[distance])
		w.put(match.Distance-distanceCodes[distance].base, distanceCodes[distance].bits)
		at = match.End()
	}
	for _, literal := range w.plain[at:b.End] {
		w.putCode(literals[literal])
	}
	w.putCode(literals[endOfBlock])
}
