package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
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

	fix string // that of the failed read, if it had one
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s in %s %s", oci.Short(d.Digest), d.Bundle, d.How)
}

// Hint returns what the user can do about it, or "".
func (d *Damage) Hint() string { return d.fix }

// Content is a manifest or a blob that is hashed as it is first read, from the start onward. The read that would
// give its last byte fails if the hash is wrong, so no reader ever gets the whole of a damaged blob.
type Content struct {
	Size int64
	// Raw reads without checking.
	Raw io.ReaderAt
	// ForwardOnly is set for content from a stream, where a read can go back by no more than Rewind bytes.
	ForwardOnly bool
	// OnRead, if set, is told of bytes as they are first read.
	OnRead func(int64)

	digest digest.Digest
	from   string // names its place for messages

	mu       sync.Mutex
	verifier digest.Verifier
	hashed   int64
}

// NewContent returns content that is read from raw. from names that place for messages.
func NewContent(d digest.Digest, size int64, raw io.ReaderAt, from string) *Content {
	return &Content{Size: size, Raw: raw, digest: d, from: from, verifier: d.Verifier()}
}

// ReadAt implements io.ReaderAt, for reads within the size that skip no byte.
func (c *Content) ReadAt(p []byte, offset int64) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	end := offset + int64(len(p))
	if offset > c.hashed || end > c.Size {
		return 0, fmt.Errorf("a read of %s at %d is out of order", oci.Short(c.digest), offset)
	}
	if n, err := c.Raw.ReadAt(p, offset); n < len(p) {
		return 0, c.explainShortRead(err)
	}
	if end > c.hashed {
		c.hash(p[c.hashed-offset:])
	}
	if c.hashed == c.Size && !c.verifier.Verified() {
		return 0, c.damage("does not match its digest")
	}
	return len(p), nil
}

func (c *Content) hash(unseen []byte) {
	_, _ = c.verifier.Write(unseen) // a hash never fails
	c.hashed += int64(len(unseen))
	if c.OnRead != nil {
		c.OnRead(int64(len(unseen)))
	}
}

func (c *Content) explainShortRead(err error) error {
	if errors.Is(err, errRewind) || errors.Is(err, context.Canceled) {
		return err // no fault of the content
	}
	if endedEarly(err) {
		return c.damage("is cut off")
	}
	return &Damage{Digest: c.digest, Bundle: c.from, How: "cannot be read: " + err.Error(), fix: hint.Fix(err)}
}

func (c *Content) damage(how string) error {
	return &Damage{Digest: c.digest, Bundle: c.from, How: how}
}

// detach makes every further read fail, so that Raw's own source can be used for something else.
func (c *Content) detach() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Raw = bytes.NewReader(nil)
}

// CopyTo writes the whole content to w.
func (c *Content) CopyTo(ctx context.Context, w io.Writer) error {
	buffer := Buffers.Get().(*[BufferSize]byte)
	defer Buffers.Put(buffer)
	for offset := int64(0); offset < c.Size; offset += BufferSize {
		part := buffer[:min(BufferSize, c.Size-offset)]
		if _, err := c.ReadAt(part, offset); err != nil {
			return err
		}
		if _, err := w.Write(part); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
