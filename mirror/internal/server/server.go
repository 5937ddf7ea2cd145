// Package server answers the pulls of the registry API from an oci.Source.
package server

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Source is what a Handler serves. Each of its repositories must be an oci.Browsable.
type Source interface {
	oci.Source
	oci.RepositoryLister
}

// Options say how to answer.
type Options struct {
	// Mapping gave the source's repositories their names.
	Mapping *ref.Mapping
	// Behind, if set, returns what to serve in place of the source's repository, which is nil if there is none.
	// The name is the install's own. It has no Host if the request does not tell it.
	Behind func(found oci.Browsable, name ref.Ref) oci.Browsable
	// Files are served by their paths, which start with /files or /charts. ChartIndex lists the charts for Helm.
	Files      map[string]File
	ChartIndex any
	// Allow reports whether a request has a login. If it is nil, none is needed.
	Allow func(*http.Request) bool
	// Distrust hashes every blob each time it is served, and all of a blob before any range of it.
	Distrust bool
	// WriteTimeout bounds each write, and not the response. Zero sets no bound.
	WriteTimeout time.Duration
}

// Outcome is how a request was answered.
type Outcome struct {
	Status int
	Bytes  int64
	// Problem says what was asked for and not given. It is empty for the misses that every pull has.
	Problem string
}

// Handler is a read-only registry.
type Handler struct {
	source Source
	opts   Options
	checks sync.Map // of *blobCheck, by digest
}

// New returns a handler that serves source.
func New(source Source, opts Options) *Handler {
	return &Handler{source: source, opts: opts}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, req *http.Request) { h.Answer(w, req) }

// Answer is ServeHTTP for a caller that keeps an access log.
func (h *Handler) Answer(w http.ResponseWriter, req *http.Request) Outcome {
	w.Header().Set("Docker-Distribution-API-Version", "registry/2.0")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	resp := newResponse(w, h.opts.WriteTimeout)

	path := strings.TrimSuffix(req.URL.Path, "/")
	switch {
	case h.opts.Allow != nil && !h.opts.Allow(req):
		askForLogin(resp, req)
	case req.Method != http.MethodGet && req.Method != http.MethodHead:
		resp.Header().Set("Allow", "GET, HEAD")
		resp.fail(http.StatusMethodNotAllowed, "UNSUPPORTED", "this registry is read-only")
	case path == "/v2" || path == "":
		resp.sendJSON(http.StatusOK, jsonType, struct{}{})
	case path == "/v2/_catalog":
		h.serveCatalog(resp, req)
	case isFilePath(path):
		h.serveFile(resp, req)
	default:
		h.serveResource(resp, req)
	}
	return resp.outcome
}

func askForLogin(resp *response, req *http.Request) {
	resp.Header().Set("WWW-Authenticate", `Basic realm="airgap"`)
	resp.fail(http.StatusUnauthorized, "UNAUTHORIZED", "the login is missing or wrong")
	// Every client asks once without its login.
	if req.Header.Get("Authorization") == "" {
		resp.outcome.Problem = ""
	}
}

// resource is what a request under /v2/PATH/KIND/VERSION asks for.
type resource struct {
	path    string
	kind    string
	version string // a tag, a digest or "list"

	repository oci.Browsable // nil if there is none
	name       string        // as the install knows it, for messages
}

var resourcePath = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs|tags|referrers)/([^/]+)$`)

func parseResource(urlPath string) (resource, bool) {
	match := resourcePath.FindStringSubmatch(urlPath)
	if match == nil {
		return resource{}, false
	}
	wanted := resource{path: match[1], kind: match[2], version: match[3]}
	return wanted, wanted.kind != "tags" || wanted.version == "list"
}

func (r resource) digest() digest.Digest { return digest.Digest(r.version) }

func (r resource) isByDigest() bool {
	if r.kind == "manifests" {
		return strings.Contains(r.version, ":")
	}
	return r.kind != "tags"
}

// suffix returns what follows the repository in the resource's name.
func (r resource) suffix() string {
	switch {
	case r.isByDigest():
		return "@" + r.version
	case r.kind == "manifests":
		return ":" + r.version
	}
	return ""
}

func (h *Handler) serveResource(resp *response, req *http.Request) {
	wanted, ok := parseResource(req.URL.Path)
	if !ok {
		resp.fail(http.StatusNotFound, "UNSUPPORTED", "this is not a path of the registry API")
		return
	}
	if wanted.isByDigest() && wanted.digest().Validate() != nil {
		resp.fail(http.StatusBadRequest, "DIGEST_INVALID", "%.200q is not a digest", wanted.version)
		return
	}
	repository, name, err := h.findRepository(wanted.path, req.URL.Query().Get("ns"))
	wanted.repository = repository
	wanted.name = name + wanted.suffix()

	switch {
	case errors.Is(err, oci.ErrNotFound):
		failUnknownName(resp, wanted)
	case err != nil:
		resp.failInternally(err)
	case wanted.kind == "tags":
		serveTags(resp, req, wanted)
	case wanted.kind == "referrers":
		serveReferrers(resp, req, wanted)
	case wanted.kind == "blobs":
		h.serveBlob(resp, req, wanted)
	default:
		serveManifest(resp, req, wanted)
	}
}

func failUnknownName(resp *response, wanted resource) {
	resp.fail(http.StatusNotFound, "NAME_UNKNOWN", "%.400s is not in the bundles", wanted.name)
}
