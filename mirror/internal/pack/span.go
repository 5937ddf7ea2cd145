package pack

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// minWrite is how much is gathered from small reads, since each write costs two system calls.
// It is little enough for a kill to lose.
const minWrite = archive.BufferSize / 4

// span is the pieces of one blob that are fetched in one request.
type span struct {
	*transfer
	first, last int
}

// cutIntoSpans cuts the transfers from one host into requests, one for each piece. A host that ignores Range
// would send a blob once for each of those, so it gets one request for each blob.
func cutIntoSpans(ctx context.Context, transfers []*transfer) []span {
	honorsRanges := sync.OnceValue(func() bool {
		_, ranges, err := transfers[0].source().Probe(ctx)
		return ranges || err != nil // the fetch will meet the error again, and report it
	})
	var spans []span
	for _, t := range transfers {
		if len(t.pieces) > 1 && !honorsRanges() {
			spans = append(spans, span{transfer: t, first: 0, last: len(t.pieces) - 1})
			continue
		}
		for i := range t.pieces {
			spans = append(spans, span{transfer: t, first: i, last: i})
		}
	}
	return spans
}

// spanFetch is one attempt at a span.
type spanFetch struct {
	span
	downloader *downloader
	buffer     []byte

	body     io.ReadCloser // nil until a piece lacks bytes
	position int64         // of the body, within the blob
}

func (d *downloader) fetch(ctx context.Context, s span) error {
	buffer := archive.Buffers.Get().(*[archive.BufferSize]byte)
	defer archive.Buffers.Put(buffer)
	f := &spanFetch{span: s, downloader: d, buffer: buffer[:]}
	defer f.close()

	for i := s.first; i <= s.last; i++ {
		if s.attemptErr() != nil {
			break // another span has spoilt the attempt
		}
		if err := f.fetchPiece(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

func (f *spanFetch) close() {
	if f.body != nil {
		_ = f.body.Close() // all that was wanted has been read
	}
}

func (f *spanFetch) fetchPiece(ctx context.Context, i int) error {
	piece := f.pieces[i]
	hash, isClaimed := f.hasher.claim(i)
	if isClaimed {
		// What an earlier run has left in the piece comes first.
		if err := piece.CopyTo(hash, f.buffer); err != nil {
			return err
		}
	}
	if piece.Done < piece.Size {
		if err := f.seek(ctx, piece.At+piece.Done); err != nil {
			return err
		}
		if err := f.fill(ctx, piece, hash); err != nil {
			return err
		}
	}
	return f.hasher.finish(i, isClaimed, f.buffer)
}

// seek brings the body to an offset in the blob: by opening it there, or by reading past what is there already.
func (f *spanFetch) seek(ctx context.Context, offset int64) error {
	if f.body != nil {
		_, err := io.CopyN(io.Discard, f.body, offset-f.position)
		f.position = offset
		return err
	}
	last := f.pieces[f.last]
	body, err := f.source().Open(ctx, offset, last.At+last.Size, f.size)
	if err != nil {
		return err
	}
	f.body = body
	f.position = offset
	return nil
}

// fill copies the body into the rest of a piece, and into hash.
func (f *spanFetch) fill(ctx context.Context, piece *archive.Piece, hash io.Writer) error {
	for piece.Done < piece.Size {
		room := f.buffer[:min(int64(len(f.buffer)), piece.Size-piece.Done)]
		n, readErr := io.ReadAtLeast(f.body, room, min(len(room), minWrite))
		if _, err := piece.Write(room[:n]); err != nil {
			return err
		}
		_, _ = hash.Write(room[:n]) // a hash never fails
		f.advance(int64(n))

		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			return errWrongBytes // the source is shorter than the blob
		}
		if readErr != nil {
			return readErr
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (f *spanFetch) advance(bytes int64) {
	f.position += bytes
	f.downloader.meter.Add(bytes)
	if host := f.source().Host(); host != thisHost && host != compressedArchives {
		f.downloader.fetched.Add(bytes)
	}
}
