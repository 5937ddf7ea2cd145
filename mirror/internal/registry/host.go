package registry

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/airgap-tools/airgap/internal/bearer"
)

// noticeEvery keeps many waiting requests from filling the screen.
const noticeEvery = 5 * time.Second

// host is one HOST[:PORT]: a registry, a token service or a store that a registry redirects to.
type host struct {
	name      string
	slots     chan struct{} // holds a value for each request in flight
	transport func() (*http.Transport, error)

	// The first request goes alone, so that the scheme and the kind of login are found out once.
	firstBegun atomic.Bool
	firstDone  chan struct{}

	withoutReferrersAPI sync.Map // its keys are the paths of repositories

	mu          sync.Mutex
	answered    bool      // any request, also one for a file
	scheme      string    // of its registry; "" until that has answered
	lastGood    time.Time // of the last answer that was not a transient failure
	down        error     // why a request gave up, with no good answer to any other meanwhile
	pausedUntil time.Time // from Retry-After
	lastNotice  time.Time
	challenge   bearer.Challenge // of the last 401, so that later requests need no 401 of their own
	tokens      map[string]*cachedToken
	maxBody     int64 // the largest that it is thought to take; 0 until it has refused one
}

// address returns where a registry's API is.
func (h *host) address() string {
	if h.name == "docker.io" {
		return "registry-1.docker.io"
	}
	return h.name
}

// awaitFirstExchange waits for the end of the host's first exchange, unless that is the caller's to make. The
// caller must call done after its own exchange, and may do so more than once.
func (h *host) awaitFirstExchange(ctx context.Context) (done func()) {
	if h.firstBegun.CompareAndSwap(false, true) {
		return sync.OnceFunc(func() { close(h.firstDone) })
	}
	select {
	case <-h.firstDone:
	case <-ctx.Done():
	}
	return func() {}
}

// acquire waits for one of the host's slots, and for the end of any pause that the host has asked for.
func (h *host) acquire(ctx context.Context) error {
	select {
	case h.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := sleep(ctx, h.pauseLeft()); err != nil {
		h.release()
		return err
	}
	return nil
}

func (h *host) release() { <-h.slots }

// pause holds back every request to the host.
func (h *host) pause(length time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pausedUntil = time.Now().Add(length)
}

func (h *host) pauseLeft() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.pausedUntil)
}

// contact is what is known about reaching a host.
type contact struct {
	answered bool
	scheme   string
	down     error
}

func (h *host) contact() contact {
	h.mu.Lock()
	defer h.mu.Unlock()
	return contact{answered: h.answered, scheme: h.scheme, down: h.down}
}

// markAnswered records the scheme in which the host's registry has answered, or "" for the answer to another request.
func (h *host) markAnswered(scheme string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered = true
	h.scheme = cmp.Or(scheme, h.scheme)
}

// markUp records a good answer.
func (h *host) markUp() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastGood = time.Now()
	h.down = nil
}

// markDown records why a request gave up, so that the others need not wait as long. It does nothing if another
// request has had a good answer since this one began to fail.
func (h *host) markDown(reason error, failingSince time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lastGood.Before(failingSince) {
		h.down = reason
	}
}

// claimNotice reports whether the caller is the one to tell the user of a wait. Nobody is told of a host that has
// never answered, since that wait is short.
func (h *host) claimNotice() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.answered || time.Since(h.lastNotice) <= noticeEvery {
		return false
	}
	h.lastNotice = time.Now()
	return true
}

func (h *host) lastChallenge() bearer.Challenge {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.challenge
}

func (h *host) setChallenge(challenge bearer.Challenge) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.challenge = challenge
}

// tokenFor returns the one place for the token of a set of scopes.
func (h *host) tokenFor(scopes []string) *cachedToken {
	key := strings.Join(scopes, " ")
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tokens[key] == nil {
		h.tokens[key] = &cachedToken{}
	}
	return h.tokens[key]
}

// limitBody returns the lesser of size and what the host is thought to take in one request.
func (h *host) limitBody(size int64) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return min(size, cmp.Or(h.maxBody, size))
}

// lowerMaxBody records that the host takes no more than size, and returns the limit that now holds.
func (h *host) lowerMaxBody(size int64) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.maxBody = min(size, cmp.Or(h.maxBody, size))
	return h.maxBody
}
