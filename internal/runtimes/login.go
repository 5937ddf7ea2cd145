package runtimes

import (
	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/authfile"
)

// Login is a registry account. The zero Login is none.
type Login struct {
	Username      string
	Password      string
	IdentityToken string
}

// IsZero reports whether there is no account.
func (l Login) IsZero() bool { return l == Login{} }

// FindLogin returns the entry of a Docker-style auth file that covers HOST[/PATH], or the zero Login.
func FindLogin(authFile, repository string) (Login, error) {
	entry, err := authfile.Lookup([]byte(authFile), repository)
	return newLogin(entry), err
}

// newLogin returns the account that a runtime makes of an entry, whose "auth" beats its user and password.
func newLogin(entry authn.AuthConfig) Login {
	plain := authfile.Plain(entry)
	return Login{Username: plain.Username, Password: plain.Password, IdentityToken: plain.IdentityToken}
}
