package archive

import (
	"io"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Rewind is how far back a large blob from a pipe can be read again, so that a chunk of that size can be retried.
const Rewind = 16 * mebibyte

var errRewind = hint.Errorf("a pipe cannot be read again from that far back").
	WithFix("run the command again, and it goes on with this blob; or give the bundle as a file")

// FromStream returns content that can be read only forward, but for the last Rewind bytes.
func FromStream(entry Entry, in io.Reader, from string) *Content {
	raw := &window{in: in, ring: make([]byte, min(Rewind, entry.Size))}
	content := NewContent(entry.Digest, entry.Size, raw, from)
	content.ForwardOnly = entry.Size > Rewind
	return content
}

// window reads forward through a pipe and remembers the last bytes.
type window struct {
	in   io.Reader
	ring []byte // holds the byte at each offset modulo its length
	read int64  // from the pipe so far
}

// ReadAt implements io.ReaderAt, for reads that leave no gap.
func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	if offset < w.read-int64(len(w.ring)) {
		return 0, errRewind
	}
	done := 0
	for done < len(p) {
		part, err := w.bytesAt(offset+int64(done), len(p)-done)
		done += copy(p[done:], part)
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// bytesAt returns up to limit bytes of the ring. It reads them from the pipe if they are the next there.
func (w *window) bytesAt(offset int64, limit int) ([]byte, error) {
	part := w.ring[offset%int64(len(w.ring)):]
	part = part[:min(len(part), limit)]
	if offset < w.read {
		return part[:min(int64(len(part)), w.read-offset)], nil
	}
	n, err := w.in.Read(part)
	w.read += int64(n)
	return part[:n], err
}
