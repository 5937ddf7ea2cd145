package registrytest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/distribution/distribution/v3/configuration"
	_ "github.com/distribution/distribution/v3/registry/auth/htpasswd" // registers itself
	"github.com/distribution/distribution/v3/registry/auth/token"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/crypto/bcrypt"
)

// Auth is the kind of login that a registry asks for.
type Auth string

// The kinds of login. The zero value asks for none.
const (
	Basic Auth = "basic"
	Token Auth = "token"
)

// The logins that a registry accepts. With token auth, Reader may pull and not push.
const (
	User     = "operator"
	Reader   = "reader"
	Password = "correct-horse"
)

const (
	tokenService = "registrytest"
	tokenPath    = "/token"
	tokenLife    = 5 * time.Minute
)

// basicAuth writes a password file, and returns the settings that use it.
func (r *Registry) basicAuth() (configuration.Auth, error) {
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(r.Dir, "htpasswd")
	if err := os.WriteFile(path, fmt.Appendf(nil, "%s:%s\n", User, hash), 0o600); err != nil {
		return nil, err
	}
	return configuration.Auth{"htpasswd": {"realm": "test", "path": path}}, nil
}

// tokenAuth returns the settings that send clients to the registry's own token service.
func (r *Registry) tokenAuth(id *identity, hasTLS bool) configuration.Auth {
	scheme := "http://"
	if hasTLS {
		scheme = "https://"
	}
	return configuration.Auth{"token": {
		"realm":          scheme + r.Host + tokenPath,
		"service":        tokenService,
		"issuer":         tokenService,
		"rootcertbundle": id.certFile,
	}}
}

func (r *Registry) writeAuthFile() error {
	r.AuthFile = filepath.Join(r.Dir, "auth.json")
	login := base64.StdEncoding.EncodeToString([]byte(User + ":" + Password))
	return os.WriteFile(r.AuthFile, fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, r.Host, login), 0o600)
}

// issueToken grants User what is asked, Reader the pulls, and a stranger a token that opens nothing.
func (id *identity) issueToken(w http.ResponseWriter, request *http.Request) {
	user, password, hasLogin := request.BasicAuth()
	if hasLogin && !isAccepted(user, password) {
		http.Error(w, "wrong login", http.StatusUnauthorized)
		return
	}
	now := time.Now()
	claims := token.ClaimSet{
		Issuer:     tokenService,
		Subject:    user,
		Audience:   token.AudienceList{tokenService},
		NotBefore:  now.Unix(),
		IssuedAt:   now.Unix(),
		Expiration: now.Add(tokenLife).Unix(),
	}
	if hasLogin {
		claims.Access = grant(user, request.URL.Query()["scope"])
	}
	signed, err := id.sign(claims)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"token": signed, "expires_in": tokenLife.Seconds()})
}

func isAccepted(user, password string) bool {
	isKnown := user == User || user == Reader
	return isKnown && password == Password
}

// grant returns a user's rights for scopes of the form TYPE:NAME:ACTION,...
func grant(user string, scopes []string) []*token.ResourceActions {
	var access []*token.ResourceActions
	for _, scope := range scopes {
		parts := strings.Split(scope, ":")
		if len(parts) != 3 {
			continue
		}
		actions := strings.Split(parts[2], ",")
		if user == Reader {
			actions = []string{"pull"}
		}
		access = append(access, &token.ResourceActions{Type: parts[0], Name: parts[1], Actions: actions})
	}
	return access
}

func (id *identity) sign(claims token.ClaimSet) (string, error) {
	chain := []string{base64.StdEncoding.EncodeToString(id.cert.Raw)}
	options := new(jose.SignerOptions).WithType("JWT").WithHeader("x5c", chain)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: id.key}, options)
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(claims).Serialize()
}
