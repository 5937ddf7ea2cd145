package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	blobType = "application/octet-stream"
	// pullBuffer is the memory that each pull in flight takes: 200 of them need 25 MiB.
	pullBuffer = 128 << 10
)

var pullBuffers = sync.Pool{New: func() any { return new([pullBuffer]byte) }}

// blobCheck is what is known of one blob's hash.
type blobCheck struct {
	sound   atomic.Bool
	hashing sync.Mutex // held by the request that hashes the blob for the others
}

func (h *Handler) checkOf(blob digest.Digest) *blobCheck {
	check, _ := h.checks.LoadOrStore(blob, &blobCheck{})
	return check.(*blobCheck)
}

func (h *Handler) serveBlob(resp *response, req *http.Request, wanted resource) {
	size, err := wanted.repository.BlobSize(req.Context(), wanted.digest())
	if errors.Is(err, oci.ErrNotFound) {
		resp.fail(http.StatusNotFound, "BLOB_UNKNOWN", "the blob %.400s is not in the bundles", wanted.name)
		return
	}
	if err != nil {
		failDamagedBlob(resp, err)
		return
	}

	blob := v1.Descriptor{Digest: wanted.digest(), Size: size}
	h.send(resp, req, &blobPull{repository: wanted.repository, blob: blob, distrust: h.opts.Distrust})
}

func (h *Handler) send(resp *response, req *http.Request, pull *blobPull) {
	pull.ctx = req.Context()
	pull.check = h.checkOf(pull.blob.Digest)
	var err error
	if wantsWholeBlob(req) {
		err = pull.sendWhole(resp)
	} else {
		err = pull.sendPart(resp, req)
	}
	clientGone := resp.clientGone || errors.Is(err, context.Canceled)
	if err != nil && !clientGone {
		pull.check.sound.Store(false)
		failDamagedBlob(resp, err)
	}
}

func wantsWholeBlob(req *http.Request) bool {
	isConditional := req.Header.Get("Range") != "" || req.Header.Get("If-None-Match") != ""
	return req.Method == http.MethodGet && !isConditional
}

func failDamagedBlob(resp *response, damage error) {
	err := fmt.Errorf("the blob %w", damage)
	if resp.outcome.Bytes == 0 {
		resp.failInternally(err)
		return
	}
	// The response is left short of its length, so the connection is closed and the client sees a failure.
	resp.outcome.Problem = err.Error()
}

// blobPull is one request for a blob.
type blobPull struct {
	ctx        context.Context
	repository oci.Repository
	blob       v1.Descriptor
	check      *blobCheck
	distrust   bool
}

func (p *blobPull) sendWhole(resp *response) error {
	resp.describe(p.blob.Digest, blobType)
	resp.Header().Set("Accept-Ranges", "bytes")
	resp.Header().Set("Content-Length", strconv.FormatInt(p.blob.Size, 10))
	if p.distrust {
		return p.copyChecked(resp)
	}
	if p.check.sound.Load() {
		return p.copyUnchecked(resp)
	}
	// When every node pulls a blob at once, one hash of it is enough.
	isFirst := p.check.hashing.TryLock()
	if !isFirst {
		return p.copyUnchecked(resp)
	}
	defer p.check.hashing.Unlock()
	return p.copyChecked(resp)
}

// sendPart answers a HEAD, a range or a conditional request.
func (p *blobPull) sendPart(resp *response, req *http.Request) error {
	if p.distrust && req.Method == http.MethodGet {
		if err := p.hashOnce(); err != nil {
			return err
		}
	}
	resp.describe(p.blob.Digest, blobType)
	ranges := &rangeReader{pull: p}
	defer ranges.close()
	http.ServeContent(resp, req, "", time.Time{}, io.NewSectionReader(ranges, 0, p.blob.Size))
	return nil
}

// hashOnce hashes the whole blob, unless another request has.
func (p *blobPull) hashOnce() error {
	p.check.hashing.Lock()
	defer p.check.hashing.Unlock()
	if p.check.sound.Load() {
		return nil
	}
	return p.copyChecked(discardUntilDone{p.ctx})
}

func (p *blobPull) copyChecked(w io.Writer) error {
	body, err := oci.OpenBlob(p.ctx, p.repository, p.blob)
	if err != nil {
		return err
	}
	if err := copyAndClose(w, body); err != nil {
		return err
	}
	p.check.sound.Store(true)
	return nil
}

func (p *blobPull) copyUnchecked(w io.Writer) error {
	body, err := p.repository.Open(p.ctx, p.blob, 0, p.blob.Size)
	if err != nil {
		return err
	}
	return copyAndClose(w, body)
}

func copyAndClose(w io.Writer, body io.ReadCloser) error {
	defer body.Close()
	buffer := pullBuffers.Get().(*[pullBuffer]byte)
	defer pullBuffers.Put(buffer)
	_, err := io.CopyBuffer(w, body, buffer[:])
	return err
}

// discardUntilDone is io.Discard for a copy that must end with its request.
type discardUntilDone struct {
	ctx context.Context
}

func (d discardUntilDone) Write(p []byte) (int, error) { return len(p), d.ctx.Err() }
