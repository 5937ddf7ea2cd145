package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/listen"
)

// pullBuffer is the memory that each pull in flight takes: 200 of them need 25 MiB.
const pullBuffer = 128 << 10

var (
	pullBuffers = sync.Pool{New: func() any { return new([pullBuffer]byte) }}
	route       = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs|tags|referrers)/([^/]+)$`)
)

// answer is a response, and what the access log needs of it.
type answer struct {
	http.ResponseWriter
	Access
	renewed time.Time
}

func (a *answer) WriteHeader(status int) {
	a.Status = status
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Write(p []byte) (int, error) {
	if now := time.Now(); now.Sub(a.renewed) > time.Second {
		a.renewed = now
		_ = http.NewResponseController(a.ResponseWriter).SetWriteDeadline(now.Add(listen.WriteTimeout)) // then the write fails
	}
	n, err := a.ResponseWriter.Write(p)
	a.Bytes += int64(n)
	return n, err
}

func (a *answer) json(status int, contentType string, body any) {
	data, _ := json.Marshal(body) // plain data
	a.Header().Set("Content-Type", contentType)
	a.Header().Set("Content-Length", strconv.Itoa(len(data)))
	a.WriteHeader(status)
	_, _ = a.Write(data) // the client has gone
}

func (a *answer) fail(status int, code, format string, args ...any) {
	a.Problem = fmt.Sprintf(format, args...)
	a.Header().Del("Docker-Content-Digest")
	a.Header().Del("ETag")
	a.json(status, "application/json", map[string]any{"errors": []map[string]string{{"code": code, "message": a.Problem}}})
}

func (s *server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	a := &answer{ResponseWriter: w, Access: Access{Time: time.Now(), Client: req.RemoteAddr, Method: req.Method, Path: req.URL.RequestURI(), Status: http.StatusOK}}
	defer func() {
		if a.Duration = time.Since(a.Time); s.opts.OnRequest != nil {
			s.opts.OnRequest(a.Access)
		}
	}()
	w.Header().Set("Docker-Distribution-API-Version", "registry/2.0")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	match := route.FindStringSubmatch(req.URL.Path)
	switch path := strings.TrimSuffix(req.URL.Path, "/"); {
	case s.passwords != nil && !s.passwords.Allow(req):
		w.Header().Set("WWW-Authenticate", `Basic realm="airgap"`)
		if a.fail(http.StatusUnauthorized, "UNAUTHORIZED", "the login is missing or wrong"); req.Header.Get("Authorization") == "" {
			a.Problem = ""
		}
	case req.Method != http.MethodGet && req.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		a.fail(http.StatusMethodNotAllowed, "UNSUPPORTED", "this registry is read-only")
	case path == "/v2" || path == "":
		a.json(http.StatusOK, "application/json", struct{}{})
	case path == "/v2/_catalog":
		a.page(req, "repositories", s.paths, map[string]any{})
	case match == nil || match[2] == "tags" && match[3] != "list":
		a.fail(http.StatusNotFound, "UNSUPPORTED", "this is not a path of the registry API")
	default:
		s.serveRepository(a, req, match[1], match[2], match[3])
	}
}

func (s *server) serveRepository(a *answer, req *http.Request, path, kind, version string) {
	r, name := s.find(path, req.URL.Query().Get("ns"))
	d := digest.Digest(version)
	byDigest := kind == "blobs" || kind == "referrers" || strings.Contains(version, ":")
	if byDigest {
		name += "@" + version
	} else if kind == "manifests" {
		name += ":" + version
	}
	switch {
	case byDigest && d.Validate() != nil:
		a.fail(http.StatusBadRequest, "DIGEST_INVALID", "%.200q is not a digest", version)
	case r == nil:
		a.fail(http.StatusNotFound, "NAME_UNKNOWN", "%.400s is not in the bundles", name)
	case kind == "tags":
		a.page(req, "tags", slices.Sorted(maps.Keys(r.tags)), map[string]any{"name": path})
	case kind == "referrers":
		referrers := slices.Clone(r.read().referrers[d])
		if only := req.URL.Query().Get("artifactType"); only != "" {
			a.Header().Set("OCI-Filters-Applied", "artifactType")
			referrers = slices.DeleteFunc(referrers, func(d v1.Descriptor) bool { return d.ArtifactType != only })
		}
		a.json(http.StatusOK, v1.MediaTypeImageIndex, json.RawMessage(oci.NewIndex(referrers)))
	case kind == "blobs" && r.read().blobs[d] && s.holder(d) != nil:
		s.serveBlob(a, req, d)
	case kind == "blobs":
		a.fail(http.StatusNotFound, "BLOB_UNKNOWN", "the blob %.400s is not in the bundles", name)
	case byDigest:
		r.serveManifest(a, req, d, name)
	default:
		// Runtimes that check signatures ask for them whether or not there are any.
		if r.serveManifest(a, req, r.tags[version], name); a.Status == http.StatusNotFound && strings.HasPrefix(version, "sha256-") {
			a.Problem = ""
		}
	}
}

func (r *repository) serveManifest(a *answer, req *http.Request, d digest.Digest, name string) {
	if m := r.read().manifests[d]; m != nil {
		a.describe(d, m.MediaType)
		http.ServeContent(a, req, "", time.Time{}, bytes.NewReader(m.Raw))
		return
	}
	if err := r.damage[d]; err != nil {
		a.fail(http.StatusInternalServerError, "UNKNOWN", "%s", firstLine(err))
		return
	}
	for _, it := range r.items {
		if it.hollow[d] {
			name += " (a platform of " + it.name + " that was left out)"
			break
		}
	}
	a.fail(http.StatusNotFound, "MANIFEST_UNKNOWN", "%.600s is not in the bundles", name)
}

func (a *answer) describe(d digest.Digest, mediaType string) {
	a.Header().Set("Content-Type", mediaType)
	a.Header().Set("Docker-Content-Digest", d.String())
	a.Header().Set("ETag", `"`+d.String()+`"`)
}

// page answers with the part of a sorted list that the n and last parameters ask for.
func (a *answer) page(req *http.Request, key string, names []string, body map[string]any) {
	query := req.URL.Query()
	start, found := slices.BinarySearch(names, query.Get("last"))
	if found {
		start++
	}
	names = names[start:]
	n, err := strconv.Atoi(cmp.Or(query.Get("n"), strconv.Itoa(len(names))))
	if err != nil || n < 0 {
		a.fail(http.StatusBadRequest, "PAGINATION_NUMBER_INVALID", "n is not a count")
		return
	}
	if n > 0 && n < len(names) {
		query.Set("last", names[n-1])
		a.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, &url.URL{Path: req.URL.Path, RawQuery: query.Encode()}))
	}
	body[key] = append([]string{}, names[:min(n, len(names))]...)
	a.json(http.StatusOK, "application/json", body)
}

// blobCheck is what is known of one blob's hash.
type blobCheck struct {
	sound atomic.Bool
	mu    sync.Mutex // held by the request that hashes it for the others
}

func (s *server) serveBlob(a *answer, req *http.Request, d digest.Digest) {
	entry, _ := s.checks.LoadOrStore(d, &blobCheck{})
	check := entry.(*blobCheck)
	content, err := s.holder(d).archive.Open(d)
	whole := req.Method == http.MethodGet && req.Header.Get("Range") == "" && req.Header.Get("If-None-Match") == ""
	if err == nil && s.opts.Distrust && !whole && req.Method == http.MethodGet {
		check.mu.Lock()
		if !check.sound.Load() {
			err = content.CopyTo(req.Context(), io.Discard)
			check.sound.Store(err == nil)
		}
		check.mu.Unlock()
	}
	if err == nil {
		if a.describe(d, "application/octet-stream"); !whole {
			http.ServeContent(a, req, "", time.Time{}, io.NewSectionReader(content.Raw, 0, content.Size))
			return
		}
		// When every node pulls a blob at once, one hash of it is enough.
		from, hashed := content.Raw, s.opts.Distrust
		if !hashed && !check.sound.Load() && check.mu.TryLock() {
			defer check.mu.Unlock()
			hashed = true
		}
		if hashed {
			from = content
		}
		a.Header().Set("Accept-Ranges", "bytes")
		a.Header().Set("Content-Length", strconv.FormatInt(content.Size, 10))
		buffer := pullBuffers.Get().(*[pullBuffer]byte)
		defer pullBuffers.Put(buffer)
		if _, err = io.CopyBuffer(a, io.NewSectionReader(from, 0, content.Size), buffer[:]); err == nil && hashed {
			check.sound.Store(true)
		}
	}
	if !errors.As(err, new(*archive.Damage)) {
		return
	}
	check.sound.Store(false)
	if a.Bytes == 0 {
		a.fail(http.StatusInternalServerError, "UNKNOWN", "the blob %s", err)
		return
	}
	// The response is left short of its length, so the connection is closed and the client sees a failure.
	a.Problem = "the blob " + err.Error()
}
