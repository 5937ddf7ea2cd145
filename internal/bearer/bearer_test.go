package bearer

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
)

func TestParseChallenge(t *testing.T) {
	for header, want := range map[string]Challenge{
		``:                   {},
		`Negotiate`:          {},
		`Bearer service="s"`: {},
		`Basic realm="r"`:    {Scheme: Basic},
		`bearer REALM=r, service="s\"",scope="repository:a:pull,push"`: {
			Scheme: Bearer, Realm: "r", Service: `s"`, Scope: "repository:a:pull,push",
		},
		`Basic realm="other", Bearer realm="r", error="invalid_token"`: {Scheme: Bearer, Realm: "r", Expired: true},
	} {
		if got := ParseChallenge(http.Header{"Www-Authenticate": {header}}); got != want {
			t.Errorf("%s: got %+v, want %+v", header, got, want)
		}
	}
}

// exchange asks a token service that the handler stands for.
func exchange(t *testing.T, login authn.AuthConfig, handler http.HandlerFunc) (Token, error) {
	t.Helper()
	service := httptest.NewServer(handler)
	defer service.Close()
	return Exchange(t.Context(), service.Client(), Request{
		Registry:  "reg.test",
		Challenge: Challenge{Scheme: Bearer, Realm: service.URL + "/token?own=1", Service: "s"},
		Login:     login,
		Scopes:    []string{"a", "b"},
	})
}

func TestExchangeSendsEachKindOfLogin(t *testing.T) {
	// The token is what the service was sent.
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent := fmt.Sprintf("%s %s %s%s", r.Method, r.URL.RawQuery, r.Header.Get("Authorization"), body)
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": "300"}`, strings.TrimSpace(sent))
	}
	for login, want := range map[authn.AuthConfig]string{
		{}:                             "GET own=1&scope=a&scope=b&service=s",
		{Username: "a", Password: "b"}: "GET own=1&scope=a&scope=b&service=s Basic YTpi",
		{RegistryToken: "ready"}:       "ready",
		{IdentityToken: "id"}: "POST own=1 " +
			"client_id=airgap&grant_type=refresh_token&refresh_token=id&scope=a+b&service=s",
	} {
		if token, err := exchange(t, login, echo); err != nil || token.Header != "Bearer "+want {
			t.Errorf("%+v: got %q, %v", login, token.Header, err)
		}
	}
}

func TestExchangeWithoutAToken(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "gave no token", http.StatusForbidden: "answered 403"} {
		answer := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
		_, err := exchange(t, authn.AuthConfig{}, answer)
		if failure, ok := errors.AsType[*Error](err); !ok || !strings.HasSuffix(failure.Message, want) {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestRealmMustBeAURL(t *testing.T) {
	_, err := Exchange(t.Context(), nil, Request{Registry: "reg.test", Challenge: Challenge{Realm: "Registry"}})
	if err == nil || err.Error() != "reg.test names a token service that is not a URL" {
		t.Errorf("got %v", err)
	}
}

func TestIdentityTokenIsNotRedirected(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the identity token reached another host")
	}))
	defer other.Close()
	_, err := exchange(t, authn.AuthConfig{IdentityToken: "id"}, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	if failure, ok := errors.AsType[*Error](err); !ok || failure.Status != http.StatusTemporaryRedirect {
		t.Errorf("got %v", err)
	}
}
