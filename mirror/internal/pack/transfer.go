package pack

import (
	"errors"
	"slices"
	"sync"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

var errWrongBytes = errors.New("the bytes that came do not match the digest")

// transfer is a blob that has to be fetched.
type transfer struct {
	*plannedBlob
	pieces []*archive.Piece
	// startedClean is set once an attempt has begun with every piece emptied. Until then, wrong bytes may be
	// those of an earlier run or of another source, and the source gets another attempt.
	startedClean bool

	// Each attempt sets these anew.
	hasher *pieceHasher
	mu     sync.Mutex
	err    error
}

// transfers returns the blobs of a plan that are not in memory, largest first.
func (p *packer) transfers(plan *plan) []*transfer {
	var transfers []*transfer
	for _, entry := range plan.layout.Entries {
		pieces := p.out.Pieces(entry.Digest)
		if pieces == nil {
			continue
		}
		blob := plan.blobs[entry.Digest]
		if source, ok := p.inPrevious(blob); ok {
			blob.sources = slices.Insert(blob.sources, 0, source)
		}
		transfers = append(transfers, &transfer{plannedBlob: blob, pieces: pieces})
	}
	return transfers
}

// inPrevious returns a blob in the bundle that is being replaced, if that has it.
func (p *packer) inPrevious(blob *plannedBlob) (blobSource, bool) {
	if p.previous == nil {
		return nil, false
	}
	content, err := p.previous.Open(blob.digest)
	if err != nil || content.Size != blob.size {
		return nil, false
	}
	return bundleSource{content: content.Raw}, true
}

func (t *transfer) source() blobSource { return t.sources[0] }

func (t *transfer) startAttempt() {
	t.hasher = newPieceHasher(t.digest, t.pieces)
	t.err = nil
}

// fail keeps the first error of an attempt.
func (t *transfer) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
}

// attemptErr reads the error while the attempt may still be running.
func (t *transfer) attemptErr() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

func (t *transfer) gotWrongBytes() bool { return errors.Is(t.attemptErr(), errWrongBytes) }

// isSourceAtFault reports whether a failed attempt rules out its source.
func (t *transfer) isSourceAtFault() bool { return t.startedClean || !t.gotWrongBytes() }

// isLost reports whether a failed attempt was the last that the blob gets.
func (t *transfer) isLost() bool { return len(t.sources) == 1 && t.isSourceAtFault() }

func (t *transfer) prepareRetry() {
	if t.isSourceAtFault() {
		t.sources = t.sources[1:]
	}
	// Wrong bytes have been discarded. After any other failure, those that came are kept.
	t.startedClean = t.gotWrongBytes()
}
