package delta

// This file reads and writes a patch. docs/patch-format.md describes it.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

const (
	magic = "airgap-patch 1\n"
	// depth is how many times streams are opened: those of the blob, and those in the files that it holds.
	depth = 2
	// MaxSize bounds a blob, and what it holds with its streams opened.
	MaxSize = 64 << 30
	// maxStreams bounds those that are opened at one depth.
	maxStreams = 1 << 20
)

// ErrDamaged is matched by the error for a patch that cannot be one for its base.
var ErrDamaged = errors.New("the patch is damaged")

// patch leads from an old blob to a new one.
type patch struct {
	layers [depth]layer
	// size is that of the new blob with all its streams opened. steps and literals are those of package diff.
	size            int
	steps, literals []byte
}

// layer has the streams that are opened at one depth.
type layer struct {
	// oldGaps give the bytes before each stream of the old data, from the end of the last.
	oldGaps []int
	newer   []openStream
	// size is that of the new data with these streams closed.
	size int
}

// openStream is one of the new data: the bytes before it, the size of what it holds, and how to compress that.
type openStream struct {
	gap, size int
	recipe    []byte
}

func (p *patch) write(out io.Writer) error {
	head := []byte(magic)
	number := func(n int) { head = binary.AppendUvarint(head, uint64(n)) }
	for _, l := range p.layers {
		number(l.size)
		number(len(l.oldGaps))
		for _, gap := range l.oldGaps {
			number(gap)
		}
		number(len(l.newer))
		for _, stream := range l.newer {
			number(stream.gap)
			number(stream.size)
			number(len(stream.recipe))
			head = append(head, stream.recipe...)
		}
	}
	number(p.size)
	number(len(p.steps))
	_, err := io.Copy(out, io.MultiReader(bytes.NewReader(head), bytes.NewReader(p.steps), bytes.NewReader(p.literals)))
	return err
}

// parser gives zeros after a failure.
type parser struct {
	rest   []byte
	failed bool
}

func (r *parser) number(limit int) int {
	n, size := binary.Uvarint(r.rest)
	if r.failed = r.failed || size <= 0 || n > uint64(limit); r.failed {
		return 0
	}
	r.rest = r.rest[size:]
	return int(n)
}

// count is number for that of some things, each of which takes at least a byte.
func (r *parser) count() int { return r.number(min(maxStreams, len(r.rest))) }

func (r *parser) bytes() []byte {
	size := r.number(MaxSize)
	if r.failed = r.failed || size > len(r.rest); r.failed {
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func parsePatch(data []byte) (*patch, error) {
	rest, isPatch := bytes.CutPrefix(data, []byte(magic))
	r := &parser{rest: rest, failed: !isPatch}
	p := &patch{}
	for i := range p.layers {
		l := &p.layers[i]
		l.size = r.number(MaxSize)
		for range r.count() {
			l.oldGaps = append(l.oldGaps, r.number(MaxSize))
		}
		for range r.count() {
			l.newer = append(l.newer, openStream{gap: r.number(MaxSize), size: r.number(MaxSize), recipe: r.bytes()})
		}
	}
	p.size = r.number(MaxSize)
	p.steps = r.bytes()
	p.literals = r.rest
	if r.failed {
		return nil, ErrDamaged
	}
	return p, nil
}
