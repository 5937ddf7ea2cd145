package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/opencontainers/go-digest"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/airgap-tools/airgap/internal/hint"
)

const (
	// maxHeld is the size up to which blobs from a pipe are held in memory, so that several move at once.
	maxHeld = 4 * mebibyte
	// heldBudget is the memory for all of those.
	heldBudget = 16 * mebibyte
	// maxStreamManifests bounds the manifests of a bundle from a pipe, which are all held in memory.
	maxStreamManifests = 512 * mebibyte
)

// stream is a bundle that can be read only once, in order.
type stream struct {
	bundle  *Reader
	in      io.Reader
	archive *tar.Reader // reads from in
	// loadManifests is holdManifests, done once.
	loadManifests func() error

	ahead *Entry // whose header has been read, and not yet its content
	end   error  // why there is no more: io.EOF, or a fault
	seen  []bool // for each of the bundle's entries

	memory *semaphore.Weighted // for blobs that are held
	ring   []byte              // for one large blob after another
}

// OpenStream reads the head of a bundle from a pipe.
func OpenStream(name string, in io.Reader) (*Reader, error) {
	r := &Reader{Name: name}
	buffered := bufio.NewReaderSize(in, BufferSize)
	r.tap = &frameTap{in: buffered, frame: digest.Canonical.Digester()}
	archive, err := r.readHead(r.tap)
	if err != nil {
		return nil, err
	}
	r.stream = &stream{
		bundle:  r,
		in:      buffered,
		archive: archive,
		seen:    make([]bool, len(r.Entries)),
		memory:  semaphore.NewWeighted(heldBudget),
	}
	r.stream.loadManifests = sync.OnceValue(r.stream.holdManifests)
	return r, nil
}

// next returns the entry whose content comes next, or nil at the end.
func (s *stream) next() *Entry {
	entry := s.ahead
	s.ahead = nil
	if entry == nil && s.end == nil {
		entry, s.end = s.readHeader()
	}
	return entry
}

// readHeader returns io.EOF at the end of a sound tar.
func (s *stream) readHeader() (*Entry, error) {
	header, err := s.bundle.nextFile(s.archive)
	if err != nil {
		return nil, s.explainEnd(err)
	}
	i, err := s.bundle.indexOf(header)
	if err != nil {
		return nil, err
	}
	if s.seen[i] {
		return nil, s.bundle.altered("it holds %s twice", header.Name)
	}
	s.seen[i] = true
	return &s.bundle.Entries[i], nil
}

func (s *stream) explainEnd(reason error) error {
	if errors.Is(reason, io.ErrUnexpectedEOF) {
		return hint.Errorf("%s is truncated: it ends before its %d bytes", s.bundle.Name, s.bundle.Size).
			WithFix("send the whole bundle again")
	}
	if !errors.Is(reason, io.EOF) {
		return s.bundle.altered("%v", reason)
	}
	if err := s.bundle.checkZeros(s.in); err != nil {
		return err
	}
	return io.EOF
}

// holdManifests reads up to the first blob, and keeps each manifest in its entry.
func (s *stream) holdManifests() error {
	var total int64
	for {
		entry := s.next()
		if entry == nil || entry.Kind != Manifest {
			s.ahead = entry
			return nil
		}
		total += entry.Size
		if total > maxStreamManifests {
			return hint.Errorf("the manifests in %s are over the limit of %d MiB for a pipe",
				s.bundle.Name, maxStreamManifests/mebibyte).WithFix("give the bundle as a file")
		}
		// One that is cut off is found as such when it is read.
		entry.Data, _ = io.ReadAll(s.archive)
	}
}

// each is Reader.Each for a stream.
func (s *stream) each(ctx context.Context, jobs int, want func(Entry) bool, visit Visitor) error {
	if err := s.loadManifests(); err != nil {
		return err
	}
	defer func() { s.ring = nil }() // the next bundle makes its own
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	err := s.visitInOrder(ctx, group, want, visit)
	// A visit that fails in the group cancels the reading, so its error is the cause.
	if cause := group.Wait(); cause != nil {
		return cause
	}
	return err
}

// visitInOrder visits the blobs as they come, and then the entries that are left.
func (s *stream) visitInOrder(ctx context.Context, group *errgroup.Group, want func(Entry) bool, visit Visitor) error {
	for entry := s.next(); entry != nil; entry = s.next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !want(*entry) {
			continue
		}
		if err := s.visitBlob(ctx, group, *entry, visit); err != nil {
			return err
		}
	}
	if err := s.visitManifestsAndMissing(ctx, want, visit); err != nil {
		return err
	}
	if !errors.Is(s.end, io.EOF) {
		s.bundle.Short = s.end
	}
	return nil
}

// visitBlob leaves a small blob to the group, so that the pipe can be read on meanwhile.
func (s *stream) visitBlob(ctx context.Context, group *errgroup.Group, entry Entry, visit Visitor) error {
	if entry.Size > maxHeld {
		return s.visitLargeBlob(ctx, entry, visit)
	}
	if err := s.memory.Acquire(ctx, entry.Size); err != nil {
		return err
	}
	data := make([]byte, entry.Size)
	n, _ := io.ReadFull(s.archive, data) // one that is cut off is found as such when it is read
	group.Go(func() error {
		defer s.memory.Release(entry.Size)
		return visit(ctx, entry, s.bundle.content(entry, bytes.NewReader(data[:n])), nil)
	})
	return nil
}

func (s *stream) visitLargeBlob(ctx context.Context, entry Entry, visit Visitor) error {
	if s.ring == nil {
		s.ring = make([]byte, Rewind)
	}
	content := s.bundle.content(entry, &window{in: s.archive, ring: s.ring})
	content.ForwardOnly = true
	// A request that has been given up may still be reading.
	defer content.detach()
	return visit(ctx, entry, content, nil)
}

func (s *stream) visitManifestsAndMissing(ctx context.Context, want func(Entry) bool, visit Visitor) error {
	for i, entry := range s.bundle.Entries {
		cameAsBlob := s.seen[i] && entry.Kind != Manifest
		if cameAsBlob || !want(entry) {
			continue
		}
		if err := s.bundle.openAndVisit(ctx, entry, visit); err != nil {
			return err
		}
	}
	return nil
}
