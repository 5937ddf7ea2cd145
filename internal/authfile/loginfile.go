package authfile

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

// dockerHub is the name of Docker Hub in image references.
const dockerHub = "docker.io"

// loginFile is one file of a Keychain.
type loginFile struct {
	document
	path string
	// keys holds the key in Auths that serves each scope.
	keys map[string]string
}

func readLoginFile(path string) (*loginFile, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the logins: %w", err)
	}
	return parseLoginFile(data, path)
}

// parseLoginFile reads the text of a file. The path names it in messages.
func parseLoginFile(data []byte, path string) (*loginFile, error) {
	file := &loginFile{path: path, keys: map[string]string{}}
	if len(bytes.TrimSpace(data)) == 0 {
		return file, nil
	}
	var err error
	file.document, err = parse(data)
	if err != nil {
		return nil, hint.Errorf("%s is not a JSON file of logins", path).
			WithFix("give a pull secret, or the file that 'podman login' or 'docker login' writes")
	}
	file.indexKeys()
	return file, nil
}

// indexKeys chooses among keys that stand for one scope, such as quay.io and https://quay.io. The one that is
// spelt as the scope wins, or else the first that has a login.
func (f *loginFile) indexKeys() {
	for _, key := range slices.Sorted(maps.Keys(f.Auths)) {
		scope := normalScope(key)
		earlier, _ := f.login(scope)
		if key == scope || earlier.Empty() {
			f.keys[scope] = key
		}
	}
}

// normalScope gives the keys that stand for one HOST[/NAMESPACE] one spelling.
func normalScope(key string) string {
	host, namespace, _ := strings.Cut(keyScope(key), "/")
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		host = dockerHub
	}
	return strings.TrimRight(strings.ToLower(host)+"/"+namespace, "/")
}

// place is where a file may keep a login: in its entry for a scope, or else with a credential helper.
type place struct {
	scope  string
	helper string
}

// places returns where to look for a repository's login, in order: the host's own helper, the entries for
// namespaces from the closest outwards, the file's general helper if the host has none of its own, and the host's
// entry. Docker ignores that entry once it has a helper, so it may be years old.
func (f *loginFile) places(target authn.Resource) []place {
	var places []place
	for key, helper := range f.CredHelpers {
		if normalScope(key) == target.RegistryStr() {
			places = append(places, place{helper: helper})
		}
	}
	hasOwnHelper := len(places) > 0

	parts := strings.Split(normalScope(target.String()), "/")
	for length := len(parts); length > 1; length-- {
		places = append(places, place{scope: strings.Join(parts[:length], "/")})
	}
	if f.CredsStore != "" && !hasOwnHelper {
		places = append(places, place{helper: f.CredsStore})
	}
	return append(places, place{scope: parts[0]})
}

// login returns the login that is written for exactly this scope, if there is one.
func (f *loginFile) login(scope string) (Login, error) {
	key, ok := f.keys[scope]
	if !ok {
		return Login{}, nil
	}
	config := authn.AuthConfig(f.Auths[key])
	if config.Auth != "" {
		config.Username, config.Password, ok = decodeAuth(config.Auth)
		if !ok {
			return Login{}, fmt.Errorf("the login for %s in %s is not USER:PASSWORD in base64", key, f.path)
		}
		config.Auth = ""
	}
	return Login{Config: config, From: f.path}, nil
}

// decodeAuth reads USER:PASSWORD in base64, with any padding or none.
func decodeAuth(auth string) (user, password string, ok bool) {
	unpadded := strings.TrimRight(strings.TrimSpace(auth), "=")
	pair, err := base64.RawStdEncoding.DecodeString(unpadded)
	if err != nil {
		return "", "", false
	}
	// `echo user:password | base64` leaves a line end.
	return strings.Cut(strings.TrimRight(string(pair), "\r\n"), ":")
}
