package registry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 15 * time.Second
	// maxDoublings takes firstBackoff past maxBackoff, and keeps the shift from overflowing.
	maxDoublings = 20
	// maxRetryAfter is how long a host may keep one request waiting by asking. Docker Hub's window is longer,
	// and a command that waits out that one looks hung.
	maxRetryAfter = time.Hour
	// firstContact is the patience for a host that has never answered, whose name is more likely wrong.
	firstContact = time.Second
	// redirectTries covers a signed URL that has run out; each try gets a new one from the registry.
	redirectTries = 3
)

// retrier decides whether and when one piece of work is tried again. It counts the failures since the work last
// made progress.
type retrier struct {
	opts         *Options
	host         *host
	what         string // names the work for messages
	began        time.Time
	failingSince time.Time
	failures     int
}

func (c *Client) newRetrier(h *host, what string) *retrier {
	return &retrier{opts: &c.opts, host: h, what: what, began: time.Now()}
}

// run calls try until it succeeds, fails for good or has used up the client's patience.
func (r *retrier) run(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		if err := r.wait(ctx, err); err != nil {
			return err
		}
	}
}

// madeProgress renews the patience.
func (r *retrier) madeProgress() { r.failures = 0 }

// wait returns nil once it is time to try again after err, or else the error to give up with.
func (r *retrier) wait(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if r.failures == 0 {
		r.failingSince = time.Now()
	}
	r.failures++
	if !r.mayPass(failure) {
		return err
	}

	left := r.patience(ctx, failure) - time.Since(r.failingSince)
	if left <= 0 || failure.retryAfter > left {
		return r.giveUp(failure)
	}
	if failure.Status == http.StatusTooManyRequests {
		r.host.pause(failure.retryAfter)
	}
	delay := min(max(r.backoff(), failure.retryAfter), left)
	r.announce(failure, delay)
	return sleep(ctx, delay)
}

func (r *retrier) mayPass(failure *Error) bool {
	if failure.transient {
		return true
	}
	// Stores refuse a signed URL that has run out with all sorts of statuses.
	refused := failure.Status != 0 && failure.Status != http.StatusNotFound
	mayBeExpiredURL := failure.redirected && refused
	return mayBeExpiredURL && r.failures <= redirectTries
}

// patience returns how long the work may go on failing.
func (r *retrier) patience(ctx context.Context, failure *Error) time.Duration {
	known := r.host.contact()
	if known.down != nil {
		return 0
	}
	if !known.answered {
		firstTry := r.failingSince.Sub(r.began)
		return min(r.opts.Patience, firstContact) - firstTry
	}
	userIsInHurry := r.opts.FailFast || r.opts.Patience < DefaultPatience
	if failure.retryAfter > 0 && !userIsInHurry {
		return max(r.opts.Patience, maxRetryAfter)
	}
	if sooner, ok := oci.PatienceOf(ctx); ok && r.opts.Patience == DefaultPatience {
		return sooner
	}
	return r.opts.Patience
}

// backoff doubles with each failure. It varies by half either way, so that parallel requests spread out.
func (r *retrier) backoff() time.Duration {
	mean := min(firstBackoff<<min(r.failures-1, maxDoublings), maxBackoff)
	return mean/2 + rand.N(mean)
}

func (r *retrier) announce(failure *Error, delay time.Duration) {
	if r.opts.OnWait == nil || !r.host.claimNotice() {
		return
	}
	r.opts.OnWait(fmt.Sprintf("%s; waiting %s to retry %s", failure.Message, delay.Round(10*time.Millisecond), r.what))
}

func (r *retrier) giveUp(failure *Error) error {
	r.host.markDown(failure, r.failingSince)
	final := *failure // a copy, since the host may hand the original to other requests
	if failure.retryAfter > 0 {
		final.Message += fmt.Sprintf("; it asks for a wait of %s", failure.retryAfter.Round(time.Second))
	}
	return &final
}

func sleep(ctx context.Context, length time.Duration) error {
	if length <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
