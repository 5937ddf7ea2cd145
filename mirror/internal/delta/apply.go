package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/airgap-tools/airgap/internal/scratch"
	"github.com/airgap-tools/airgap/mirror/internal/delta/diff"
	"github.com/airgap-tools/airgap/mirror/internal/delta/recipe"
	"github.com/airgap-tools/airgap/mirror/internal/delta/streams"
)

// Apply writes the blob that a patch makes of an old one. It fails unless the blob has the given size, and the caller
// must check its digest.
func Apply(ctx context.Context, out io.Writer, older, data []byte, size int) (err error) {
	p, err := parsePatch(data)
	if err != nil || !p.isWithinLimits(size) {
		return ErrDamaged
	}
	space := &scratch.Space{}
	defer space.Close()
	defer func() { err = asDamage(err) }()
	for _, l := range p.layers {
		if older, err = openStreams(ctx, space, older, l.oldGaps); err != nil {
			return err
		}
	}
	write := func(w io.Writer) error {
		return diff.Apply(ctx, w, older, p.steps, bytes.NewReader(p.literals), p.size)
	}
	for _, l := range slices.Backward(p.layers[:]) {
		if len(l.newer) == 0 {
			continue
		}
		opened, err := space.Keep(write)
		if err != nil {
			return err
		}
		write = func(w io.Writer) error { return l.closeStreams(ctx, w, opened) }
	}
	return write(out)
}

// isWithinLimits reports whether the sizes fit a blob's, so that a small patch cannot fill the disk.
func (p *patch) isWithinLimits(size int) bool {
	if p.layers[0].size != size {
		return false
	}
	for i, l := range p.layers {
		opened := p.size
		if i+1 < depth {
			opened = p.layers[i+1].size
		}
		if opened > (maxGrowth+1)*l.size || len(l.newer) == 0 && opened != l.size {
			return false
		}
	}
	return true
}

func asDamage(err error) error {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	causes := []error{diff.ErrDamaged, recipe.ErrDamaged, streams.ErrTooLarge, io.ErrUnexpectedEOF}
	if isCorrupt || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) }) {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// openStreams returns some data with what some of its streams hold in their places.
func openStreams(ctx context.Context, space *scratch.Space, data []byte, gaps []int) ([]byte, error) {
	if len(gaps) == 0 {
		return data, nil
	}
	return space.Keep(func(out io.Writer) error {
		var inflater streams.Inflater
		limit := growthLimit(data)
		at := 0
		for _, gap := range gaps {
			if gap > len(data)-at {
				return ErrDamaged
			}
			if _, err := out.Write(data[at : at+gap]); err != nil {
				return err
			}
			stream, err := inflater.Inflate(ctx, out, data, at+gap, limit)
			if err != nil {
				return err
			}
			limit -= stream.Size
			at = stream.End
		}
		_, err := out.Write(data[at:])
		return err
	})
}

// closeStreams undoes openStreams for the new data.
func (l layer) closeStreams(ctx context.Context, w io.Writer, opened []byte) error {
	out := &exactWriter{Writer: w, left: l.size}
	for _, stream := range l.newer {
		if stream.gap+stream.size > len(opened) {
			return ErrDamaged
		}
		if _, err := out.Write(opened[:stream.gap]); err != nil {
			return err
		}
		if err := recipe.Follow(ctx, out, stream.recipe, opened[stream.gap:][:stream.size]); err != nil {
			return err
		}
		opened = opened[stream.gap+stream.size:]
	}
	if len(opened) != out.left {
		return ErrDamaged
	}
	_, err := out.Write(opened)
	return err
}

// exactWriter refuses more than is left.
type exactWriter struct {
	io.Writer
	left int
}

func (w *exactWriter) Write(data []byte) (int, error) {
	if w.left -= len(data); w.left < 0 {
		return 0, ErrDamaged
	}
	return w.Writer.Write(data)
}
