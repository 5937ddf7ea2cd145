//go:build linux

package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"
)

// distance is how far away a registry seems to be.
type distance string

const (
	near distance = "near" // plain loopback
	far  distance = "far"  // another continent, behind a network that caps each connection
)

var distances = []distance{near, far}

const (
	farDelay = 40 * time.Millisecond
	farRate  = 20e6 // bytes a second
	// idleConnections is more than any client here opens, so that the proxy never has to connect anew.
	idleConnections = 128
)

// link is the way to a server. A far one goes through a proxy, which slows the traffic and counts it.
type link struct {
	host     string
	proxy    *httptest.Server // or nil
	requests atomic.Int64
	bytes    atomic.Int64 // of bodies, in both directions
}

func newLink(to *server, d distance) *link {
	l := &link{host: to.host}
	if d == far {
		l.proxy = httptest.NewServer(l.slowProxy(to.host))
		l.host = l.proxy.Listener.Addr().String()
	}
	return l
}

func (l *link) slowProxy(host string) http.Handler {
	proxy := &httputil.ReverseProxy{
		Transport:  &http.Transport{MaxIdleConnsPerHost: idleConnections, DisableCompression: true},
		BufferPool: buffers,
		ErrorLog:   log.New(io.Discard, "", 0),
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme = "http"
			request.Out.URL.Host = host
			if request.Out.Body != nil {
				request.Out.Body = &pacedBody{ReadCloser: request.Out.Body, link: l}
			}
		},
		ModifyResponse: func(response *http.Response) error {
			response.Body = &pacedBody{ReadCloser: response.Body, link: l}
			return nil
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		l.requests.Add(1)
		time.Sleep(farDelay)
		proxy.ServeHTTP(w, request)
	})
}

// measure runs a shell command, and adds the requests that crossed the link to its usage.
func (l *link) measure(format string, args ...any) usage {
	used := run(format, args...)
	used.requests = l.requests.Swap(0)
	return used
}

func (l *link) close() {
	if l.proxy != nil {
		l.proxy.Close()
	}
}

// pacedBody is read no faster than farRate.
type pacedBody struct {
	io.ReadCloser
	link  *link
	start time.Time
	bytes float64
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.start.IsZero() {
		b.start = time.Now()
	}
	n, err := b.ReadCloser.Read(p)
	b.bytes += float64(n)
	b.link.bytes.Add(int64(n))
	due := b.start.Add(time.Duration(b.bytes / farRate * float64(time.Second)))
	time.Sleep(time.Until(due))
	return n, err
}

// buffer is large, so that the benchmark's own copying takes little of the processor.
type buffer = [256 << 10]byte

// bufferPool is an httputil.BufferPool.
type bufferPool struct{ pool sync.Pool }

var buffers = &bufferPool{pool: sync.Pool{New: func() any { return new(buffer) }}}

func (p *bufferPool) Get() []byte { return p.pool.Get().(*buffer)[:] }

func (p *bufferPool) Put(b []byte) { p.pool.Put((*buffer)(b)) }
