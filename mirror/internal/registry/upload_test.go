package registry

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/cache"
)

// uploadServer has one session at a time, and keeps whatever bytes it is let read.
type uploadServer struct {
	isQuay  bool // its status gives the next byte in place of the last
	minPart int  // a smaller one is refused when the upload is closed
	// cutAt returns how much of a body to read before the connection breaks, or -1.
	cutAt func(r *http.Request) int64

	mu       sync.Mutex
	parts    []string
	received int // in all sessions
	stored   string
}

func (s *uploadServer) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := len(strings.Join(s.parts, ""))
	w.Header().Set("Location", "/session")
	start, _, isChunk := strings.Cut(r.Header.Get("Content-Range"), "-")
	switch {
	case r.Method == http.MethodPost:
		s.parts = nil
	case r.Method == http.MethodHead:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet && s.isQuay:
		w.Header().Set("Range", fmt.Sprint("bytes=0-", size))
	case r.Method == http.MethodGet:
		w.Header().Set("Range", fmt.Sprint("0-", max(size-1, 0)))
	case isChunk && start != fmt.Sprint(size):
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
	default:
		s.receive(r)
		if r.Method == http.MethodPut {
			s.finish(w)
		}
	}
}

func (s *uploadServer) receive(r *http.Request) {
	body := io.Reader(r.Body)
	if limit := s.cutAt(r); limit >= 0 {
		body = io.LimitReader(body, limit)
		defer panic(http.ErrAbortHandler)
	}
	if part, _ := io.ReadAll(body); len(part) > 0 {
		s.parts = append(s.parts, string(part))
		s.received += len(part)
	}
}

func (s *uploadServer) finish(w http.ResponseWriter) {
	for _, part := range s.parts[:len(s.parts)-1] {
		if len(part) < s.minPart {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
	}
	s.stored = strings.Join(s.parts, "")
}

// cutting breaks the first few bodies after some bytes.
func cutting(times int, after int64) func(*http.Request) int64 {
	return func(r *http.Request) int64 {
		if r.ContentLength == 0 || times == 0 {
			return -1
		}
		times--
		return after
	}
}

func TestUploadSendsNoByteTwice(t *testing.T) {
	for name, c := range map[string]struct {
		server *uploadServer
		size   int
	}{
		"Quay, after a cut":   {&uploadServer{isQuay: true, cutAt: cutting(1, 300)}, 1000},
		"ECR, after two cuts": {&uploadServer{minPart: usualMinChunk, cutAt: cutting(2, 0)}, 6 << 20},
	} {
		content := strings.Repeat("x", c.size)
		err := push(t, serve(t, c.server.serve), content, 0)
		if err != nil || c.server.stored != content || c.server.received != c.size {
			t.Errorf("%s: it has received %d bytes of %d: %v", name, c.server.received, c.size, err)
		}
	}
}

func TestUploadGrowsPartsThatAreTooSmall(t *testing.T) {
	server := &uploadServer{minPart: usualMinChunk, cutAt: cutting(0, 0)}
	if err := push(t, serve(t, server.serve), blobText, 4); err != nil || server.stored != blobText {
		t.Errorf("it has stored %q: %v", server.stored, err)
	}
}

func TestALaterRunGoesOnInsideABlob(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	server := &uploadServer{cutAt: func(*http.Request) int64 {
		if ctx.Err() != nil {
			return -1
		}
		return journaledSize / 2
	}}
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			interrupt()
		}
		server.serve(w, r)
	})
	repository.client.opts.Journals = cache.Dir(t.TempDir())
	content := strings.Repeat("x", journaledSize)
	blob := Upload{Digest: digest.FromString(content), Size: journaledSize, Content: strings.NewReader(content)}
	if err := repository.Push(ctx, blob); err == nil {
		t.Fatal("the first run was not interrupted")
	}

	held := repository.openJournal(blob)
	if repository.openJournal(blob) != nil {
		t.Error("two runs can write to one session")
	}
	held.close(true)

	if err := repository.Push(t.Context(), blob); err != nil || server.stored != content {
		t.Fatalf("the second run has stored %d bytes: %v", len(server.stored), err)
	}
	if server.received != len(content) {
		t.Errorf("it has received %d bytes of %d", server.received, len(content))
	}
}

// anyBytes is content that takes no memory.
type anyBytes struct{}

func (anyBytes) ReadAt(p []byte, _ int64) (int, error) { return len(p), nil }

func TestALargeBlobGoesWholeWhereChunksAreRefused(t *testing.T) {
	var log requestLog
	repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Location", "/session")
		if log.add("%s %d", r.Method, size); size == 1 {
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	})
	blob := Upload{Digest: blobDigest, Size: resumableChunk + 1, Content: anyBytes{}}
	if err := repository.Push(t.Context(), blob); err != nil {
		t.Fatal(err)
	}
	log.expect(t, "POST 0", "PATCH 268435456", "PATCH 1", "POST 0", "PUT 268435457")
}

func TestASavedSessionThatFailsIsGivenUp(t *testing.T) {
	content := strings.Repeat("x", journaledSize)
	blob := Upload{Digest: digest.FromString(content), Size: journaledSize, Content: strings.NewReader(content)}
	for _, failing := range []string{http.MethodGet, http.MethodPatch} {
		server := &uploadServer{cutAt: cutting(0, 0)}
		repository := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path != "/saved":
				server.serve(w, r)
			case r.Method == failing:
				_, _ = io.Copy(io.Discard, r.Body)
				w.WriteHeader(http.StatusInternalServerError)
			default:
				w.Header().Set("Range", "0-99")
			}
		})
		repository.client.opts.Journals = cache.Dir(t.TempDir())
		saved := repository.openJournal(blob)
		saved.write(&Session{location: "https://" + repository.Host() + "/saved"}, 100)
		saved.close(true)

		if err := repository.Push(t.Context(), blob); err != nil || server.stored != content {
			t.Errorf("with a 500 for each %s, it has stored %d bytes: %v", failing, len(server.stored), err)
		}
	}
}
