package registry

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

const basicLogin = "Basic bWU6c2VjcmV0"

// withLogin returns the repository as another client, which has basicLogin, sees it.
func withLogin(t *testing.T, repository Repository) Repository {
	path := filepath.Join(t.TempDir(), "auth.json")
	logins := fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "secret"}}}`, repository.Host())
	if err := os.WriteFile(path, logins, 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := New(Options{Isolated: true, Insecure: true, AuthFiles: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	return client.Repository(repository.Host(), repository.path)
}

func challenge(w http.ResponseWriter, header string) {
	w.Header().Set("WWW-Authenticate", header)
	w.WriteHeader(http.StatusUnauthorized)
}

func wantCatalog(t *testing.T, repository Repository) {
	t.Helper()
	paths, err := repository.client.Catalog(t.Context(), repository.Host())
	if err != nil || !slices.Equal(paths, []string{"app"}) {
		t.Errorf("got the catalog %q, %v", paths, err)
	}
}

func TestHarborsBasicChallengeLeavesTokensInUse(t *testing.T) {
	open := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch given := r.Header.Get("Authorization"); {
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token": "t"}`)
		case r.URL.Path == "/v2/_catalog" && given == basicLogin:
			fmt.Fprint(w, `{"repositories": ["app"]}`)
		case given == "":
			challenge(w, `Bearer realm="https://`+r.Host+`/token"`)
		case given == "Bearer t" && strings.HasPrefix(r.URL.Path, "/v2/app/"):
			fmt.Fprint(w, `{"tags": ["v1"]}`)
		default:
			challenge(w, `Basic realm="harbor"`)
		}
	})
	for _, open := range []Repository{open, withLogin(t, open)} {
		if _, err := open.client.Repository(open.Host(), "closed").Tags(t.Context()); !errors.Is(err, ErrUnauthorized) {
			t.Errorf("a private repository: %v", err)
		}
		if _, err := open.Tags(t.Context()); err != nil {
			t.Errorf("a public repository: %v", err)
		}
	}
	wantCatalog(t, withLogin(t, open))
}

func TestQuaysCatalog(t *testing.T) {
	wantCatalog(t, withLogin(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("scope"):
			w.WriteHeader(http.StatusBadRequest)
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token": "t"}`)
		case r.Header.Get("Authorization") == "Bearer t":
			fmt.Fprint(w, `{"repositories": ["app"]}`)
		case r.URL.Path == "/v2/_catalog":
			fmt.Fprint(w, `{"repositories": []}`)
		default:
			challenge(w, `Bearer realm="https://`+r.Host+`/token"`)
		}
	})))
}

func TestNexusLinksWithAPrefix(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/repository/"):
			w.WriteHeader(http.StatusBadRequest)
		case r.URL.Query().Has("last"):
			fmt.Fprint(w, `{"tags": ["b"]}`)
		default:
			w.Header().Set("Link", `</repository/hosted/v2/app/tags/list?last=a>; rel="next"`)
			fmt.Fprint(w, `{"tags": ["a"]}`)
		}
	})
	if tags, err := repository.Tags(t.Context()); err != nil || !slices.Equal(tags, []string{"a", "b"}) {
		t.Errorf("got %q, %v", tags, err)
	}
}

func TestARefusalGivesItsCauseAndItsCure(t *testing.T) {
	for _, c := range []struct {
		status       int
		stated, want string
	}{
		{400, `"message": "manifest invalid", "detail": {"message": "no label"}`, "manifest invalid: no label"},
		{400, `"message": "manifest invalid", "detail": "no label"`, "manifest invalid: no label"},
		{400, `"message": "manifest invalid", "detail": "got ` + basicLogin + `"`, "manifest invalid"},
		{403, `"message": "Quota has been exceeded on namespace"`, "raise the storage quota"},
		{403, `"message": "adding 1 MiB will exceed the configured upper limit"`, "raise the storage quota"},
		{403, `"message": "not authorized to push to quota-operator"`, "check the name, and that the login"},
		{409, `"message": "tag is immutable and cannot be overwritten"`, "the tag cannot move"},
		{415, `"message": "manifest invalid"`, "docker2s2"},
	} {
		repository := withLogin(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "" {
				challenge(w, `Basic realm="site"`)
				return
			}
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"errors": [{%s}]}`, c.stated)
		}))
		repository.path = "quota-operator"
		manifest := &oci.Manifest{MediaType: string(types.DockerManifestSchema2), Raw: []byte("{}")}
		_, err := repository.PutManifest(t.Context(), "v1", manifest)
		if said := hint.Text(err); !strings.Contains(said, c.want) || strings.Contains(said, basicLogin) {
			t.Errorf("%s: got %s", c.stated, said)
		}
	}
}

func TestWhenTheQuotaReturns(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, want := range map[string]string{"Other": "18:00", "RateLimit-Reset": "12:01", "Retry-After": "12:01"} {
		header := http.Header{}
		header.Set("RateLimit-Limit", "100;w=21600")
		header.Set(name, "60")
		if note := rateLimitNote(header, noon); !strings.Contains(note, "by 2026-01-01 "+want) {
			t.Errorf("with %s: got %s", name, note)
		}
	}
}
