package registry

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/airgap-tools/airgap/internal/oci"
)

// The kinds of failure that callers tell apart.
var (
	ErrNotFound     = oci.ErrNotFound
	ErrUnauthorized = oci.ErrUnauthorized
	ErrUntrusted    = errors.New("untrusted certificate")
	ErrPlainHTTP    = errors.New("plain HTTP")
	ErrNoSuchHost   = errors.New("no such host")
	ErrUnreachable  = oci.ErrUnreachable
	ErrQuota        = errors.New("full quota")
	// ErrBlocked is for a manifest that the registry has, and that its policy lets nobody pull.
	ErrBlocked = errors.New("blocked by a policy")
)

// Error is a failed request. It never holds a login, a token or a signed URL.
type Error struct {
	Kind    error  // one of the kinds above, or nil
	Status  int    // 0 if there was no answer
	Code    string // the registry's, such as MANIFEST_UNKNOWN
	Message string
	Fix     string

	transient  bool // it may go away by itself
	redirected bool // it comes from a host that the registry sent us to
	retryAfter time.Duration
}

// errorf returns a failure of no particular kind, which is not worth another try.
func errorf(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...)}
}

func (e *Error) withFix(fix string) *Error {
	e.Fix = fix
	return e
}

func (e *Error) Error() string { return e.Message }

// Hint returns what the user can do about the failure, or "".
func (e *Error) Hint() string { return e.Fix }

func (e *Error) Unwrap() error { return e.Kind }

// Refusal implements oci.Failure.
func (e *Error) Refusal() bool { return e.Status != 0 && !e.transient }

// WantsLogin reports whether the server, or a proxy before it, has asked for a login.
func (e *Error) WantsLogin() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusProxyAuthRequired
}

// Silence implements oci.Failure.
func (e *Error) Silence() bool {
	hasNoWay := errors.Is(e, ErrUnreachable) || errors.Is(e, ErrNoSuchHost)
	return hasNoWay && e.Status == 0 && !e.redirected
}

// DeniedTagError is a 403 for the tag that stands in for the referrers API. The tag may be withheld, or not be there:
// Artifactory answers 403 for both.
type DeniedTagError struct {
	Denial     error
	APIFailure error // nil if the registry has no such API
}

func (e *DeniedTagError) Error() string { return e.Denial.Error() }

func (e *DeniedTagError) Unwrap() error { return e.Denial }

// StatusOf returns the HTTP status behind an error, or 0.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

// Refused reports whether a host has answered, for good, that it will not do what was asked.
func Refused(err error) bool {
	return oci.IsRefusal(err)
}

// DeniedElsewhere reports a 403 from a host that the registry redirects to. Unlike the registry's own, which
// Artifactory gives for what it lacks, it most likely comes from a proxy, for something that exists.
func DeniedElsewhere(err error) bool {
	return StatusOf(err) == http.StatusForbidden && isRedirected(err)
}

func isRedirected(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.redirected
}
