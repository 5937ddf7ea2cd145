package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/bearer"
)

// authorization is what a request logs in with.
type authorization struct {
	header string
	// fresh means that asking again would give nothing better.
	fresh bool
}

// rejection is the last 401 that a request got. It is empty on the first try.
type rejection struct {
	header string // the Authorization that was refused
	scope  string // the rights that the registry said were needed
	// wantsPassword is set if a registry that gives tokens takes none for this request.
	wantsPassword bool
}

// cachedToken is the token for one set of scopes. Its lock makes parallel requests share one exchange.
type cachedToken struct {
	mu    sync.Mutex
	token bearer.Token
}

// authorize returns a request's login, which is empty while the host has asked for none.
func (c *Client) authorize(ctx context.Context, r *request, last rejection) (authorization, error) {
	if r.forFile {
		return authorization{}, nil
	}
	switch challenge := r.host.lastChallenge(); {
	case challenge.Scheme == bearer.Basic || last.wantsPassword:
		return authorization{header: bearer.BasicHeader(c.login(ctx, r)), fresh: true}, nil
	case challenge.Scheme == bearer.Bearer:
		return c.authorizeWithToken(ctx, r, challenge, last)
	default:
		return authorization{}, nil
	}
}

// login returns the account for a request, if there is one. Many registries need none, so it is left to loginFix
// to report a file or a helper that failed.
func (c *Client) login(ctx context.Context, r *request) authn.AuthConfig {
	login, _ := c.logins.Find(ctx, r.host.name, r.repository)
	return login.Config
}

func (c *Client) authorizeWithToken(
	ctx context.Context, r *request, challenge bearer.Challenge, last rejection,
) (authorization, error) {
	cached := r.host.tokenFor(r.scopes)
	cached.mu.Lock()
	defer cached.mu.Unlock()
	if time.Now().Before(cached.token.RenewAt) && cached.token.Header != last.header {
		return authorization{header: cached.token.Header}, nil
	}

	token, err := bearer.Exchange(ctx, tokenClient{client: c, onBehalfOf: r}, bearer.Request{
		Registry:  r.host.name,
		Challenge: challenge,
		Login:     c.login(ctx, r),
		Scopes:    addScopes(r.scopes, last.scope),
	})
	if noToken, ok := errors.AsType[*bearer.Error](err); ok {
		return authorization{}, &Error{Message: noToken.Message}
	}
	if err != nil {
		return authorization{}, err
	}
	cached.token = token
	return authorization{header: token.Header, fresh: true}, nil
}

// addScopes adds the scopes that a registry has named for other resources. Behind a proxy that rewrites paths, it
// knows the repository by another name.
func addScopes(own []string, named string) []string {
	scopes := slices.Clone(own)
	for scope := range strings.FieldsSeq(named) {
		if !coversResource(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

// coversResource compares scopes, which are TYPE:NAME:RIGHTS, without their rights.
func coversResource(scopes []string, scope string) bool {
	resource := scope[:strings.LastIndex(scope, ":")+1]
	for _, other := range scopes {
		if strings.HasPrefix(other, resource) {
			return true
		}
	}
	return false
}

// challengeIn returns the demand for a login that a response makes. Only the registry itself may make one, and not a
// host that it redirects to.
func (r *request) challengeIn(response *http.Response) (bearer.Challenge, bool) {
	if r.forFile || response.StatusCode != http.StatusUnauthorized {
		return bearer.Challenge{}, false
	}
	if response.Request.URL.Host != r.host.address() {
		return bearer.Challenge{}, false
	}
	challenge := bearer.ParseChallenge(response.Header)
	return challenge, challenge.Scheme != bearer.None
}

// heed takes note of a challenge. It returns what the next try is to know, and whether one may help.
func (c *Client) heed(
	ctx context.Context, r *request, challenge bearer.Challenge, used authorization, last rejection,
) (rejection, bool) {
	next := rejection{header: used.header, scope: challenge.Scope}
	if last.wantsPassword {
		return next, false
	}
	// Harbor answers any token that it refuses with a Basic challenge, and goes on taking tokens for other requests.
	if challenge.Scheme == bearer.Basic && r.host.lastChallenge().Scheme == bearer.Bearer {
		next.wantsPassword = used.fresh
		return next, !used.fresh || bearer.BasicHeader(c.login(ctx, r)) != ""
	}
	r.host.setChallenge(challenge)
	return next, r.worthNewLogin(challenge, used, last)
}

// worthNewLogin reports whether answering a challenge may help. After a fresh login that is so only if the token
// has run out already, or if the registry names, for the first time, a repository that was not asked for.
func (r *request) worthNewLogin(challenge bearer.Challenge, used authorization, last rejection) bool {
	if !used.fresh || challenge.Expired {
		return true
	}
	firstScope := last.scope == "" && challenge.Scope != ""
	otherRepository := r.repository != "" && !strings.Contains(challenge.Scope, ":"+r.repository+":")
	return firstScope && otherRepository
}

// tokenClient is the bearer.Client that gives a token service the same rules for TLS, redirects and stalls as its
// registry, and words its refusals in the same way.
type tokenClient struct {
	client     *Client
	onBehalfOf *request
}

func (t tokenClient) Do(out *http.Request) (*http.Response, error) {
	r := &request{host: t.onBehalfOf.host, method: out.Method, repository: t.onBehalfOf.repository}
	if out.Body != nil {
		form, err := io.ReadAll(out.Body)
		if err != nil {
			return nil, err
		}
		r.setBody(out.Header.Get("Content-Type"), form)
		r.secretBody = true
	}
	response, err := t.client.follow(out.Context(), r, out.URL, out.Header.Get("Authorization"))
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	failure := t.client.refusal(out.Context(), r, response)
	if failure.Status == http.StatusNotFound {
		// This says nothing of whether the image exists, so it must not be ErrNotFound.
		return nil, errorf("the token service of %s is not where it says: %s", r.host.name, failure.Message)
	}
	return nil, failure
}
