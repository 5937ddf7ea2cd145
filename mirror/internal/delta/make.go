// Package delta makes a small patch from one version of a layer to the next, from which the new one can be rebuilt
// bit for bit. It opens the compressed streams of both, takes the difference of what they hold, and writes down how
// the new one's were compressed.
package delta

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"slices"

	"github.com/airgap-tools/airgap/internal/scratch"
	"github.com/airgap-tools/airgap/mirror/internal/delta/diff"
	"github.com/airgap-tools/airgap/mirror/internal/delta/recipe"
	"github.com/airgap-tools/airgap/mirror/internal/delta/streams"
)

// maxGrowth bounds how much larger opening its streams makes some data. Zeros alone shrink further.
const maxGrowth = 100

// Make writes the patch that leads from one blob to another. They may be of any kind.
// It does not try the patch, which a caller must do.
func Make(ctx context.Context, out io.Writer, older, newer []byte) (err error) {
	m := &maker{older: older, newer: newer}
	defer m.scratch.Close()
	p := &patch{}
	for i := range p.layers {
		if p.layers[i], err = m.open(ctx); err != nil {
			return err
		}
	}
	p.size = len(m.newer)
	p.literals, err = m.scratch.Keep(func(literals io.Writer) (err error) {
		p.steps, err = diff.Write(ctx, literals, m.older, m.newer)
		return err
	})
	if err != nil {
		return err
	}
	return p.write(out)
}

// maker holds both blobs as far as they have been opened.
type maker struct {
	older, newer []byte
	scratch      scratch.Space
	cook         recipe.Cook
}

// open opens the streams at one depth. It leaves those that both have, which are copied as they are.
func (m *maker) open(ctx context.Context) (layer, error) {
	inOld, oldErr := findStreams(ctx, m.older)
	inNew, newErr := findStreams(ctx, m.newer)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return layer{}, err
	}
	l := layer{size: len(m.newer), oldGaps: gapsBefore(without(inOld, inNew))}
	var err error
	if l.newer, err = m.openNew(ctx, without(inNew, inOld)); err != nil {
		return layer{}, err
	}
	m.older, err = openStreams(ctx, &m.scratch, m.older, l.oldGaps)
	return l, err
}

// openNew opens some streams of the new data, and writes down how to close each.
func (m *maker) openNew(ctx context.Context, found []hashedStream) ([]openStream, error) {
	gaps := gapsBefore(found)
	opened, err := openStreams(ctx, &m.scratch, m.newer, gaps)
	if err != nil {
		return nil, err
	}
	var all []openStream
	rest := opened
	for i, stream := range found {
		plain := rest[gaps[i]:][:stream.Size]
		rest = rest[gaps[i]+stream.Size:]
		made, err := m.cook.Make(ctx, m.newer[stream.Start:], plain)
		if err != nil {
			return nil, err
		}
		all = append(all, openStream{gap: gaps[i], size: stream.Size, recipe: made})
	}
	m.newer = opened
	return all, nil
}

type hashedStream struct {
	streams.Stream
	hash [sha256.Size]byte
}

func findStreams(ctx context.Context, data []byte) ([]hashedStream, error) {
	found, err := streams.Find(ctx, data, growthLimit(data))
	var hashed []hashedStream
	for _, stream := range found[:min(len(found), maxStreams)] {
		hashed = append(hashed, hashedStream{stream, sha256.Sum256(data[stream.Start:stream.End])})
	}
	return hashed, err
}

// growthLimit returns how much the streams in some data may hold in all.
func growthLimit(data []byte) int { return min(maxGrowth*len(data), MaxSize-len(data)) }

func without(all, others []hashedStream) []hashedStream {
	isOthers := map[[sha256.Size]byte]bool{}
	for _, stream := range others {
		isOthers[stream.hash] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(stream hashedStream) bool { return isOthers[stream.hash] })
}

func gapsBefore(all []hashedStream) []int {
	var gaps []int
	end := 0
	for _, stream := range all {
		gaps = append(gaps, stream.Start-end)
		end = stream.End
	}
	return gaps
}
