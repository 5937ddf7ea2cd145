package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/opencontainers/go-digest"
	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/oci"
)

// BufferSize makes system calls few, and stays in a processor's cache between a read, a hash and a write.
const BufferSize = 256 << 10

// Buffers holds buffers of BufferSize.
var Buffers = sync.Pool{New: func() any { return new([BufferSize]byte) }}

// Damage is the error for a manifest or a blob that a bundle should hold and cannot give.
type Damage struct {
	Digest digest.Digest
	Bundle string
	How    string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s in %s %s", oci.Short(d.Digest), d.Bundle, d.How)
}

func (r *Reader) lost(d digest.Digest) error { return &Damage{d, r.Name, "is missing or cut off"} }

// Entry returns what the table of contents says of a manifest or a blob.
func (r *Reader) Entry(d digest.Digest) (Entry, bool) {
	i, ok := r.byDigest[d]
	if !ok {
		return Entry{}, false
	}
	return r.Entries[i], true
}

// Manifest returns a manifest, checked against its digest.
func (r *Reader) Manifest(d digest.Digest) (*oci.Manifest, error) {
	if m, ok := r.manifests.Load(d); ok {
		return m.(*oci.Manifest), nil
	}
	raw, err := r.RawManifest(d)
	if err != nil {
		return nil, err
	}
	m, err := oci.Parse(raw, d)
	if err == nil {
		r.manifests.Store(d, m)
	}
	return m, err
}

// RawManifest is Manifest without the parsing, and keeps nothing in memory.
func (r *Reader) RawManifest(d digest.Digest) ([]byte, error) {
	if r.stream != nil {
		if err := r.stream.readManifests(); err != nil {
			return nil, err
		}
	}
	if e, ok := r.Entry(d); !ok || e.Kind != Manifest {
		return nil, r.lost(d)
	}
	content, err := r.Open(d)
	if err != nil {
		return nil, err
	}
	raw := make([]byte, content.Size)
	_, err = content.ReadAt(raw, 0)
	return raw, err
}

// Seekable reports whether Open can give any blob at any time.
func (r *Reader) Seekable() bool { return r.stream == nil }

// Open returns a manifest or a blob. Of a stream, it can return only manifests.
func (r *Reader) Open(d digest.Digest) (*Content, error) {
	e, ok := r.Entry(d)
	switch {
	case ok && e.Data != nil:
		return r.content(e, bytes.NewReader(e.Data)), nil
	case !ok || e.Offset == 0 || r.stream != nil:
		return nil, r.lost(d)
	}
	return r.content(e, io.NewSectionReader(r.volumes, e.Offset, e.Size)), nil
}

// Each calls visit for the wanted entries, largest blobs first, up to jobs at a time. It gives visit the
// content or the damage. An error from visit ends it. A stream can be gone through once.
func (r *Reader) Each(ctx context.Context, jobs int, want func(Entry) bool, visit func(context.Context, Entry, *Content, error) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	if r.stream != nil {
		err := r.stream.each(inner, group, want, visit)
		if failed := group.Wait(); failed != nil {
			return failed
		}
		return err
	}
	for _, e := range r.Entries {
		if want(e) && inner.Err() == nil {
			group.Go(func() error {
				content, err := r.Open(e.Digest)
				return visit(inner, e, content, err)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Content is a manifest or a blob that is hashed as it is first read, from the start onward. The read that would
// give its last byte fails if the hash is wrong, so no reader ever gets the whole of a damaged blob.
type Content struct {
	Size int64
	// Raw reads without checking.
	Raw io.ReaderAt
	// Once is set if reads can go back by no more than Rewind.
	Once bool
	// OnRead, if set, is told of bytes as they are first read.
	OnRead func(int64)

	digest   digest.Digest
	bundle   string
	mu       sync.Mutex
	verifier digest.Verifier
	hashed   int64
}

// NewContent returns content that comes from somewhere other than a bundle.
func NewContent(d digest.Digest, size int64, raw io.ReaderAt, from string) *Content {
	return &Content{Size: size, Raw: raw, digest: d, bundle: from, verifier: d.Verifier()}
}

func (r *Reader) content(e Entry, raw io.ReaderAt) *Content {
	return NewContent(e.Digest, e.Size, raw, r.Name)
}

// ReadAt implements io.ReaderAt, for reads within the size that leave no gap.
func (c *Content) ReadAt(p []byte, offset int64) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if offset > c.hashed || offset+int64(len(p)) > c.Size {
		return 0, fmt.Errorf("a read of %s at %d is out of order", oci.Short(c.digest), offset)
	}
	if n, err := c.Raw.ReadAt(p, offset); n < len(p) {
		if errors.Is(err, errRewind) || errors.Is(err, context.Canceled) {
			return 0, err
		} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, &Damage{c.digest, c.bundle, "is cut off"}
		}
		return 0, &Damage{c.digest, c.bundle, "cannot be read: " + err.Error()}
	}
	if fresh := offset + int64(len(p)) - c.hashed; fresh > 0 {
		_, _ = c.verifier.Write(p[c.hashed-offset:]) // a hash never fails
		c.hashed += fresh
		if c.OnRead != nil {
			c.OnRead(fresh)
		}
	}
	if c.hashed == c.Size && !c.verifier.Verified() {
		return 0, &Damage{c.digest, c.bundle, "does not match its digest"}
	}
	return len(p), nil
}

// CopyTo writes the whole content to w.
func (c *Content) CopyTo(ctx context.Context, w io.Writer) error {
	buffer := Buffers.Get().(*[BufferSize]byte)
	defer Buffers.Put(buffer)
	for at := int64(0); at < c.Size; {
		n, err := c.ReadAt(buffer[:min(BufferSize, c.Size-at)], at)
		if err == nil {
			_, err = w.Write(buffer[:n])
		}
		if err != nil {
			return err
		}
		if at += int64(n); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
