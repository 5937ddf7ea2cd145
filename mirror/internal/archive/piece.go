package archive

import (
	"encoding/binary"
	"io"

	"github.com/opencontainers/go-digest"
)

// PieceSize is the length of a ranged read: long enough to make the 40 ms before it cheap, and short enough
// to spread a large layer over all connections.
const PieceSize = 16 * mebibyte

// Piece is a part of a blob that is filled from its start. One goroutine at a time may use it.
type Piece struct {
	At, Size int64 // within the blob
	Done     int64 // what is in the file. Nothing has vouched for these bytes.

	writer *Writer
	offset int64 // in the bundle
	slot   int64 // the offset of its Done in the journal
}

func pieceCount(blobSize int64) int64 { return (blobSize + PieceSize - 1) / PieceSize }

// newPieces cuts a blob into empty pieces.
func (w *Writer) newPieces(blob Entry) []*Piece {
	var pieces []*Piece
	for at := int64(0); at < blob.Size; at += PieceSize {
		pieces = append(pieces, &Piece{At: at, Size: min(PieceSize, blob.Size-at), writer: w, offset: blob.Offset + at})
	}
	return pieces
}

// Pieces returns the parts of a blob, or nil if Start has written it.
func (w *Writer) Pieces(d digest.Digest) []*Piece { return w.pieces[d] }

// Done returns how many bytes all pieces have. No piece may be in use.
func (w *Writer) Done() int64 {
	var done int64
	for _, pieces := range w.pieces {
		for _, piece := range pieces {
			done += piece.Done
		}
	}
	return done
}

// Write appends to the piece.
func (p *Piece) Write(data []byte) (int, error) {
	out := p.writer.out
	if _, err := out.WriteAt(data, p.offset+p.Done); err != nil {
		return 0, p.writer.writeError(err)
	}
	p.Done += int64(len(data))
	if p.Done == p.Size && p.Size >= BufferSize {
		// The disk works while the network does, and little is left for the sync at the end.
		file, within := out.locate(p.offset)
		startWriteback(file, within, p.Size)
	}
	return len(data), p.updateJournal()
}

// Reset forgets what the piece holds.
func (p *Piece) Reset() error {
	p.Done = 0
	return p.updateJournal()
}

// CopyTo reads back what the piece holds.
func (p *Piece) CopyTo(w io.Writer, buffer []byte) error {
	if _, err := io.CopyBuffer(w, io.NewSectionReader(p.writer.out, p.offset, p.Done), buffer); err != nil {
		return p.writer.writeError(err)
	}
	return nil
}

func (p *Piece) updateJournal() error {
	if _, err := p.writer.journal.WriteAt(p.appendSlot(nil), p.slot); err != nil {
		return p.writer.writeError(err)
	}
	return nil
}

func (p *Piece) appendSlot(data []byte) []byte {
	return binary.LittleEndian.AppendUint64(data, uint64(p.Done))
}
