// Package recipe writes down how some plain bytes were compressed, so that the same deflate stream can be made again.
//
// A recipe is one run of package arith: the number of a family of package predict, and then each block. A block has
// its kind and size, the places where its matches are not as predicted, and those where its codes are not the best
// ones.
package recipe

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
	"github.com/airgap-tools/airgap/mirror/internal/delta/predict"
)

// ErrDamaged is the error for a recipe that cannot be one for the plain bytes.
var ErrDamaged = errors.New("the recipe of a compressed stream is damaged")

// Cook makes recipes. It remembers the family of the last, since streams that lie together are often made alike.
type Cook struct{ family int }

// Make returns the recipe for the stream at the start of some data, which gives plain.
// Its error is deflate.ErrUnusual, or that of the context.
func (c *Cook) Make(ctx context.Context, stream, plain []byte) ([]byte, error) {
	sample, err := sampleOf(stream)
	if err != nil {
		return nil, err
	}
	c.family = bestFamily(sample, plain, c.family)
	s := newSession(arith.NewWriter(), plain, c.family)
	defer s.matches.stop()
	reader := deflate.NewReader(stream)
	for block := (&deflate.Block{}); !block.IsFinal; {
		if err := errors.Join(ctx.Err(), reader.Next(block)); err != nil {
			return nil, err
		}
		if !s.codeBlock(block) {
			return nil, deflate.ErrUnusual
		}
	}
	return s.coder.Bytes(), nil
}

// Follow writes the stream that a recipe makes of some plain bytes.
func Follow(ctx context.Context, out io.Writer, recipe, plain []byte) error {
	s := newSession(arith.NewReader(recipe), plain, 0)
	if s == nil {
		return ErrDamaged
	}
	defer s.matches.stop()
	writer := deflate.NewWriter(out, plain)
	for block := (&deflate.Block{}); !block.IsFinal; {
		*block = deflate.Block{Start: block.End, Matches: block.Matches[:0]}
		if !s.codeBlock(block) {
			return ErrDamaged
		}
		if err := errors.Join(ctx.Err(), writer.Write(block)); err != nil {
			return err
		}
	}
	return nil
}

// session writes or reads one recipe.
type session struct {
	coder   *arith.Coder
	plain   []byte
	matches *matchModel
	header  headerModel

	last      deflate.Block // without its matches
	kind      [4][4]arith.Bit
	isFinal   [2]arith.Bit
	isTheRest arith.Bit
	size      arith.Number
}

// newSession returns nil for a family that this release does not have.
func newSession(coder *arith.Coder, plain []byte, family int) *session {
	if family = coder.Number(&arith.Number{}, family); family >= len(predict.Families) {
		return nil
	}
	return &session{coder: coder, plain: plain, matches: newMatchModel(coder, plain, predict.Families[family])}
}

// codeBlock takes a block that has its Start. It reports whether the block is within all limits.
func (s *session) codeBlock(b *deflate.Block) bool {
	c := s.coder
	b.Kind = deflate.Kind(c.Symbol(s.kind[s.last.Kind][:], int(b.Kind)))
	if c.Bit(&s.isTheRest, b.End == len(s.plain)) {
		b.End = len(s.plain)
	} else {
		expected := b.Start + s.last.End - s.last.Start
		b.End = expected + c.Signed(&s.size, b.End-expected)
	}
	b.IsFinal = c.Bit(&s.isFinal[arith.Count(b.End == len(s.plain))], b.IsFinal)
	isTooLong := b.End > len(s.plain) || b.Kind == deflate.Stored && b.End-b.Start > math.MaxUint16
	if b.Kind > deflate.Dynamic || b.End < b.Start || isTooLong || b.IsFinal && b.End < len(s.plain) {
		return false
	}
	s.last = deflate.Block{Kind: b.Kind, Start: b.Start, End: b.End}
	isSound := b.Kind == deflate.Stored || s.matches.code(b)
	if isSound && b.Kind == deflate.Dynamic {
		isSound = s.header.code(c, b, s.plain)
	}
	return isSound && !c.HasRunOut()
}
