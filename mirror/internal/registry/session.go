package registry

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/opencontainers/go-digest"
)

// uploadsPath is where a POST opens an upload.
const uploadsPath = "/blobs/uploads/"

// Session is an upload that a registry has opened.
type Session struct {
	location string
	minChunk int64
}

// sessionFrom reads where an upload goes on. Each response may move it.
func sessionFrom(response *http.Response) (*Session, error) {
	location, err := response.Location()
	if err != nil {
		return nil, errorf("%s opened an upload and gave no address for it", response.Request.URL.Host)
	}
	minChunk, _ := strconv.ParseInt(response.Header.Get("OCI-Chunk-Min-Length"), 10, 64) // most registries state none
	return &Session{location: location.String(), minChunk: minChunk}, nil
}

func (r Repository) sessionRequest(method string, session *Session) *request {
	request := r.request(method, "")
	request.target = session.location
	return request
}

// Begin opens an upload, which proves the right to push.
func (r Repository) Begin(ctx context.Context) (*Session, error) {
	got, err := r.client.fetch(ctx, r.request(http.MethodPost, uploadsPath), "an upload to "+r.String(), maxErrorBody)
	if err != nil {
		return nil, err
	}
	return sessionFrom(got.Response)
}

// Cancel drops an upload. Registries collect those that are left open, so a failure does not matter.
func (r Repository) Cancel(ctx context.Context, session *Session) {
	_, _ = r.client.sendForHeaders(ctx, r.sessionRequest(http.MethodDelete, session))
}

// Mount asks the registry to take a blob from another of its repositories, and reports whether it did.
func (r Repository) Mount(ctx context.Context, blob digest.Digest, from Repository) (bool, error) {
	query := url.Values{"mount": {blob.String()}, "from": {from.path}}
	request := r.request(http.MethodPost, uploadsPath+"?"+query.Encode())
	request.scopes = append(request.scopes, "repository:"+from.path+":pull")
	got, err := r.client.fetch(ctx, request, "a mount of "+r.blobName(blob), maxErrorBody)
	if Refused(err) {
		return false, nil // Harbor answers 401 for a source that it does not know
	}
	if err != nil {
		return false, err
	}
	if got.StatusCode == http.StatusCreated {
		return true, nil
	}
	// A registry that does not mount the blob opens an upload instead.
	if session, err := sessionFrom(got.Response); err == nil {
		r.Cancel(ctx, session)
	}
	return false, nil
}
