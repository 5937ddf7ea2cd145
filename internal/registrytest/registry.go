// Package registrytest runs real distribution registries on loopback and fills them with small stand-in
// images, for tests, benchmarks and the demo.
package registrytest

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/distribution/distribution/v3/configuration"
	"github.com/distribution/distribution/v3/registry/handlers"
	_ "github.com/distribution/distribution/v3/registry/storage/driver/filesystem" // registers itself
	"github.com/opencontainers/go-digest"
	"github.com/sirupsen/logrus"
)

// maxListed is the longest page of repositories or tags. distribution sets its default only when it reads a file.
const maxListed = 1000

// Options describe a registry. The zero value is an open one with plain HTTP on a free port.
type Options struct {
	Addr       string
	TLS        bool
	ClientCert bool // with TLS, demand a client certificate
	Auth       Auth
	Sparse     bool // accept an index whose children are absent
	// Wrap, if set, stands between the clients and the registry. Seeding goes past it.
	Wrap func(http.Handler) http.Handler
}

// Registry is a running registry.
type Registry struct {
	Host     string // ADDRESS:PORT
	Dir      string // where it stores its data
	CAFile   string // with TLS
	CertFile string // a client certificate, with TLS
	KeyFile  string
	AuthFile string // with a login: User's, in Docker's format

	server *http.Server
	direct http.Handler // the same storage with no login

	mu       sync.Mutex
	requests []string
	uploaded map[digest.Digest]string // a repository that has each blob
}

// silenceLogs turns off distribution's log, which is global.
var silenceLogs = sync.OnceFunc(func() {
	logrus.SetOutput(io.Discard)
	logrus.SetLevel(logrus.PanicLevel)
})

// Start runs a registry until Close is called.
func Start(options Options) (*Registry, error) {
	silenceLogs()
	dir, err := os.MkdirTemp("", "registry")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	r := &Registry{Host: listener.Addr().String(), Dir: dir, uploaded: map[digest.Digest]string{}}
	if err := r.configure(options); err != nil {
		return nil, errors.Join(err, listener.Close(), os.RemoveAll(dir))
	}
	if options.TLS {
		listener = tls.NewListener(listener, r.server.TLSConfig)
	}
	go r.server.Serve(listener) //nolint:errcheck // it ends with Close
	return r, nil
}

func (r *Registry) configure(options Options) error {
	id, err := newIdentity(r.Dir)
	if err != nil {
		return err
	}
	r.direct = r.newApp(options, nil)
	handler, err := r.withLogin(options, id)
	if err != nil {
		return err
	}
	if options.Wrap != nil {
		handler = options.Wrap(handler)
	}
	r.server = &http.Server{
		Handler:           r.recording(handler),
		ErrorLog:          log.New(io.Discard, "", 0),
		ReadHeaderTimeout: time.Minute,
	}
	if options.TLS {
		r.server.TLSConfig = id.serverConfig(options.ClientCert)
		r.CAFile = id.certFile
		r.CertFile = id.certFile
		r.KeyFile = id.keyFile
	}
	if options.Auth == "" {
		return nil
	}
	return r.writeAuthFile()
}

// withLogin returns the registry as its clients see it.
func (r *Registry) withLogin(options Options, id *identity) (http.Handler, error) {
	mux := http.NewServeMux()
	switch options.Auth {
	case Basic:
		auth, err := r.basicAuth()
		if err != nil {
			return nil, err
		}
		mux.Handle("/", r.newApp(options, auth))
	case Token:
		mux.HandleFunc(tokenPath, id.issueToken)
		mux.Handle("/", r.newApp(options, r.tokenAuth(id, options.TLS)))
	default:
		mux.Handle("/", r.direct)
	}
	return mux, nil
}

// newApp returns a distribution registry over r.Dir.
func (r *Registry) newApp(options Options, auth configuration.Auth) http.Handler {
	config := &configuration.Configuration{
		Auth: auth,
		Storage: configuration.Storage{
			"filesystem":  {"rootdirectory": r.Dir},
			"delete":      {"enabled": true},
			"maintenance": {"uploadpurging": map[any]any{"enabled": false}},
		},
	}
	config.HTTP.Secret = "test"
	config.Catalog.MaxEntries = maxListed
	config.Tags.MaxTags = maxListed
	// Foreign layers can be seeded only on a host that the tests own.
	config.Validation.Manifests.URLs.Allow = []string{`^https?://127\.0\.0\.1:`}
	if options.Sparse {
		config.Validation.Manifests.Indexes.Platforms = "none"
	}
	return handlers.NewApp(context.Background(), config)
}

// recording notes each request for Requests.
func (r *Registry) recording(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, request.Method+" "+request.URL.RequestURI())
		r.mu.Unlock()
		next.ServeHTTP(w, request)
	})
}

// Requests returns "METHOD /path?query" for each request since the last call.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// Close stops the registry and removes its data.
func (r *Registry) Close() {
	_ = r.server.Close()
	_ = os.RemoveAll(r.Dir)
}
