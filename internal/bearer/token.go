package bearer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
)

const (
	// defaultLifeSeconds is what the token specification gives a token that states no life.
	defaultLifeSeconds = 60
	// usableShare of its life is all that a token is used for, so that it does not run out on its way.
	usableShare = 0.8
	// readyTokenLife is for a token that the login itself holds, whose life is not known.
	readyTokenLife = 10 * time.Minute
	// maxAnswer is far above the few kilobytes of a token with a certificate chain.
	maxAnswer = 1 << 20
)

// Client sends HTTP requests. An *http.Client is one.
type Client interface {
	Do(request *http.Request) (*http.Response, error)
}

// Request asks for a token.
type Request struct {
	// Registry names the host that made the challenge, for messages.
	Registry  string
	Challenge Challenge
	// Login is empty for an anonymous token.
	Login authn.AuthConfig
	// Scopes are the rights to ask for, such as repository:acme/api:pull.
	Scopes []string
}

// Token is a bearer token.
type Token struct {
	// Header is the value of the Authorization header.
	Header string
	// RenewAt is when to get another.
	RenewAt time.Time
}

// Error means that a token service gave no token. It never holds a login.
type Error struct {
	// Status is the HTTP status of a refusal, or 0.
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Exchange gets a token from the service that the challenge names. It returns the client's errors as they are.
func Exchange(ctx context.Context, client Client, r Request) (Token, error) {
	if r.Login.RegistryToken != "" {
		return newToken(r.Login.RegistryToken, readyTokenLife), nil
	}
	request, err := r.httpRequest(ctx)
	if err != nil {
		return Token{}, &Error{Message: r.Registry + " names a token service that is not a URL"}
	}
	response, err := client.Do(request)
	if err != nil {
		return Token{}, err
	}
	defer response.Body.Close()

	service := fmt.Sprintf("the token service of %s, at %s,", r.Registry, request.URL.Host)
	if status := response.StatusCode; status != http.StatusOK {
		return Token{}, &Error{Status: status, Message: fmt.Sprintf("%s answered %d", service, status)}
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return Token{}, err
	}
	token, ok := parseAnswer(data)
	if !ok {
		return Token{}, &Error{Message: service + " gave no token"}
	}
	return token, nil
}

func (r Request) httpRequest(ctx context.Context) (*http.Request, error) {
	realm, err := url.Parse(r.Challenge.Realm)
	if err != nil {
		return nil, err
	}
	if realm.Host == "" {
		return nil, fmt.Errorf("%q has no host", realm)
	}
	parameters := url.Values{}
	if r.Challenge.Service != "" {
		parameters.Set("service", r.Challenge.Service)
	}
	if r.Login.IdentityToken != "" {
		return r.refreshRequest(ctx, realm, parameters)
	}
	return r.passwordRequest(ctx, realm, parameters)
}

// passwordRequest is the GET of Docker's token specification.
func (r Request) passwordRequest(ctx context.Context, realm *url.URL, query url.Values) (*http.Request, error) {
	query["scope"] = r.Scopes
	if realm.RawQuery != "" {
		realm.RawQuery += "&"
	}
	realm.RawQuery += query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, realm.String(), nil)
	if err != nil {
		return nil, err
	}
	if header := BasicHeader(r.Login); header != "" {
		request.Header.Set("Authorization", header)
	}
	return request, nil
}

// refreshRequest is the POST of OAuth 2, which trades an identity token.
func (r Request) refreshRequest(ctx context.Context, realm *url.URL, form url.Values) (*http.Request, error) {
	form.Set("grant_type", "refresh_token")
	form.Set("refresh_token", r.Login.IdentityToken)
	form.Set("client_id", "airgap")
	form.Set("scope", strings.Join(r.Scopes, " "))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, realm.String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// The body is a secret. With GetBody, an *http.Client would send it again to any host that a redirect names.
	request.GetBody = nil
	return request, nil
}

func parseAnswer(data []byte) (Token, bool) {
	var answer struct {
		Token       string  `json:"token"`
		AccessToken string  `json:"access_token"`
		ExpiresIn   float64 `json:"expires_in"`
	}
	// A field of the wrong type, such as a life in quotes, leaves the token usable.
	_ = json.Unmarshal(data, &answer)
	value := cmp.Or(answer.Token, answer.AccessToken)
	if value == "" {
		return Token{}, false
	}
	seconds := cmp.Or(answer.ExpiresIn, defaultLifeSeconds) * usableShare
	return newToken(value, time.Duration(seconds*float64(time.Second))), true
}

func newToken(value string, life time.Duration) Token {
	return Token{Header: "Bearer " + value, RenewAt: time.Now().Add(life)}
}
