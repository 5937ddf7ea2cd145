package probe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// Outcome is how a request ended.
type Outcome int

// The outcomes.
const (
	Found Outcome = iota
	Missing
	Refused
	Untrusted
	OutOfDate // the certificate, by this machine's clock
	PlainHTTP
	NoSuchHost
	Unreachable
	NotARegistry // it answers with something else than a manifest, such as a web page
	BadFile      // a certificate or key that the node's rules name
)

// Result is an outcome and the detail that goes with it.
type Result struct {
	Outcome Outcome
	Detail  string
}

// IsFromRegistry reports whether a registry has answered, whatever it said.
func (r Result) IsFromRegistry() bool {
	return r.Outcome == Found || r.Outcome == Missing || r.Outcome == Refused
}

// responseResult tells what the registry's last answer means.
func (r request) responseResult(response answer) Result {
	detail := fmt.Sprintf("%s answers %s", r.url(), response.Status)
	switch response.StatusCode {
	case http.StatusOK:
		if !response.isManifest {
			kind := response.Header.Get("Content-Type")
			return Result{NotARegistry, fmt.Sprintf("%s is of the type %q", r.url(), kind)}
		}
		return Result{Found, r.url()}
	case http.StatusNotFound:
		return Result{Missing, detail}
	case http.StatusUnauthorized, http.StatusForbidden:
		return Result{Refused, detail}
	case http.StatusBadRequest:
		if r.plainHTTP {
			return Result{Untrusted, detail + ", as a server with TLS does to plain HTTP"}
		}
	}
	return Result{Unreachable, detail}
}

// errorResult tells why there was no answer. These errors wrap one another, so the most exact comes first.
func errorResult(err error) Result {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return Result{OutOfDate, describeDates(invalid.Cert)}
	}
	if verification, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Result{Untrusted, verification.Err.Error()}
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return Result{PlainHTTP, "server gave HTTP response to HTTPS client"}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return Result{NoSuchHost, lookup.Error()}
	}
	if status := tokenStatus(err); status != 0 && status < http.StatusInternalServerError {
		return Result{Refused, "its token service answers " + http.StatusText(status)}
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		// This is how crypto/tls reports an alert that the server has sent.
		if network.Op == "remote error" {
			return Result{Refused, "it wants a client certificate: " + network.Err.Error()}
		}
		return Result{Unreachable, network.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return Result{Unreachable, fmt.Sprintf("no answer in %s", timeout)}
	}
	return Result{Unreachable, err.Error()}
}

func describeDates(certificate *x509.Certificate) string {
	format := func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 MST") }
	return fmt.Sprintf("it is valid from %s to %s, and this node's clock says %s",
		format(certificate.NotBefore), format(certificate.NotAfter), format(time.Now()))
}
