package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"time"
)

// commitRate is the slowest that a registry is expected to store a body that it has received, in bytes a second.
const commitRate = 5 << 20

// exchange is one HTTP request, which is cut off when no byte has moved for the stall time.
func (c *Client) exchange(ctx context.Context, r *request, step hop, authorization string) (*http.Response, error) {
	h := r.host
	if step.target.Host != h.address() {
		h = c.host(step.target.Host)
	}
	transport, err := h.transport()
	if err != nil {
		return nil, err
	}

	watch := startWatchdog(ctx, h.name, c.opts.Stall)
	out := r.httpRequest(step, authorization).WithContext(watch.ctx)
	if r.size > 0 {
		out.ContentLength = r.size
		out.Body = &watchedUpload{watch: watch, body: r.body(), size: r.size}
	}
	response, err := transport.RoundTrip(out)
	watch.answered.Store(true)
	watch.timer.Stop()
	if err != nil {
		defer watch.cancel(nil)
		return nil, watch.explain(err)
	}
	response.Body = &watchedBody{watch: watch, body: response.Body}
	return response, nil
}

// httpRequest returns the request for one hop, without its body.
func (r *request) httpRequest(step hop, authorization string) *http.Request {
	out := &http.Request{
		Method:   r.method,
		URL:      step.target,
		Header:   http.Header{"User-Agent": {"airgap"}},
		Response: step.redirect,
	}
	maps.Copy(out.Header, r.header)
	if authorization != "" {
		out.Header.Set("Authorization", authorization)
	} else if password, ok := step.login().Password(); ok {
		out.SetBasicAuth(step.login().Username(), password)
	}
	return out
}

var errStalled = errors.New("stalled")

// watchdog cancels a request when its timer runs out. The timer runs only while the host is being waited for.
type watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	hostName string
	stall    time.Duration
	answered atomic.Bool
	localErr atomic.Pointer[error] // a failure to read the body that is being sent
}

func startWatchdog(ctx context.Context, hostName string, stall time.Duration) *watchdog {
	w := &watchdog{hostName: hostName, stall: stall}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(stall, func() { w.cancel(errStalled) })
	return w
}

// explain finds out whose failure it was: the disk's, the caller's or the host's.
func (w *watchdog) explain(err error) error {
	if local := w.localErr.Load(); local != nil {
		return *local
	}
	cause := context.Cause(w.ctx)
	if errors.Is(cause, errStalled) {
		return networkError(w.hostName, fmt.Errorf("stalled, with no data for %s", w.stall))
	}
	if cause != nil {
		return w.ctx.Err()
	}
	return networkError(w.hostName, err)
}

// watchedUpload is the body of a request. Each read shows that the host has taken the bytes before.
type watchedUpload struct {
	watch *watchdog
	body  io.Reader
	size  int64
	sent  int64
}

func (u *watchedUpload) Read(p []byte) (int, error) {
	// A host that has answered early wants no more.
	if u.watch.answered.Load() && u.sent < u.size {
		return 0, io.ErrClosedPipe
	}
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		u.watch.localErr.Store(&err)
	}
	u.sent += int64(n)
	if !u.watch.answered.Load() {
		u.watch.timer.Reset(u.allowedSilence())
	}
	return n, err
}

func (u *watchedUpload) allowedSilence() time.Duration {
	// Socket buffers hide megabytes of progress.
	silence := 2 * u.watch.stall
	if u.sent == u.size {
		// A registry may copy a blob before it answers.
		silence += time.Duration(u.size/commitRate) * time.Second
	}
	return silence
}

func (u *watchedUpload) Close() error { return nil }

// watchedBody is the body of a response.
type watchedBody struct {
	watch *watchdog
	body  io.ReadCloser
}

// Read times only the wait for the host, so that a slow disk is not taken for a stall.
func (b *watchedBody) Read(p []byte) (int, error) {
	b.watch.timer.Reset(b.watch.stall)
	n, err := b.body.Read(p)
	b.watch.timer.Stop()
	if err == nil || err == io.EOF {
		return n, err
	}
	return n, b.watch.explain(err)
}

func (b *watchedBody) Close() error {
	defer b.watch.cancel(nil)
	return b.body.Close()
}
