package registry

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
)

const plainHTTPFix = "add --plain-http if that is intended"

// networkError explains why a host gave no answer.
func networkError(hostName string, err error) *Error {
	if isUnknownName(err) {
		return &Error{
			Kind:    ErrNoSuchHost,
			Message: hostName + ": no such host",
			Fix:     "check the name, this host's DNS and HTTPS_PROXY",
		}
	}
	if rejected, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{
			Kind:    ErrUntrusted,
			Message: fmt.Sprintf("the certificate of %s is not trusted: %v", hostName, rejected.Err),
			Fix:     certificateFix(rejected),
		}
	}
	if isPlainHTTPAnswer(err) {
		return &Error{Kind: ErrPlainHTTP, Message: hostName + " speaks plain HTTP, not HTTPS", Fix: plainHTTPFix}
	}
	if wantsClientCertificate(err) {
		return &Error{
			Kind:    ErrUnauthorized,
			Message: fmt.Sprintf("%s wants a client certificate that it trusts (%v)", hostName, err),
			Fix:     "give one with --client-cert and --client-key",
		}
	}
	if isConnectionCut(err) {
		return connectionCut(hostName)
	}
	return &Error{
		Kind:      ErrUnreachable,
		Message:   fmt.Sprintf("cannot reach %s: %v", hostName, err),
		Fix:       "check the address, the firewall, HTTPS_PROXY and NO_PROXY",
		transient: true,
	}
}

func connectionCut(hostName string) *Error {
	return &Error{
		Kind:      ErrUnreachable,
		Message:   "the connection to " + hostName + " was cut",
		Fix:       "check the link and any proxy, then run the same command again",
		transient: true,
	}
}

// isUnknownName reports whether DNS does not know the host itself, as against its proxy.
func isUnknownName(err error) bool {
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "proxyconnect" {
		return false
	}
	lookup, ok := errors.AsType[*net.DNSError](err)
	return ok && lookup.IsNotFound
}

func certificateFix(err error) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "check this host's clock, and renew the certificate if the clock is right"
	}
	if errors.As(err, new(x509.HostnameError)) {
		return "use a name that the certificate has, or issue it again with this one"
	}
	return "give its CA with --ca-file, or skip the check with --insecure"
}

func isPlainHTTPAnswer(err error) bool {
	record, ok := errors.AsType[tls.RecordHeaderError](err)
	return ok && string(record.RecordHeader[:]) == "HTTP/"
}

// wantsClientCertificate goes by the message, because crypto/tls does not export the type of a peer's alert.
func wantsClientCertificate(err error) bool {
	for _, alert := range []string{"certificate required", "bad certificate", "unknown certificate authority"} {
		if strings.Contains(err.Error(), "tls: "+alert) {
			return true
		}
	}
	return false
}

func isConnectionCut(err error) bool {
	for _, cut := range []error{io.ErrUnexpectedEOF, io.EOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, cut) {
			return true
		}
	}
	return false
}
