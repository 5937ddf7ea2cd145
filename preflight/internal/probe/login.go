package probe

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/bearer"
)

// authorization answers the challenge of a 401. It returns "" if the node has nothing to answer with.
func (r request) authorization(ctx context.Context, header http.Header) (string, error) {
	login := authn.AuthConfig{
		Username:      r.source.Login.Username,
		Password:      r.source.Login.Password,
		IdentityToken: r.source.Login.IdentityToken,
	}
	challenge := bearer.ParseChallenge(header)
	if challenge.Scheme == bearer.Bearer {
		token, err := r.token(ctx, challenge, login)
		return token.Header, err
	}
	if login.Username == "" {
		return "", nil
	}
	return bearer.BasicHeader(login), nil
}

func (r request) token(ctx context.Context, challenge bearer.Challenge, login authn.AuthConfig) (bearer.Token, error) {
	client := &http.Client{Transport: tokenTransport{next: r.transport, plainHTTP: r.plainHTTP}}
	request := bearer.Request{
		Registry:  r.source.Host,
		Challenge: challenge,
		Login:     login,
		Scopes:    []string{"repository:" + r.source.Repository() + ":pull"},
	}
	token, err := bearer.Exchange(ctx, client, request)
	// A token service that has no OAuth answers 404 to an identity token, and may still take the password.
	if login.IdentityToken != "" && tokenStatus(err) == http.StatusNotFound {
		request.Login.IdentityToken = ""
		return bearer.Exchange(ctx, client, request)
	}
	return token, err
}

// tokenStatus returns the HTTP status with which a token service refused, or 0.
func tokenStatus(err error) int {
	if refusal, ok := errors.AsType[*bearer.Error](err); ok {
		return refusal.Status
	}
	return 0
}

// tokenTransport checks each address that the node's login would go to, those of redirects too.
type tokenTransport struct {
	next      http.RoundTripper
	plainHTTP bool // the registry itself has no TLS
}

func (t tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := checkTokenService(request.URL, t.plainHTTP); err != nil {
		return nil, err
	}
	return t.next.RoundTrip(request)
}

// checkTokenService allows a private address, which is where a site's token service usually is.
func checkTokenService(service *url.URL, plainHTTP bool) error {
	if service.Scheme == "http" && !plainHTTP {
		return errors.New("the registry has TLS and its token service has none, so the login is not sent")
	}
	// A cloud's metadata service is at a link-local address, and no registry has reason to send a client there.
	if address, err := netip.ParseAddr(service.Hostname()); err == nil && address.IsLinkLocalUnicast() {
		return errors.New("the token service is at a link-local address, so it is not asked")
	}
	return nil
}
