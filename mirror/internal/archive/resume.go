package archive

import (
	"slices"

	"github.com/opencontainers/go-digest"
)

// move takes bytes from their place in an earlier layout to that in the current one.
type move struct{ from, to, size int64 }

// resume makes the pieces of the current layout, and moves into them what the earlier one had.
func (w *Writer) resume(earlier progress) error {
	w.pieces = map[digest.Digest][]*Piece{}
	var blobs []Entry
	var moves []move
	for _, entry := range w.layout.Entries {
		if entry.inMemory() {
			continue
		}
		pieces := w.newPieces(entry)
		if old := earlier.blobs[entry.Digest]; old.Size == entry.Size {
			moves = append(moves, takeOver(pieces, old)...)
		}
		w.pieces[entry.Digest] = pieces
		blobs = append(blobs, entry)
	}
	if err := w.applyMoves(safeOrder(moves)); err != nil {
		return err
	}
	return w.writeJournal(blobs)
}

// takeOver credits a blob's pieces with what an earlier run fetched, and returns the moves that bring it to them.
func takeOver(pieces []*Piece, old blobProgress) []move {
	var moves []move
	for i, piece := range pieces {
		piece.Done = min(max(old.done[i], 0), piece.Size)
		moves = append(moves, move{from: old.Offset + piece.At, to: piece.offset, size: piece.Done})
	}
	return moves
}

// safeOrder orders moves so that none overwrites what a later one reads, and drops those that go nowhere. Both
// layouts have their common blobs in the same order, so the way of memmove serves: what goes towards the start is
// moved first to last, and what goes towards the end last to first.
func safeOrder(moves []move) []move {
	var ordered []move
	for _, m := range moves {
		if m.to < m.from {
			ordered = append(ordered, m)
		}
	}
	for _, m := range slices.Backward(moves) {
		if m.to > m.from {
			ordered = append(ordered, m)
		}
	}
	return ordered
}

func (w *Writer) applyMoves(moves []move) error {
	var buffer []byte
	for _, m := range moves {
		if int64(len(buffer)) < m.size {
			buffer = make([]byte, m.size)
		}
		if _, err := w.out.ReadAt(buffer[:m.size], m.from); err != nil {
			return err
		}
		if _, err := w.out.WriteAt(buffer[:m.size], m.to); err != nil {
			return err
		}
	}
	return nil
}
