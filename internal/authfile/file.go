// Package authfile reads and writes the files of registry logins that Docker, Podman, Helm and OpenShift's pull
// secrets share.
//
// A Keychain finds airgap's own logins: it searches several files, runs credential helpers and forgives common
// slips. Lookup reads one file as literally as a node's runtime does.
//
// No error of this package quotes a file or a helper's output, since either may hold a password.
package authfile

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

var errNotJSON = errors.New(`it is not JSON of the form {"auths": {"HOST": {"auth": "..."}}}`)

// document is the JSON of a file.
type document struct {
	Auths map[string]entry `json:"auths"`
	// CredHelpers names the credential helper of each host, and CredsStore the one for all other hosts.
	CredHelpers map[string]string `json:"credHelpers"`
	CredsStore  string            `json:"credsStore"`
}

// entry is a login as written. It lacks AuthConfig's decoder, with which one bad entry would spoil the whole file.
type entry authn.AuthConfig

func parse(data []byte) (document, error) {
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		// The decoder's own message may quote part of a password.
		return document{}, errNotJSON
	}
	return doc, nil
}

// keyScope returns the HOST[/NAMESPACE] that a key of a file stands for. In a URL, the path means nothing.
func keyScope(key string) string {
	if _, rest, isURL := strings.Cut(key, "://"); isURL {
		host, _, _ := strings.Cut(rest, "/")
		return host
	}
	return strings.TrimSuffix(key, "/")
}

// Lookup returns the closest entry of a file that covers HOST[/PATH], as written. It is empty if there is none.
func Lookup(data []byte, repository string) (authn.AuthConfig, error) {
	doc, err := parse(data)
	if err != nil {
		return authn.AuthConfig{}, err
	}
	var closest entry
	closestScope := ""
	for _, key := range slices.Sorted(maps.Keys(doc.Auths)) {
		candidate := doc.Auths[key]
		scope := normalScope(key)
		covers := strings.HasPrefix(normalScope(repository)+"/", scope+"/")
		// Of the keys that stand for one scope, the one that is spelt as the scope wins.
		isCloser := len(scope) > len(closestScope) || key == closestScope
		if covers && isCloser {
			closest = candidate
			closestScope = scope
		}
	}
	return authn.AuthConfig(closest), nil
}

// Plain returns a login with Auth decoded into Username and Password. A line end stays part of the password, as it
// does for a runtime. An Auth that is not base64 is dropped.
func Plain(login authn.AuthConfig) authn.AuthConfig {
	pair, err := base64.StdEncoding.DecodeString(login.Auth)
	if err == nil && login.Auth != "" {
		login.Username, login.Password, _ = strings.Cut(string(pair), ":")
	}
	login.Auth = ""
	return login
}

// WithLogin returns a file in which one login serves all of a host. It has the entries for other hosts of an old
// file, which may be missing or broken.
func WithLogin(old []byte, host string, login authn.AuthConfig) ([]byte, error) {
	auths := map[string]any{}
	for key, written := range rawEntries(old) {
		// An entry for a namespace would beat the one for its host.
		if !strings.HasPrefix(key, host+"/") {
			auths[key] = written
		}
	}
	auths[host] = entry{
		Auth:          base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password)),
		IdentityToken: login.IdentityToken,
	}
	data, err := json.MarshalIndent(map[string]any{"auths": auths}, "", "  ")
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}

// rawEntries returns the entries of a file with all their fields, also those that airgap does not know.
func rawEntries(data []byte) map[string]any {
	var doc struct{ Auths map[string]any }
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil
	}
	return doc.Auths
}
