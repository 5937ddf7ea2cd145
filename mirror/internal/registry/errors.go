package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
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
	ErrUnreachable  = errors.New("unreachable")
)

const (
	maxErrorBody    = 64 << 10
	maxErrorMessage = 300
)

// Error is a failed request. It never holds a login, a token or a signed URL.
type Error struct {
	Kind    error // one of the kinds above, or nil
	Status  int
	Code    string // the registry's, such as MANIFEST_UNKNOWN
	Message string
	Hint    string

	passing    bool // it may go away by itself
	redirected bool // it comes from a host that the registry sent us to
	retryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "\n  hint: " + e.Hint
}

func (e *Error) Unwrap() error { return e.Kind }

// StatusOf returns the HTTP status behind an error, or 0.
func StatusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// Refused reports whether a host has answered, for good, that it will not do what was asked.
func Refused(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status != 0 && !e.passing
}

// networkError explains why a host gave no answer.
func networkError(name string, err error) *Error {
	e := &Error{}
	dns, isDNS := errors.AsType[*net.DNSError](err)
	certificate, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	record, isRecord := errors.AsType[tls.RecordHeaderError](err)
	switch text := err.Error(); {
	case isDNS && dns.IsNotFound && !strings.HasPrefix(text, "proxyconnect"):
		e.Kind, e.Message, e.Hint = ErrNoSuchHost, name+": no such host", "check the name, this host's DNS and HTTPS_PROXY"
	case isCertificate:
		e.Kind, e.Message = ErrUntrusted, fmt.Sprintf("the certificate of %s is not trusted: %v", name, certificate.Err)
		e.Hint = "give its CA with --ca-file, or skip the check with --insecure"
		if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
			e.Hint = "check this host's clock, and renew the certificate if the clock is right"
		} else if errors.As(err, new(x509.HostnameError)) {
			e.Hint = "use a name that the certificate has, or issue it again with this one"
		}
	case isRecord && string(record.RecordHeader[:]) == "HTTP/":
		e.Kind, e.Message, e.Hint = ErrPlainHTTP, name+" speaks plain HTTP, not HTTPS", "add --plain-http if that is intended"
	case strings.Contains(text, "tls: certificate required"), strings.Contains(text, "tls: bad certificate"), strings.Contains(text, "tls: unknown certificate authority"):
		e.Kind, e.Message = ErrUnauthorized, fmt.Sprintf("%s wants a client certificate that it trusts (%v)", name, err)
		e.Hint = "give one with --client-cert and --client-key"
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		e.Kind, e.Message, e.passing = ErrUnreachable, "the connection to "+name+" was cut", true
		e.Hint = "check the link and any proxy, then run the same command again"
	default:
		e.Kind, e.Message, e.passing = ErrUnreachable, fmt.Sprintf("cannot reach %s: %v", name, err), true
		e.Hint = "check the address, the firewall, HTTPS_PROXY and NO_PROXY"
	}
	return e
}

// refusal reads and closes a response with an unwanted status.
func (c *Client) refusal(ctx context.Context, r *request, response *http.Response) *Error {
	defer response.Body.Close()
	from := response.Request.URL.Host
	e := &Error{Status: response.StatusCode, redirected: response.Request.Response != nil && from != r.host.address()}
	if from == r.host.address() {
		from = r.host.name
	}
	var body struct {
		Errors []struct{ Code, Message string }
	}
	data, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	e.Message = strings.TrimSpace(fmt.Sprintf("%s answered %d %s", from, e.Status, http.StatusText(e.Status)))
	if json.Unmarshal(data, &body) == nil && len(body.Errors) > 0 {
		e.Code = body.Errors[0].Code
		said := strings.Join(strings.Fields(body.Errors[0].Message), " ")
		// Some servers quote the request's headers.
		_, secret, _ := strings.Cut(response.Request.Header.Get("Authorization"), " ")
		if said != "" && (secret == "" || !strings.Contains(said, secret)) {
			e.Message += fmt.Sprintf(": %.*s", maxErrorMessage, said)
		}
	}
	switch status := e.Status; {
	case status == http.StatusNotFound:
		e.Kind = ErrNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		e.Kind = ErrUnauthorized
		if r.scopes != nil || r.repository != "" {
			e.Hint = c.loginHint(ctx, r, e.redirected)
		}
	case status == http.StatusTooManyRequests:
		e.Kind, e.passing, e.Hint = ErrUnreachable, true, "log in for a higher limit, lower --jobs, or run the same command later"
		if limit := response.Header.Get("RateLimit-Limit"); limit != "" {
			count, window, _ := strings.Cut(limit, ";w=")
			e.Message += fmt.Sprintf(" (the limit is %.20s pulls in %.20s seconds)", count, window)
		}
	case status == http.StatusRequestTimeout, status == 499, // nginx's, for a request cut short
		status >= 500 && !slices.Contains([]int{http.StatusNotImplemented, http.StatusHTTPVersionNotSupported, http.StatusInsufficientStorage}, status):
		e.Kind, e.passing, e.Hint = ErrUnreachable, true, "run the same command again when it has recovered; the work goes on where it stopped"
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		e.retryAfter = time.Until(date)
	}
	return e
}

func (c *Client) loginHint(ctx context.Context, r *request, redirected bool) string {
	if redirected {
		return r.host.name + " redirects there; check that the proxy or firewall allows that host"
	}
	switch l := c.logins.find(ctx, r.host.name, r.repository); {
	case !l.empty():
		return fmt.Sprintf("check the name, and that the login for %s in %s is current and has this right", r.host.name, l.from)
	case l.problem != nil:
		first, _, _ := strings.Cut(l.problem.Error(), "\n")
		return fmt.Sprintf("no login for %s could be read: %s", r.host.name, first)
	}
	return fmt.Sprintf("no login for %s was found; check the name, then give one with --authfile or 'podman login'", r.host.name)
}
