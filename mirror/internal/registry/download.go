package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// resumingReader reads part of a Source. When a response breaks off, it asks for the rest.
type resumingReader struct {
	ctx     context.Context
	source  Source
	retrier *retrier
	offset  int64 // of the next byte
	end     int64 // the offset to stop at, or unknown
	size    int64 // of the whole source, or unknown
	etag    string
	body    io.ReadCloser // nil between responses

	// These are of the last response.
	contentType string
	answered    *url.URL // where any redirects have led
}

func (r *resumingReader) Read(p []byte) (int, error) {
	if r.knowsEnd() {
		if r.offset == r.end {
			return 0, io.EOF
		}
		p = p[:min(int64(len(p)), r.end-r.offset)]
	}
	for {
		if err := r.connect(); err != nil {
			return 0, err
		}
		n, err := r.body.Read(p)
		r.offset += int64(n)
		// An error that comes with bytes can wait, since a body gives it again on the next read.
		if n > 0 || err == nil {
			r.retrier.madeProgress()
			return n, nil
		}
		if errors.Is(err, io.EOF) && !r.knowsEnd() {
			return 0, io.EOF
		}
		_ = r.Close()
		if err := r.retrier.wait(r.ctx, r.cutIfEOF(err)); err != nil {
			return 0, err
		}
	}
}

func (r *resumingReader) Close() error {
	if r.body == nil {
		return nil
	}
	body := r.body
	r.body = nil
	return body.Close()
}

func (r *resumingReader) knowsEnd() bool { return r.end >= 0 }

// cutIfEOF is for a read that needed more bytes, where the end of the body means a broken connection.
func (r *resumingReader) cutIfEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return connectionCut(r.source.Host())
	}
	return err
}

// connect makes sure that there is a body to read from.
func (r *resumingReader) connect() error {
	if r.body != nil {
		return nil
	}
	return r.retrier.run(r.ctx, r.requestRest)
}

func (r *resumingReader) requestRest() error {
	response, err := r.source.client.send(r.ctx, r.source.requestFor(r.remainingRange()))
	if err != nil {
		return err
	}
	if err := r.advanceToOffset(response); err != nil {
		_ = response.Body.Close()
		return err
	}
	r.body = response.Body
	r.etag = response.Header.Get("ETag")
	r.contentType = response.Header.Get("Content-Type")
	r.answered = response.Request.URL
	return nil
}

// remainingRange returns the Range header for what is left to read, or "" if that is the whole source.
func (r *resumingReader) remainingRange() string {
	stopsEarly := r.knowsEnd() && r.size != unknown && r.end < r.size
	if r.offset == 0 && !stopsEarly {
		return ""
	}
	if !r.knowsEnd() {
		return fmt.Sprintf("bytes=%d-", r.offset)
	}
	return fmt.Sprintf("bytes=%d-%d", r.offset, r.end-1)
}

// advanceToOffset checks that a response goes on with the same content, and reads up to the next byte that is wanted.
func (r *resumingReader) advanceToOffset(response *http.Response) error {
	got := extentOf(response)
	what := r.source.what
	bothSized := r.size >= 0 && got.total >= 0
	if bothSized && got.total != r.size {
		return errorf("%s has %d bytes, and %d were expected", what, got.total, r.size)
	}
	if got.start < 0 || got.start > r.offset {
		return errorf("%s sent another part of %s than was asked for", r.source.Host(), what)
	}
	if r.fileChanged(response) {
		return errorf("%s changed while it was being read", what).withFix("run the command again")
	}
	// A server that ignores Range starts again from the first byte.
	_, err := io.CopyN(io.Discard, response.Body, r.offset-got.start)
	return r.cutIfEOF(err)
}

// fileChanged goes by the ETag, for a file that has no digest to be checked against.
func (r *resumingReader) fileChanged(response *http.Response) bool {
	isUnsizedFile := r.source.request.forFile && r.size < 0
	isResumed := r.offset > 0
	return isUnsizedFile && isResumed && response.Header.Get("ETag") != r.etag
}
