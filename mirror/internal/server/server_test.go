package server_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/mirror/internal/server"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const layer = "0123456789"

var layerPath = "/v2/quay.io/app/blobs/" + digest.FromString(layer).String()

// newHandler serves the tags v1 and v2 of quay.io/app.
func newHandler(t *testing.T, opts server.Options) (*server.Handler, *ocitest.Repository) {
	t.Helper()
	repo := ocitest.New("quay.io/app")
	repo.Tagged["v1"] = repo.AddImage("amd64", layer).Digest
	repo.Tagged["v2"] = repo.AddImage("arm64", layer).Digest
	mapping, err := ref.NewMapping("reg.site", "")
	if err != nil {
		t.Fatal(err)
	}
	opts.Mapping = mapping
	return server.New(repo, opts), repo
}

func get(handler *server.Handler, path string, header http.Header) (*httptest.ResponseRecorder, server.Outcome) {
	req := httptest.NewRequest(http.MethodGet, path, nil)
	req.Header = header
	recorder := httptest.NewRecorder()
	outcome := handler.Answer(recorder, req)
	return recorder, outcome
}

func TestAnswers(t *testing.T) {
	handler, _ := newHandler(t, server.Options{})
	for _, c := range []struct {
		path          string
		status        int
		body, problem string
	}{
		{path: "/v2/_catalog", status: 200, body: `{"repositories":["quay.io/app"]}`},
		{path: "/v2/quay.io/app/tags/list?n=0", status: 200, body: `{"name":"quay.io/app","tags":[]}`},
		{path: "/v2/app/manifests/v1?ns=quay.io", status: 200, body: digest.FromString(layer).String()},
		{path: layerPath, status: 200, body: layer},
		{path: "/v2/quay.io/app/manifests/v3", status: 404, problem: "quay.io/app:v3 is not in the bundles"},
		{path: "/v2/quay.io/app/manifests/sha256-12.sig", status: 404, body: "MANIFEST_UNKNOWN"},
		{path: "/v2/b/tags/list?ns=ghcr.io", status: 404, problem: "ghcr.io/b is not in the bundles"},
	} {
		response, outcome := get(handler, c.path, nil)
		want := server.Outcome{Status: c.status, Bytes: int64(response.Body.Len()), Problem: c.problem}
		if outcome != want || !strings.Contains(response.Body.String(), c.body) {
			t.Errorf("%s: got %+v and %s", c.path, outcome, response.Body)
		}
	}
}

func TestAPageLinksToTheNext(t *testing.T) {
	handler, _ := newHandler(t, server.Options{})
	response, _ := get(handler, "/v2/quay.io/app/tags/list?n=1", nil)
	if got, want := response.Header().Get("Link"), `</v2/quay.io/app/tags/list?last=v1&n=1>; rel="next"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAWrongLoginIsAProblem(t *testing.T) {
	handler, _ := newHandler(t, server.Options{Allow: func(*http.Request) bool { return false }})
	for login, want := range map[string]string{"": "", "Basic YTpi": "the login is missing or wrong"} {
		_, outcome := get(handler, "/v2/", http.Header{"Authorization": {login}})
		if outcome.Status != http.StatusUnauthorized || outcome.Problem != want {
			t.Errorf("%q: got %+v", login, outcome)
		}
	}
}

func TestARangeOfADamagedBlob(t *testing.T) {
	for distrust, want := range map[bool]string{false: "234", true: "does not match its digest"} {
		handler, repo := newHandler(t, server.Options{Distrust: distrust})
		repo.Content[digest.FromString(layer)] = []byte("012345678X")
		response, _ := get(handler, layerPath, http.Header{"Range": {"bytes=2-4"}})
		if !strings.Contains(response.Body.String(), want) {
			t.Errorf("with Distrust %v: got %s, want %s", distrust, response.Body, want)
		}
	}
}
