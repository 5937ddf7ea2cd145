package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

// maxSources is how many of the repositories that have a blob are tried for it.
const maxSources = 4

// source is somewhere to read a blob from.
type source interface {
	Host() string // whose limit the read counts against; "" for this host's disks
	Probe(ctx context.Context) (size int64, ranges bool, err error)
	Open(ctx context.Context, from, to, size int64) (io.ReadCloser, error)
}

type local struct{}

func (local) Host() string                               { return "" }
func (local) Probe(context.Context) (int64, bool, error) { return -1, true, nil }

// fileSource is a file on this host.
type fileSource struct {
	local
	path string
}

func localFile(path string) source { return fileSource{path: path} }

func (s fileSource) Open(_ context.Context, from, _, _ int64) (io.ReadCloser, error) {
	file, err := os.Open(s.path)
	if err == nil {
		if _, err = file.Seek(from, io.SeekStart); err != nil {
			_ = file.Close()
		}
	}
	return file, err
}

// bundleSource is a blob in the bundle that is being replaced.
type bundleSource struct {
	local
	content io.ReaderAt
}

func (s bundleSource) Open(_ context.Context, from, to, _ int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(s.content, from, to-from)), nil
}

// download fills in the blobs of one plan.
type download struct {
	*writing
	out     *archive.Writer
	fetched *int64
	meter   *meter
}

// transfer is one attempt at a blob, from its first remaining source.
type transfer struct {
	*blob
	pieces []*archive.Piece
	// suspect is set while a wrong digest may not be the source's fault: some bytes are from an earlier run or
	// another source, or the first try has not been made.
	suspect bool

	mu       sync.Mutex
	verifier digest.Verifier
	filled   []bool
	hashed   int  // pieces
	hashing  bool // a goroutine has the verifier
	err      error
}

var errWrongBytes = errors.New("the bytes that came do not match the digest")

// run fetches all that is missing. It reports whether images or files have failed and the bundle must be planned again.
func (d *download) run(ctx context.Context, p *plan) (again bool, err error) {
	d.meter = &meter{report: d.opts.Progress}
	var todo []*transfer
	for _, e := range p.layout.Entries {
		if pieces := d.out.Pieces(e.Digest); pieces != nil {
			t := &transfer{blob: p.blobs[e.Digest], pieces: pieces, suspect: true}
			if d.previous != nil {
				if content, err := d.previous.Open(e.Digest); err == nil && content.Size == e.Size {
					t.sources = slices.Insert(t.sources, 0, source(bundleSource{content: content.Raw}))
				}
			}
			todo, d.meter.total = append(todo, t), d.meter.total+e.Size
		}
	}
	d.meter.add(d.out.Done())
	for len(todo) > 0 {
		if err := d.pass(ctx, todo); err != nil {
			return false, err
		}
		var next []*transfer
		for _, t := range todo {
			if retry, err := d.settle(t); err != nil {
				return false, err
			} else if retry {
				next = append(next, t)
			} else {
				again = again || t.err != nil
			}
		}
		if todo = next; again && !d.opts.KeepGoing {
			break
		}
	}
	return again, d.dropFailed()
}

// lastChance reports whether the failure of a transfer is the failure of its blob.
func (t *transfer) lastChance() bool {
	return len(t.sources) == 1 && (!t.suspect || !errors.Is(t.err, errWrongBytes))
}

// settle reports whether a transfer is to be tried again. If it has failed for good, its images and files have too.
func (d *download) settle(t *transfer) (retry bool, err error) {
	if t.err == nil || errors.Is(t.err, context.Canceled) {
		return false, nil
	}
	last, wrong := t.lastChance(), errors.Is(t.err, errWrongBytes)
	if wrong {
		for _, piece := range t.pieces {
			d.meter.add(-piece.Done)
			if err := piece.Reset(); err != nil {
				return false, err
			}
		}
	}
	switch {
	case last && t.file != "" && wrong:
		return false, fmt.Errorf("%s does not have the sha256 %s"+hintMark+"the checksum is wrong, or the file has changed; check where it came from", t.file, t.digest.Encoded())
	case last:
		for _, r := range t.images {
			r.err = cmp.Or(r.err, lacking("blob", t.digest, t.err))
		}
		return false, d.dropFiles(t.digest, t.err)
	case wrong && t.suspect:
		t.suspect = false
	default:
		t.sources, t.suspect = t.sources[1:], !wrong
	}
	return !last, nil
}

// span is pieces of one blob that are fetched in one request.
type span struct {
	*transfer
	first, end int
}

// pass makes one attempt at each transfer, largest first, under one limit for each host.
func (d *download) pass(ctx context.Context, todo []*transfer) error {
	byHost := map[string][]*transfer{}
	for _, t := range todo {
		t.verifier, t.filled, t.hashed, t.hashing, t.err = t.digest.Verifier(), make([]bool, len(t.pieces)), 0, false, nil
		byHost[t.sources[0].Host()] = append(byHost[t.sources[0].Host()], t)
	}
	errStop := errors.New("a blob has failed for good")
	err := inParallel(ctx, len(byHost), slices.Collect(maps.Keys(byHost)), func(ctx context.Context, host string) error {
		jobs := d.client.registry.Jobs()
		if host == "" {
			jobs = 2
		}
		return inParallel(ctx, jobs, spans(ctx, byHost[host]), func(ctx context.Context, s span) error {
			err := d.fetch(ctx, s)
			if errors.As(err, new(archive.WriteError)) {
				return err
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.err = cmp.Or(s.err, err); err != nil && s.lastChance() && !d.opts.KeepGoing {
				return errStop
			}
			return nil
		})
	})
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

// spans cuts the transfers from one host into requests. A host that ignores Range would send a blob once for
// each of its pieces, so that is found out first.
func spans(ctx context.Context, transfers []*transfer) (all []span) {
	ranges := sync.OnceValue(func() bool {
		_, ranges, err := transfers[0].sources[0].Probe(ctx)
		return ranges || err != nil
	})
	for _, t := range transfers {
		step := len(t.pieces)
		if step > 1 && ranges() {
			step = 1
		}
		for i := 0; i < len(t.pieces); i += step {
			all = append(all, span{t, i, i + step})
		}
	}
	return all
}

func (d *download) fetch(ctx context.Context, s span) (err error) {
	buffer := archive.Buffers.Get().(*[archive.BufferSize]byte)
	defer archive.Buffers.Put(buffer)
	var body io.ReadCloser
	var position int64
	for i := s.first; i < s.end; i++ {
		piece := s.pieces[i]
		// The piece that is next to be hashed is hashed as it passes; the others are read back from the page cache.
		s.mu.Lock()
		failed, inline := s.err != nil, s.hashed == i && !s.hashing
		s.hashing = s.hashing || inline
		s.mu.Unlock()
		if failed {
			return nil
		}
		hash := io.Discard
		if inline {
			hash = s.verifier
			if err := piece.CopyTo(hash, buffer[:]); err != nil {
				return err
			}
		}
		if from := piece.At + piece.Done; piece.Done < piece.Size {
			if body == nil {
				last := s.pieces[s.end-1]
				if body, err = s.sources[0].Open(ctx, from, last.At+last.Size, s.size); err != nil {
					return err
				}
				defer body.Close()
			} else if _, err := io.CopyN(io.Discard, body, from-position); err != nil {
				return err
			}
			if err := d.fill(ctx, s.sources[0], piece, body, hash, buffer[:]); err != nil {
				return err
			}
			position = piece.At + piece.Size
		}
		if err := s.finish(i, inline, buffer[:]); err != nil {
			return err
		}
	}
	return nil
}

func (d *download) fill(ctx context.Context, from source, piece *archive.Piece, body io.Reader, hash io.Writer, buffer []byte) error {
	for piece.Done < piece.Size {
		// Small reads are gathered, since each write costs two system calls; what a kill can lose stays small.
		want := buffer[:min(int64(len(buffer)), piece.Size-piece.Done)]
		n, readErr := io.ReadAtLeast(body, want, min(len(want), len(buffer)/4))
		if _, err := piece.Write(buffer[:n]); err != nil {
			return err
		}
		_, _ = hash.Write(buffer[:n]) // a hash never fails
		if d.meter.add(int64(n)); from.Host() != "" {
			atomic.AddInt64(d.fetched, int64(n))
		}
		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			return errWrongBytes
		} else if err := cmp.Or(readErr, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// finish notes that a piece is filled, and hashes on as far as the pieces are.
func (t *transfer) finish(i int, hashed bool, buffer []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.filled[i] = true; hashed {
		t.hashed++
	} else if t.hashing {
		return nil
	}
	for t.hashing = true; t.hashed < len(t.pieces) && t.filled[t.hashed]; t.hashed++ {
		piece := t.pieces[t.hashed]
		t.mu.Unlock()
		err := piece.CopyTo(t.verifier, buffer)
		if t.mu.Lock(); err != nil {
			return err
		}
	}
	if t.hashing = false; t.hashed == len(t.pieces) && !t.verifier.Verified() {
		return errWrongBytes
	}
	return nil
}
