package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	// FallbackChunk is under the limits of common proxies (Cloudflare's is 100 MB) and over S3's least part of 5 MiB.
	FallbackChunk = 16 << 20
	// minChunk is well under nginx's default limit of 1 MiB, the lowest in common use.
	minChunk = 16 << 10
	// cutsBeforeChunks is how often a whole upload may break before it is sent in chunks, which can be resumed.
	cutsBeforeChunks = 2
)

// Session is an upload that a registry has opened.
type Session struct {
	location string
	minChunk int64
}

func newSession(response *http.Response) (*Session, error) {
	location, err := response.Location()
	if err != nil {
		return nil, &Error{Message: response.Request.URL.Host + " opened an upload and gave no address for it"}
	}
	least, _ := strconv.ParseInt(response.Header.Get("OCI-Chunk-Min-Length"), 10, 64) // most registries state none
	return &Session{location.String(), least}, nil
}

func (r Repository) at(method string, s *Session) *request {
	request := r.request(method, "")
	request.target = s.location
	return request
}

// Begin opens an upload, which proves the right to push.
func (r Repository) Begin(ctx context.Context) (*Session, error) {
	response, _, err := r.client.fetch(ctx, r.request(http.MethodPost, "/blobs/uploads/"), "an upload to "+r.String(), maxErrorBody)
	if err != nil {
		return nil, err
	}
	return newSession(response)
}

// Cancel drops an upload. Registries collect those that are left open, so a failure does not matter.
func (r Repository) Cancel(ctx context.Context, s *Session) {
	if response, err := r.client.send(ctx, r.at(http.MethodDelete, s)); err == nil {
		discard(response)
	}
}

// Mount asks the registry to take a blob from another of its repositories, and reports whether it did.
func (r Repository) Mount(ctx context.Context, d digest.Digest, from Repository) (bool, error) {
	request := r.request(http.MethodPost, "/blobs/uploads/?"+url.Values{"mount": {d.String()}, "from": {from.path}}.Encode())
	request.scopes = append(request.scopes, "repository:"+from.path+":pull")
	response, _, err := r.client.fetch(ctx, request, "a mount of "+r.blobName(d), maxErrorBody)
	if err != nil {
		// Harbor answers 401 for a source that it does not know.
		if Refused(err) {
			err = nil
		}
		return false, err
	}
	if response.StatusCode == http.StatusCreated {
		return true, nil
	}
	if s, err := newSession(response); err == nil {
		r.Cancel(ctx, s)
	}
	return false, nil
}

// PutManifest stores a manifest under a tag or its digest. It reports whether the registry lists referrers itself.
func (r Repository) PutManifest(ctx context.Context, version string, m *oci.Manifest) (listed bool, err error) {
	request, what := r.manifestRequest(http.MethodPut, version)
	request.setBody(m.MediaType, m.Raw)
	response, _, err := r.client.fetch(ctx, request, what, oci.MaxManifest)
	if err != nil {
		return false, err
	}
	stored := digest.Digest(response.Header.Get("Docker-Content-Digest"))
	if stored.Validate() == nil && stored.Algorithm().FromBytes(m.Raw) != stored {
		return false, &Error{Message: fmt.Sprintf("%s changed %s as it stored it, to %s", r.Host(), what, stored), Hint: "turn off the registry's conversion of manifests; pins and signatures need the same bytes"}
	}
	return response.Header.Get("OCI-Subject") != "", nil
}

// Upload is a blob to push.
type Upload struct {
	Digest  digest.Digest
	Size    int64
	Content io.ReaderAt
	Chunk   int64    // the most to send in one request; 0 sends it whole, if the registry takes that
	Session *Session // an open one to use, if there is one
}

// Push uploads a blob. After a failure it goes on from what the registry has kept, and it falls back to
// chunks where a proxy refuses or cuts large bodies.
func (r Repository) Push(ctx context.Context, blob Upload) error {
	u := &uploader{Repository: r, Upload: blob}
	p := r.client.patience(r.host, "the upload of "+r.blobName(blob.Digest))
	// A session that was opened beforehand may have run out.
	mayBeLost := blob.Session != nil
	for furthest, cuts, repeated := int64(0), 0, false; ; {
		err := u.attempt(ctx)
		e, ok := errors.AsType[*Error](err)
		if !ok {
			return err
		}
		if u.offset > furthest {
			furthest, mayBeLost = u.offset, true
			p.progress()
		}
		if e.Status == 0 || e.Status == http.StatusGatewayTimeout || e.Status == http.StatusRequestTimeout {
			cuts++
		}
		switch {
		case e.Status == http.StatusRequestEntityTooLarge && u.sent > max(minChunk, u.least):
			r.host.mu.Lock()
			u.Chunk = max(min(u.sent/4, FallbackChunk, cmp.Or(r.host.chunk, FallbackChunk)), minChunk)
			r.host.chunk = u.Chunk
			r.host.mu.Unlock()
		case e.Status == http.StatusRequestEntityTooLarge:
			e.Hint = "raise the limit on request bodies in the proxy before the registry (client_max_body_size in nginx)"
			return e
		case repeated && !e.passing:
		case mayBeLost && (e.Status == http.StatusNotFound || e.Status == http.StatusRequestedRangeNotSatisfiable || e.Code == "BLOB_UPLOAD_INVALID"):
			u.Session, mayBeLost = nil, false
		default:
			if err := p.wait(ctx, err); err != nil {
				return err
			}
			// A proxy that refuses a body may close the connection before its answer can be read.
			if cuts >= cutsBeforeChunks && u.sent > 16*minChunk {
				u.Chunk, cuts = min(u.sent/4, FallbackChunk), 0
			}
			mayBeLost = true
		}
		// These come before a body is taken, so the request can most likely be sent again as it was.
		repeated = e.Status == http.StatusServiceUnavailable || e.Status == http.StatusTooManyRequests || e.Status == http.StatusBadGateway
		u.unsure = u.unsure || !repeated
	}
}

type uploader struct {
	Repository
	Upload
	offset int64 // what the registry has confirmed
	sent   int64 // the size of the last body
	least  int64 // the smallest chunk that the registry takes
	unsure bool  // a request has failed, so the registry may have more than offset
	closed bool  // the last request would have finished the upload
}

func (u *uploader) attempt(ctx context.Context) error {
	if u.unsure {
		if done, err := u.recover(ctx); done || err != nil {
			return err
		}
	}
	if u.Session == nil {
		u.offset, u.sent = 0, 0
		response, err := u.client.send(ctx, u.request(http.MethodPost, "/blobs/uploads/"))
		if err != nil {
			return err
		}
		discard(response)
		if u.Session, err = newSession(response); err != nil {
			return err
		}
	}
	u.least = max(u.least, u.Session.minChunk)
	u.host.mu.Lock()
	chunk := min(cmp.Or(u.Chunk, u.Size), cmp.Or(u.host.chunk, u.Size))
	u.host.mu.Unlock()
	chunk = max(chunk, u.least)
	for whole := u.offset == 0 && chunk >= u.Size; !whole && u.offset < u.Size; {
		request := u.part(http.MethodPatch, min(chunk, u.Size-u.offset))
		request.header.Set("Content-Range", fmt.Sprintf("%d-%d", u.offset, u.offset+u.sent-1))
		response, err := u.client.send(ctx, request)
		if err != nil {
			return err
		}
		discard(response)
		if u.Session, err = newSession(response); err != nil {
			return err
		}
		u.offset += u.sent
	}
	request, separator := u.part(http.MethodPut, u.Size-u.offset), "?"
	if strings.Contains(request.target, "?") {
		separator = "&"
	}
	request.target += separator + "digest=" + url.QueryEscape(u.Digest.String())
	u.closed = true
	response, err := u.client.send(ctx, request)
	if err == nil {
		discard(response)
	}
	return err
}

func (u *uploader) part(method string, size int64) *request {
	request, content, offset := u.at(method, u.Session), u.Content, u.offset
	request.header = http.Header{"Content-Type": {"application/octet-stream"}}
	request.body, request.size = func() io.Reader { return io.NewSectionReader(content, offset, size) }, size
	u.sent = size
	return request
}

// recover finds out how far the upload has got. It reports whether the registry has the whole blob.
func (u *uploader) recover(ctx context.Context) (bool, error) {
	if u.closed {
		if response, err := u.client.send(ctx, u.request(http.MethodHead, "/blobs/"+u.Digest.String())); err == nil {
			discard(response)
			return true, nil
		}
	}
	if u.Session != nil {
		response, err := u.client.send(ctx, u.at(http.MethodGet, u.Session))
		if err != nil && !Refused(err) {
			return false, err
		}
		last := int64(0)
		if err == nil {
			discard(response)
			_, end, _ := strings.Cut(response.Header.Get("Range"), "-")
			last, _ = strconv.ParseInt(end, 10, 64)
		}
		// "0-0" means one byte or none, and either way little is lost by starting again.
		if last <= 0 || last >= u.Size {
			u.Cancel(ctx, u.Session)
			u.Session = nil
		} else {
			moved, _ := newSession(response)
			u.Session, u.offset = cmp.Or(moved, u.Session), last+1
		}
	}
	u.unsure, u.closed = false, false
	return false, nil
}
