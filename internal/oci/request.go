package oci

import (
	"context"
	"errors"
	"time"
)

// ErrUnreachable is the kind of error for a host that gives no answer, or tells of an outage.
var ErrUnreachable = errors.New("unreachable")

// Failure is a request that has failed. Its text names the host, and not what was asked for.
type Failure interface {
	error
	// Refusal reports whether the host has answered, for good, that it will not do what was asked.
	Refusal() bool
	// Silence reports whether the host has not answered at all.
	Silence() bool
}

// IsRefusal reports whether err is a Failure, and a refusal.
func IsRefusal(err error) bool {
	failure, ok := errors.AsType[Failure](err)
	return ok && failure.Refusal()
}

// WantsLogin reports whether err is the demand of a server or a proxy for a login. Such a refusal says nothing of
// what the server has.
func WantsLogin(err error) bool {
	var failure interface{ WantsLogin() bool }
	return errors.As(err, &failure) && failure.WantsLogin()
}

// Trust is what one web server needs for TLS, besides a client's own settings.
type Trust struct {
	CAFile, CertFile, KeyFile string
	Insecure                  bool
}

// These settings go with a request's context, since they pass through interfaces that know nothing of them.
type (
	patienceKey struct{}
	trustKey    struct{}
	acceptKey   struct{}
)

// WithPatience has the requests of a context give up sooner than they would by default.
func WithPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

// PatienceOf returns what WithPatience has set.
func PatienceOf(ctx context.Context) (time.Duration, bool) {
	patience, ok := ctx.Value(patienceKey{}).(time.Duration)
	return patience, ok
}

// WithTrust sets the certificates for the downloads of a context.
func WithTrust(ctx context.Context, trust Trust) context.Context {
	return context.WithValue(ctx, trustKey{}, trust)
}

// TrustOf returns what WithTrust has set, or the zero Trust.
func TrustOf(ctx context.Context) Trust {
	trust, _ := ctx.Value(trustKey{}).(Trust)
	return trust
}

// WithAccept has the downloads of a context ask for a media type.
func WithAccept(ctx context.Context, mediaType string) context.Context {
	return context.WithValue(ctx, acceptKey{}, mediaType)
}

// AcceptOf returns what WithAccept has set, or "".
func AcceptOf(ctx context.Context) string {
	mediaType, _ := ctx.Value(acceptKey{}).(string)
	return mediaType
}
