package registry

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

const blobText = "0123456789"

var blobDigest = digest.FromString(blobText)

// serve returns the repository "app" of a registry that the handler stands for.
func serve(t *testing.T, handler http.HandlerFunc) Repository {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	client, err := New(Options{Isolated: true, Insecure: true})
	if err != nil {
		t.Fatal(err)
	}
	return client.Repository(server.Listener.Addr().String(), "app")
}

// requestLog notes requests from any goroutine.
type requestLog struct {
	mu    sync.Mutex
	lines []string
}

// add returns how many lines there are.
func (l *requestLog) add(format string, args ...any) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
	return len(l.lines)
}

func (l *requestLog) expect(t *testing.T, want ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(l.lines, want) {
		t.Errorf("got the requests %q, want %q", l.lines, want)
	}
}

func readBlob(t *testing.T, repository Repository, from, to int64) (string, error) {
	t.Helper()
	body, err := repository.Blob(blobDigest).Open(t.Context(), from, to, int64(len(blobText)))
	if err != nil {
		return "", err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	return string(data), err
}

func TestDownloadGoesOnWhereItBroke(t *testing.T) {
	var log requestLog
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if log.add("%s %s", r.Method, r.Header.Get("Range")) == 1 {
			w.Header().Set("Content-Length", "10")
			fmt.Fprint(w, blobText[:4])
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(blobText))
	})
	if got, err := readBlob(t, repository, 0, 10); err != nil || got != blobText {
		t.Errorf("got %q, %v", got, err)
	}
	log.expect(t, "GET", "GET bytes=4-9")
}

func TestDownloadFromAServerThatIgnoresRanges(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, blobText) })
	if got, err := readBlob(t, repository, 3, 6); err != nil || got != "345" {
		t.Errorf("got %q, %v", got, err)
	}
	if size, ranges, err := repository.Blob(blobDigest).Probe(t.Context()); size != 10 || ranges {
		t.Errorf("Probe: got %d, %v, %v", size, ranges, err)
	}
}

func TestDownloadOfAnotherSizeFails(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "sign in") })
	_, err := readBlob(t, repository, 0, 10)
	if !strings.HasSuffix(hint.Text(err), "has 7 bytes, and 10 were expected") {
		t.Errorf("got %v", err)
	}
}

func TestRefusalKeepsItsFixApart(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `{"errors": [{"code": "DENIED", "message": "not\n yours"}]}`)
	})
	_, err := repository.Manifest(t.Context(), "v1")
	if !errors.Is(err, ErrUnauthorized) || !Refused(err) {
		t.Fatalf("got %v", err)
	}
	if want := repository.Host() + " answered 403 Forbidden: not yours"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	if fix := hint.Fix(err); !strings.HasPrefix(fix, "no login for "+repository.Host()+" was found") {
		t.Errorf("got the fix %q", fix)
	}
}

func TestOnlyAnOutageIsRetried(t *testing.T) {
	for status, wantTries := range map[int]int32{
		http.StatusServiceUnavailable: 2,
		http.StatusTooManyRequests:    2,
		http.StatusNotImplemented:     1,
		http.StatusNotFound:           1,
	} {
		var tries atomic.Int32
		repository := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if tries.Add(1) == 1 {
				w.WriteHeader(status)
			}
		})
		if _, err := repository.BlobSize(t.Context(), blobDigest); tries.Load() != wantTries {
			t.Errorf("%d: got %d tries and %v", status, tries.Load(), err)
		}
	}
}

func TestALongRetryAfterIsNotWaitedFor(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "21600")
		w.Header().Set("RateLimit-Limit", "100;w=21600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	want := regexp.MustCompile(`the limit is 100 pulls in 21600 seconds.*; it asks for a wait of 6h0m0s$`)
	if _, err := repository.Manifest(t.Context(), "v1"); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestOneTokenServesManyRequests(t *testing.T) {
	var log requestLog
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		log.add("%s %s%s", r.Method, r.URL.Query().Get("scope"), r.Header.Get("Authorization"))
		if r.URL.Path == "/token" {
			fmt.Fprint(w, `{"token": "t"}`)
		} else if r.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+r.Host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	for range 2 {
		if _, err := repository.BlobSize(t.Context(), blobDigest); err != nil {
			t.Fatal(err)
		}
	}
	log.expect(t, "HEAD", "GET repository:app:pull", "HEAD Bearer t", "HEAD Bearer t")
}

func TestAMissingTokenServiceIsNoMissingImage(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="https://`+r.Host+`/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	_, err := repository.Manifest(t.Context(), "v1")
	if errors.Is(err, ErrNotFound) || !strings.Contains(hint.Text(err), "is not where it says") {
		t.Errorf("got %v", err)
	}
}

func TestTagsOfAllPages(t *testing.T) {
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("last") {
			fmt.Fprint(w, `{"tags": ["a", "b"]}`)
			return
		}
		w.Header().Set("Link", `<?last=b>; rel="next"`)
		fmt.Fprint(w, `{"tags": ["b", null, "sha256__00"]}`)
	})
	if tags, err := repository.Tags(t.Context()); err != nil || !slices.Equal(tags, []string{"a", "b"}) {
		t.Errorf("got %q, %v", tags, err)
	}
}

func push(t *testing.T, repository Repository, content string, chunk int64) error {
	return repository.Push(t.Context(), Upload{
		Digest:  digest.FromString(content),
		Size:    int64(len(content)),
		Content: strings.NewReader(content),
		Chunk:   chunk,
	})
}

func TestUploadGoesOnFromWhatTheRegistryKept(t *testing.T) {
	var log requestLog
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Location", "/session")
		w.Header().Set("Range", "0-5")
		if log.add("%s %s", r.Method, body) == 3 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	if err := push(t, repository, blobText, 4); err != nil {
		t.Fatal(err)
	}
	log.expect(t, "POST", "PATCH 0123", "PATCH 4567", "GET", "PATCH 6789", "PUT")
}

func TestUploadShrinksToAProxysLimit(t *testing.T) {
	var log requestLog
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Location", "/session")
		if size > 0 {
			log.add("%s %d", r.Method, size)
		}
		if size > smallestChunk {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		} else if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	for range 2 {
		if err := push(t, repository, strings.Repeat("x", 20_000), 0); err != nil {
			t.Fatal(err)
		}
	}
	log.expect(t, "PUT 20000", "PATCH 16384", "PATCH 3616", "PATCH 16384", "PATCH 3616")
}

func TestAddScopes(t *testing.T) {
	got := addScopes([]string{"repository:app:pull"}, "repository:app:push repository:proxied/app:pull")
	if want := []string{"repository:app:pull", "repository:proxied/app:pull"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost:5000": true,
		"127.0.0.2":      true,
		"[::1]":          true,
		"localhost.test": false,
		"192.0.2.1:5000": false,
	} {
		if got := isLoopback(host); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}
