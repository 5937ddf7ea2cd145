package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/opencontainers/go-digest"
)

// resumableChunk is the most that goes in one request, unless the caller says otherwise. Some registries keep only
// whole chunks of an upload that breaks off. One round trip for this much costs nothing that shows.
const resumableChunk = 256 << 20

// Upload is a blob to push.
type Upload struct {
	Digest  digest.Digest
	Size    int64
	Content io.ReaderAt // no byte of it is skipped, not even one that the registry has from an earlier run
	Chunk   int64       // the most to send in one request; 0 leaves that to Push
	Session *Session    // an open one to use, if there is one
}

// Push uploads a blob. After a failure, in this run or an earlier one, it goes on from what the registry has kept.
// It falls back to smaller chunks where a proxy refuses or cuts large bodies.
func (r Repository) Push(ctx context.Context, blob Upload) error {
	u := &uploader{
		repository: r,
		blob:       blob,
		journal:    r.openJournal(blob),
		session:    blob.Session,
		chunk:      cmp.Or(blob.Chunk, resumableChunk),
		retrier:    r.client.newRetrier(r.host, "the upload of "+r.blobName(blob.Digest)),
		// A session that was opened beforehand may have run out.
		sessionMayBeLost: blob.Session != nil,
	}
	u.takeUpEarlierRun(ctx)
	err := u.run(ctx)
	u.journal.close(err != nil && (ctx.Err() != nil || errors.Is(err, ErrUnreachable)))
	return err
}

func (u *uploader) takeUpEarlierRun(ctx context.Context) {
	session, offset := u.journal.read()
	if session == nil {
		return
	}
	if u.session != nil {
		u.dropSession(ctx)
	}
	u.session = session
	u.offset = offset
	u.offsetInDoubt = true
	u.sessionMayBeLost = true
	u.sessionIsUnproven = true
}

func (u *uploader) run(ctx context.Context) error {
	for {
		err := u.attempt(ctx)
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			return err
		}
		if err := u.prepareRetry(ctx, failure); err != nil {
			return err
		}
	}
}

// uploader is the state of one Push.
type uploader struct {
	repository Repository
	blob       Upload
	journal    *journal

	session      *Session // nil until one is open
	offset       int64    // what the registry has confirmed
	chunk        int64    // the most to send in one request
	minChunk     int64    // the least that the registry takes in one request
	lastBodySize int64
	read         int64 // how far the content is known to have been read
	smallestPart int64 // of this session's chunks but the last; 0 until there is one

	retrier          *retrier
	furthest         int64 // the highest offset of any attempt
	cuts             int   // broken connections since the chunks last shrank
	offsetInDoubt    bool  // a request has failed, so the registry may have more than offset
	mayBeComplete    bool  // the request that failed would have finished the upload
	sessionMayBeLost bool  // so that a refusal of the session is answered with a new one
	offsetMayBeHigh  bool  // by one, since Quay reports the next byte in place of the last
	hasTriedWhole    bool  // since the registry has refused chunks that the caller had not asked for
	resentAsItWas    bool  // this attempt repeats a request without asking what became of it

	sessionIsUnproven bool // it is an earlier run's, and has taken no chunk in this one
	failedResumes     int  // of that session
}

// attempt takes the upload from where it stands to its end, or to the next failure.
func (u *uploader) attempt(ctx context.Context) error {
	if u.offsetInDoubt {
		if u.mayBeComplete && u.registryHasBlob(ctx) {
			return nil
		}
		if err := u.findOffset(ctx); err != nil {
			return err
		}
	}
	if u.session == nil {
		if err := u.openSession(ctx); err != nil {
			return err
		}
	}
	u.journal.write(u.session, u.offset)
	if err := u.readUpToOffset(ctx); err != nil {
		return err
	}
	if err := u.sendChunks(ctx); err != nil {
		return err
	}
	return u.finish(ctx)
}

// readUpToOffset passes over what an earlier run has sent.
func (u *uploader) readUpToOffset(ctx context.Context) error {
	const step = 1 << 20
	for u.read < u.offset {
		n, err := io.Copy(io.Discard, io.NewSectionReader(u.blob.Content, u.read, min(step, u.offset-u.read)))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		u.read += n
	}
	return nil
}

func (u *uploader) openSession(ctx context.Context) error {
	u.sessionIsUnproven = false
	u.offset = 0
	u.lastBodySize = 0
	u.smallestPart = 0
	u.offsetMayBeHigh = false
	return u.sendInSession(ctx, u.repository.request(http.MethodPost, uploadsPath))
}

// sendChunks sends all that is left, unless the whole blob fits in the request that finishes the upload.
func (u *uploader) sendChunks(ctx context.Context) error {
	u.minChunk = max(u.minChunk, u.session.minChunk)
	chunk := max(u.repository.host.limitBody(u.chunk), u.minChunk)
	if u.offset == 0 && chunk >= u.blob.Size {
		return nil
	}
	for u.offset < u.blob.Size {
		size := min(chunk, u.blob.Size-u.offset)
		patch := u.bodyRequest(http.MethodPatch, size)
		patch.header.Set("Content-Range", fmt.Sprintf("%d-%d", u.offset, u.offset+size-1))
		u.lastBodySize = size
		if err := u.sendInSession(ctx, patch); err != nil {
			return err
		}
		u.advance(size)
	}
	return nil
}

// advance notes a chunk that the registry has taken.
func (u *uploader) advance(size int64) {
	u.sessionIsUnproven = false
	u.offset += size
	u.read = max(u.read, u.offset)
	u.offsetMayBeHigh = false
	u.cuts = 0
	if u.offset < u.blob.Size {
		u.smallestPart = min(size, cmp.Or(u.smallestPart, size))
	}
	u.journal.write(u.session, u.offset)
}

// finish sends the digest, with any bytes that are left.
func (u *uploader) finish(ctx context.Context) error {
	put := u.bodyRequest(http.MethodPut, u.blob.Size-u.offset)
	// The registry's own query may be signed, so it is added to and never encoded again.
	separator := "?"
	if strings.Contains(put.target, "?") {
		separator = "&"
	}
	put.target += separator + "digest=" + url.QueryEscape(u.blob.Digest.String())
	u.lastBodySize = put.size
	u.mayBeComplete = true
	_, err := u.send(ctx, put)
	return err
}

// bodyRequest returns a request that holds the next size bytes of the blob.
func (u *uploader) bodyRequest(method string, size int64) *request {
	offset := u.offset
	request := u.repository.sessionRequest(method, u.session)
	request.header = http.Header{"Content-Type": {"application/octet-stream"}}
	request.body = func() io.Reader { return io.NewSectionReader(u.blob.Content, offset, size) }
	request.size = size
	return request
}

// sendInSession sends a request whose response says where the upload goes on.
func (u *uploader) sendInSession(ctx context.Context, r *request) error {
	response, err := u.send(ctx, r)
	if err != nil {
		return err
	}
	u.session, err = sessionFrom(response)
	return err
}

func (u *uploader) send(ctx context.Context, r *request) (*http.Response, error) {
	return u.repository.client.sendForHeaders(ctx, r)
}
