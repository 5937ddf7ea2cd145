package archive

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	journalSuffix = ".resume"
	// slotSize is the bytes that hold the Done of one piece.
	slotSize = 8
	// maxJournal has room for the blobs of the largest table of contents.
	maxJournal = 2 * MaxHead
)

// journalHead is the first line of the journal, in JSON. After it comes a slot for each piece of each blob.
// The journal is never synced: what it claims falsely after a power cut is found when the blob is hashed.
type journalHead struct {
	Size  int64 // of the bundle
	Split int64 // the size of a volume
	Piece int64 // the size of a piece
	Blobs []journalBlob
}

type journalBlob struct {
	Digest       digest.Digest
	Size, Offset int64
}

// fitsIn reports whether the blob lies within a bundle of the given size.
func (b journalBlob) fitsIn(bundleSize int64) bool {
	if b.Size < 0 || b.Size > oci.MaxBlob {
		return false
	}
	return b.Offset >= 0 && b.Offset <= bundleSize-b.Size
}

// progress is what the unfinished files hold, going by the journal.
type progress struct {
	size  int64 // of the layout that they have
	blobs map[digest.Digest]blobProgress
}

type blobProgress struct {
	journalBlob
	done []int64 // for each piece
}

// readJournal reports false if there is nothing that this run can go on from.
func (w *Writer) readJournal() (progress, bool) {
	data, err := io.ReadAll(io.NewSectionReader(w.journal, 0, maxJournal))
	if err != nil {
		return progress{}, false
	}
	line, slots, _ := bytes.Cut(data, []byte("\n"))
	var head journalHead
	if err := json.Unmarshal(line, &head); err != nil || !w.canResume(head) {
		return progress{}, false
	}

	earlier := progress{size: head.Size, blobs: map[digest.Digest]blobProgress{}}
	for _, blob := range head.Blobs {
		if !blob.fitsIn(head.Size) || pieceCount(blob.Size)*slotSize > int64(len(slots)) {
			return progress{}, false
		}
		done := make([]int64, pieceCount(blob.Size))
		for i := range done {
			done[i] = int64(binary.LittleEndian.Uint64(slots))
			slots = slots[slotSize:]
		}
		earlier.blobs[blob.Digest] = blobProgress{journalBlob: blob, done: done}
	}
	return earlier, true
}

func (w *Writer) canResume(head journalHead) bool {
	cutAlike := head.Split == w.out.size && head.Piece == PieceSize
	plausible := head.Size > 0 && w.out.count(head.Size) <= MaxVolumes
	return cutAlike && plausible && exists(w.out.name(0))
}

// writeJournal describes the current layout, and gives each piece of the blobs its slot.
func (w *Writer) writeJournal(blobs []Entry) error {
	head := journalHead{Size: w.layout.Size, Split: w.out.size, Piece: PieceSize}
	for _, blob := range blobs {
		head.Blobs = append(head.Blobs, journalBlob{Digest: blob.Digest, Size: blob.Size, Offset: blob.Offset})
	}
	data, err := json.Marshal(head)
	if err != nil {
		return err
	}
	data = append(data, '\n')
	for _, blob := range blobs {
		for _, piece := range w.pieces[blob.Digest] {
			piece.slot = int64(len(data))
			data = piece.appendSlot(data)
		}
	}
	if _, err := w.journal.WriteAt(data, 0); err != nil {
		return err
	}
	return w.journal.Truncate(int64(len(data)))
}
