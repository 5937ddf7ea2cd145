// Package diff writes how a new file is made of an old one, and makes it again.
//
// The file is a row of steps: some literal bytes, and then a copy from the old file with its changes. The literals are
// one zstd stream. The steps are one run of package arith, in which each has the number of its literals, the length
// of its copy, the change of that copy's shift from the last, and what package words says of it.
package diff

import (
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/airgap-tools/airgap/mirror/internal/delta/align"
	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/words"
)

const (
	// maxCopy bounds the memory that a step takes. A longer copy is several steps.
	maxCopy = 1 << 20
	// literalWindow is how far back zstd may look.
	literalWindow = 16 << 20
)

// ErrDamaged is the error for a diff that cannot be one for the old file.
var ErrDamaged = errors.New("the differences are damaged")

// step is some literals and a copy.
type step struct{ literals, length, shift int }

// stepModel writes or reads the steps of one diff.
type stepModel struct {
	coder *arith.Coder
	words *words.Model
	last  step

	literals, length arith.Number
	shift            [2]arith.Number
}

func newStepModel(coder *arith.Coder) *stepModel {
	return &stepModel{coder: coder, words: words.New(coder)}
}

func (m *stepModel) code(s step) step {
	s.literals = m.coder.Number(&m.literals, s.literals)
	s.length = m.coder.Number(&m.length, s.length)
	s.shift = m.last.shift + m.coder.Signed(&m.shift[min(s.literals, 1)], s.shift-m.last.shift)
	m.last = s
	return s
}

// Write writes the literals, and returns the steps.
func Write(ctx context.Context, literals io.Writer, older, newer []byte) ([]byte, error) {
	packer, err := zstd.NewWriter(literals, zstd.WithEncoderLevel(zstd.SpeedBestCompression),
		zstd.WithWindowSize(literalWindow), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	m := newStepModel(arith.NewWriter())
	at := 0
	for c := range align.Copies(older, newer) {
		shift := c.From - c.To
		for to, end := c.To, c.To+c.Length; to < end; to = at {
			s := m.code(step{literals: to - at, length: min(end-to, maxCopy), shift: shift})
			if _, err := packer.Write(newer[at:to]); err != nil || ctx.Err() != nil {
				return nil, errors.Join(err, ctx.Err())
			}
			at = to + s.length
			m.words.Code(older[to+shift:at+shift], newer[to:at], to+shift, to)
		}
	}
	if at < len(newer) {
		m.code(step{literals: len(newer) - at, shift: m.last.shift})
		_, err = packer.Write(newer[at:])
	}
	return m.coder.Bytes(), errors.Join(err, packer.Close())
}

// Apply writes the new file, which has a size.
func Apply(ctx context.Context, out io.Writer, older, steps []byte, literals io.Reader, size int) error {
	unpacker, err := zstd.NewReader(literals, zstd.WithDecoderMaxWindow(literalWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	m := newStepModel(arith.NewReader(steps))
	buffer := make([]byte, maxCopy)
	for at := 0; at < size && ctx.Err() == nil; {
		s := m.code(step{})
		to := at + s.literals
		from := to + s.shift
		isInOld := s.length == 0 || from >= 0 && from+s.length <= len(older)
		if s.length > maxCopy || to+s.length > size || to+s.length == at || !isInOld || m.coder.HasRunOut() {
			return ErrDamaged
		}
		if err := copyLiterals(out, unpacker, s.literals, buffer); err != nil {
			return err
		}
		if at = to + s.length; s.length == 0 {
			continue
		}
		m.words.Code(older[from:from+s.length], buffer[:s.length], from, to)
		if _, err := out.Write(buffer[:s.length]); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func copyLiterals(out io.Writer, literals io.Reader, count int, buffer []byte) error {
	for ; count > 0; count -= len(buffer) {
		buffer = buffer[:min(count, len(buffer))]
		if _, err := io.ReadFull(literals, buffer); err != nil {
			return ErrDamaged
		}
		if _, err := out.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}
