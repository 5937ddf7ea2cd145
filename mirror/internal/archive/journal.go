package archive

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

// PieceSize is the length of a ranged read: long enough to make the 40 ms before it cheap, and short enough
// to spread a large layer over all connections.
const PieceSize = 16 << 20

// Piece is a part of a blob that is filled from its start. One goroutine at a time may use it.
type Piece struct {
	At, Size int64 // within the blob
	Done     int64 // what is in the file. Nothing has vouched for these bytes.

	writer *Writer
	offset int64 // in the bundle
	slot   int64 // in the journal
}

// journalHead is the first line of the journal. After it come eight bytes for each piece, with its Done.
// The journal is never synced: what it claims falsely after a power cut is found when the blob is hashed.
type journalHead struct {
	Size, Split, Piece int64
	Blobs              []journalBlob

	done map[digest.Digest][]int64
}

type journalBlob struct {
	Digest       digest.Digest
	Size, Offset int64
}

func pieceCount(size int64) int64 { return (size + PieceSize - 1) / PieceSize }

// readJournal returns the zero journalHead if there is nothing that this run can go on from.
func (w *Writer) readJournal() journalHead {
	data, err := io.ReadAll(io.NewSectionReader(w.journal, 0, 2*MaxHead))
	line, slots, _ := bytes.Cut(data, []byte("\n"))
	head := journalHead{done: map[digest.Digest][]int64{}}
	if err != nil || json.Unmarshal(line, &head) != nil || head.Split != w.out.size || head.Piece != PieceSize {
		return journalHead{}
	}
	if head.Size <= 0 || w.out.count(head.Size) > MaxVolumes || !exists(w.out.name(0)) {
		return journalHead{}
	}
	for _, blob := range head.Blobs {
		if blob.Size < 0 || blob.Size > oci.MaxBlob || blob.Offset < 0 || blob.Offset > head.Size-blob.Size || 8*pieceCount(blob.Size) > int64(len(slots)) {
			return journalHead{}
		}
		for range pieceCount(blob.Size) {
			head.done[blob.Digest] = append(head.done[blob.Digest], int64(binary.LittleEndian.Uint64(slots)))
			slots = slots[8:]
		}
	}
	return head
}

// resume makes the pieces of the current layout, and moves into them what the earlier one had. Both have their
// common blobs in the same order, so they can be shifted in place, as memmove does.
func (w *Writer) resume(earlier journalHead) error {
	was := map[digest.Digest]journalBlob{}
	for _, blob := range earlier.Blobs {
		was[blob.Digest] = blob
	}
	type move struct{ from, to, size int64 }
	var down, up []move
	var all []*Piece
	head := journalHead{Size: w.layout.Size, Split: w.out.size, Piece: PieceSize}
	w.pieces = map[digest.Digest][]*Piece{}
	for _, e := range w.layout.Entries {
		if int64(len(e.Data)) == e.Size {
			continue
		}
		head.Blobs = append(head.Blobs, journalBlob{e.Digest, e.Size, e.Offset})
		for i := range pieceCount(e.Size) {
			p := &Piece{At: i * PieceSize, Size: min(PieceSize, e.Size-i*PieceSize), writer: w, offset: e.Offset + i*PieceSize}
			if old := was[e.Digest]; old.Size == e.Size {
				p.Done = min(max(earlier.done[e.Digest][i], 0), p.Size)
				if m := (move{old.Offset + p.At, p.offset, p.Done}); m.to < m.from {
					down = append(down, m)
				} else if m.to > m.from {
					up = append(up, m)
				}
			}
			w.pieces[e.Digest], all = append(w.pieces[e.Digest], p), append(all, p)
		}
	}
	slices.Reverse(up)
	var buffer []byte
	for _, m := range append(down, up...) {
		buffer = slices.Grow(buffer[:0], int(m.size))[:m.size]
		if _, err := w.out.ReadAt(buffer, m.from); err != nil {
			return err
		}
		if _, err := w.out.WriteAt(buffer, m.to); err != nil {
			return err
		}
	}
	data, _ := json.Marshal(head) // plain data
	data = append(data, '\n')
	for _, p := range all {
		p.slot = int64(len(data))
		data = binary.LittleEndian.AppendUint64(data, uint64(p.Done))
	}
	if _, err := w.journal.WriteAt(data, 0); err != nil {
		return err
	}
	return w.journal.Truncate(int64(len(data)))
}

// Pieces returns the parts of a blob, or nil if Start has written it.
func (w *Writer) Pieces(d digest.Digest) []*Piece { return w.pieces[d] }

// Done returns how many bytes all pieces have. No piece may be in use.
func (w *Writer) Done() (done int64) {
	for _, pieces := range w.pieces {
		for _, p := range pieces {
			done += p.Done
		}
	}
	return done
}

// Write appends to the piece.
func (p *Piece) Write(data []byte) (int, error) {
	out := p.writer.out
	if _, err := out.WriteAt(data, p.offset+p.Done); err != nil {
		return 0, p.writer.explain(err)
	}
	if p.Done += int64(len(data)); p.Done == p.Size && p.Size >= BufferSize {
		// The disk works while the network does, and little is left for the sync at the end.
		i := p.offset / out.size
		startWriteback(out.files[i], p.offset%out.size, p.Size)
	}
	return len(data), p.record()
}

// Reset forgets what the piece holds.
func (p *Piece) Reset() error {
	p.Done = 0
	return p.record()
}

func (p *Piece) record() error {
	_, err := p.writer.journal.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(p.Done)), p.slot)
	return p.writer.explain(err)
}

// CopyTo reads back what the piece holds.
func (p *Piece) CopyTo(w io.Writer, buffer []byte) error {
	_, err := io.CopyBuffer(w, io.NewSectionReader(p.writer.out, p.offset, p.Done), buffer)
	return p.writer.explain(err)
}
