package runtimes

import (
	"slices"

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

// rootAuthFiles are where CRI-O looks for a login if its settings name no file, in order.
var rootAuthFiles = []string{"/run/containers/0/auth.json", rootContainers + "/auth.json", "/root/.docker/config.json"}

// CRIOLogin returns the login that CRI-O has for HOST[/PATH] in a file of the node, or in root's own if that is "".
// A file that cannot be read has none.
func (n Node) CRIOLogin(authFile, repository string) Login {
	names := rootAuthFiles
	if authFile != "" {
		names = []string{authFile}
	}
	for _, name := range names {
		content, _, _ := n.Read(name)
		// CRI-O knows no "username" and "password" in an entry.
		if entry, _ := authfile.Lookup([]byte(content), repository); entry.Auth != "" {
			return newLogin(entry)
		}
	}
	return Login{}
}

// RootAuthFile returns the first of root's own files of logins that the node has, or "".
func (n Node) RootAuthFile() string {
	if i := slices.IndexFunc(rootAuthFiles, n.Has); i >= 0 {
		return rootAuthFiles[i]
	}
	return ""
}

// newLogin returns the account that a runtime makes of an entry, whose "auth" beats its user and password.
func newLogin(entry authn.AuthConfig) Login {
	plain := authfile.Plain(entry)
	return Login{Username: plain.Username, Password: plain.Password, IdentityToken: plain.IdentityToken}
}
