package server

import (
	"io"
	"sync"
)

// rangeReader lets http.ServeContent read the ranges that it wants. A read that goes on where the last one ended
// shares its body, since a blob from a registry would otherwise cost a request for each buffer.
type rangeReader struct {
	pull *blobPull

	mu   sync.Mutex // ServeContent reads several ranges in a goroutine that may outlive it
	body io.ReadCloser
	next int64 // the offset that body has reached
}

func (r *rangeReader) ReadAt(buffer []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.body == nil || offset != r.next {
		r.closeBody()
		body, err := r.pull.repository.Open(r.pull.ctx, r.pull.blob, offset, r.pull.blob.Size)
		if err != nil {
			return 0, err
		}
		r.body = body
	}
	n, err := io.ReadFull(r.body, buffer)
	r.next = offset + int64(n)
	return n, err
}

func (r *rangeReader) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closeBody()
}

func (r *rangeReader) closeBody() {
	if r.body != nil {
		_ = r.body.Close() // it was only read
		r.body = nil
	}
}
