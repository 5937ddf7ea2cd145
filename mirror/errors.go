package mirror

import (
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// The kinds of failure that a Client's errors can be tested for with errors.Is.
var (
	ErrNotFound     = registry.ErrNotFound
	ErrUnauthorized = registry.ErrUnauthorized // 401 or 403, or a client certificate is wanted
	ErrUntrusted    = registry.ErrUntrusted    // the server's certificate
	ErrPlainHTTP    = registry.ErrPlainHTTP    // the server has no TLS, and ClientOptions.PlainHTTP is not set
	ErrNoSuchHost   = registry.ErrNoSuchHost
	ErrUnreachable  = registry.ErrUnreachable // no answer, or only 5xx and 429, for as long as it was tried
)

// ErrNothingToBundle is the kind of error for a bundle that would be empty.
var ErrNothingToBundle = pack.ErrNothingToBundle

// ErrInvalidOptions is the kind of error for options that are malformed or at odds with each other.
var ErrInvalidOptions = errors.New("invalid options")

// optionsError makes an error an ErrInvalidOptions, and keeps its words.
type optionsError struct{ error }

func (e optionsError) Unwrap() error { return e.error }

func (e optionsError) Is(kind error) bool { return kind == ErrInvalidOptions }

func optionsErrorf(format string, args ...any) *hint.Error {
	return hint.Wrap(optionsError{fmt.Errorf(format, args...)})
}
