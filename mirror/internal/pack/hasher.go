package pack

import (
	"io"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// pieceHasher checks a blob whose pieces are filled in any order. A hash needs them in order, so the piece that
// is next is hashed as it passes, and the others are read back from the page cache when their turn comes.
type pieceHasher struct {
	pieces   []*archive.Piece
	verifier digest.Verifier

	mu     sync.Mutex
	filled []bool
	next   int  // the first piece that has not been hashed
	busy   bool // a goroutine has the verifier
}

func newPieceHasher(want digest.Digest, pieces []*archive.Piece) *pieceHasher {
	return &pieceHasher{pieces: pieces, verifier: want.Verifier(), filled: make([]bool, len(pieces))}
}

// claim reports whether it is the turn of piece i. If so, the caller must write all of that piece to the hash.
// If not, the hash that it gets discards what it is given.
func (h *pieceHasher) claim(i int) (hash io.Writer, isClaimed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.busy || h.next != i {
		return io.Discard, false
	}
	h.busy = true
	return h.verifier, true
}

// finish notes that piece i is filled, and hashes on as far as the pieces are. Whoever hashes the last one gets
// the verdict on the blob.
func (h *pieceHasher) finish(i int, wasClaimed bool, buffer []byte) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.filled[i] = true
	if wasClaimed {
		h.next++
	} else if h.busy {
		return nil // that goroutine will come to this piece
	}

	h.busy = true
	for h.next < len(h.pieces) && h.filled[h.next] {
		if err := h.readBack(h.pieces[h.next], buffer); err != nil {
			return err
		}
		h.next++
	}
	h.busy = false

	if h.next == len(h.pieces) && !h.verifier.Verified() {
		return errWrongBytes
	}
	return nil
}

// readBack hashes a piece from the file. It lets go of the lock meanwhile, so that other pieces can finish.
func (h *pieceHasher) readBack(piece *archive.Piece, buffer []byte) error {
	h.mu.Unlock()
	defer h.mu.Lock()
	return piece.CopyTo(h.verifier, buffer)
}
