package mirror_test

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// fault handles a request in a registry's place. It may pass it on to next.
type fault func(w http.ResponseWriter, req *http.Request, next http.Handler)

// link is a proxy before a registry that counts bytes and injects a fault.
type link struct {
	fault    atomic.Pointer[fault]
	down, up atomic.Int64
}

func (l *link) options() registrytest.Options {
	return registrytest.Options{Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			req.Body = &tappedBody{req.Body, func(n int) error { l.up.Add(int64(n)); return nil }}
			w = &tappedResponse{w, func(n int) { l.down.Add(int64(n)) }}
			if f := l.fault.Load(); f != nil && *f != nil {
				(*f)(w, req, next)
			} else {
				next.ServeHTTP(w, req)
			}
		})
	}}
}

func (l *link) set(f fault) {
	l.fault.Store(&f)
	l.down.Store(0)
	l.up.Store(0)
}

type tappedResponse struct {
	http.ResponseWriter
	before func(n int)
}

func (t *tappedResponse) Write(p []byte) (int, error) {
	t.before(len(p))
	return t.ResponseWriter.Write(p)
}

type tappedBody struct {
	io.ReadCloser
	after func(n int) error
}

func (t *tappedBody) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if failure := t.after(n); failure != nil {
		return 0, failure
	}
	return n, err
}

// midBody calls act once, when a response has got past the given size.
func midBody(size int, act func(*http.Request)) fault {
	var once atomic.Bool
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		sent := 0
		next.ServeHTTP(&tappedResponse{w, func(n int) {
			sent += n
			if sent > size && !once.Swap(true) {
				act(req)
			}
		}}, req)
	}
}

func cut(*http.Request) { panic(http.ErrAbortHandler) }

func stall(req *http.Request) {
	<-req.Context().Done()
	cut(req)
}

func ignoringRange(f fault) fault {
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		req.Header.Del("Range")
		f(w, req, next)
	}
}

// everyNth answers some requests with a status.
func everyNth(n int64, status int) fault {
	var seen atomic.Int64
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if seen.Add(1)%n == 0 {
			w.WriteHeader(status)
			return
		}
		next.ServeHTTP(w, req)
	}
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"errors":[{"code":%q,"message":%q}]}`, code, message)
}
