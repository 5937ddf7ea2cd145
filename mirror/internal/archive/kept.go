package archive

// This file lets a Reader hold blobs beside its file: those that are made from its patches, and those of a pipe.

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/scratch"
)

// keptOffset is that of an Entry which is kept. It is not zero, since the bundle has not lost the blob.
const keptOffset = -1

// keptBlob has either its bytes, or the reason why it could not be had.
type keptBlob struct {
	size   int64
	data   []byte
	damage error
}

// Keep gives the bundle a blob, which write writes, until it is closed. If that fails, opening the blob does.
// It returns only an error that is no fault of the blob's.
func (r *Reader) Keep(blob digest.Digest, size int64, write func(io.Writer) error) error {
	data, err := r.scratch.Keep(write)
	if errors.Is(err, scratch.ErrNoRoom) || errors.Is(err, context.Canceled) {
		return err
	}
	r.kept.Store(blob, keptBlob{size: size, data: data, damage: err})
	return nil
}

func (r *Reader) keptBlob(blob digest.Digest) (keptBlob, bool) {
	value, _ := r.kept.Load(blob)
	kept, isKept := value.(keptBlob)
	return kept, isKept
}

// AllEntries returns those of the file, and one for each layer that has been made of a patch.
func (r *Reader) AllEntries() []Entry {
	entries := slices.Clone(r.Entries)
	for _, patch := range r.Record.Patches {
		if entry, wasRebuilt := r.Entry(digest.Digest(patch.Layer)); wasRebuilt {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Spool reads a pipe to its end, and keeps its blobs. The bundle is then Seekable.
func (r *Reader) Spool(ctx context.Context) error {
	if r.Seekable() {
		return nil
	}
	isBlob := func(entry Entry) bool { return entry.Kind == Blob }
	err := r.Each(ctx, 1, isBlob, func(ctx context.Context, entry Entry, content *Content, damage error) error {
		return r.Keep(entry.Digest, entry.Size, func(out io.Writer) error {
			if damage != nil {
				return damage
			}
			return content.CopyTo(ctx, out)
		})
	})
	r.isSpooled = err == nil
	return err
}
