package mirror

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/listen"
	"github.com/airgap-tools/airgap/mirror/internal/server"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// ServeOptions say where and how to serve bundles.
type ServeOptions struct {
	Listen  string // HOST:PORT
	Mapping *ref.Mapping

	CertFile, KeyFile string   // serve TLS with this certificate
	CADir             string   // or with one from the CA in this folder, which is made on first use
	Names             []string // for that certificate, besides the mapping's host and this host's own
	Htpasswd          string

	// Distrust hashes every blob each time it is served, and all of a blob before any range of it.
	// Otherwise a blob is hashed once, since clients check digests themselves.
	Distrust bool

	Rehearsal Rehearsal

	// These may be nil, and may be called from any goroutine.
	OnReady   func(Serving)
	OnRequest func(Access)
	OnWarn    func(message string)
}

// Serving describes a server that has begun to listen.
type Serving struct {
	URL          string          `json:"url"`
	CAFile       string          `json:"caFile,omitempty"`
	Images       int             `json:"images"`
	Repositories int             `json:"repositories"`
	Absent       []record.Absent `json:"absent,omitempty"`
	// Anonymous is set if the server pulls images through without the user's logins, since anyone may ask it.
	Anonymous bool `json:"anonymous,omitempty"`
}

// Access is a request that has been answered.
type Access struct {
	Time     time.Time
	Client   string
	Method   string
	Path     string // with its query
	Status   int
	Bytes    int64
	Duration time.Duration
	// Problem says what was asked for and not given. It is empty for the misses that every pull has,
	// such as the first 401.
	Problem string
}

// Serve is a read-only registry of the bundles, under the names that Load would give. It runs until ctx ends.
func Serve(ctx context.Context, bundles []*Bundle, opts ServeOptions) (err error) {
	set := setOf(bundles)
	source, err := servableSource(ctx, set, opts.Mapping)
	if err != nil {
		return err
	}
	answers, err := opts.serverOptions()
	if err != nil {
		return err
	}
	answers.Files = servedFiles(set)
	answers.ChartIndex = newChartIndex(set.Records().Charts(), answers.Files)
	listener, err := listenOn(opts.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	tlsConfig, err := opts.tlsConfig()
	if err != nil {
		return err
	}
	if opts.Rehearsal.isOn() {
		recorder, startErr := opts.Rehearsal.start(opts.trustsClients(listener))
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, recorder.Close()) }()
		answers.Behind = recorder.Behind
	}

	ready := opts.describe(listener, tlsConfig != nil)
	ready.Images, ready.Repositories = source.Count()
	ready.Absent, _ = set.Absent() // the rest is still worth serving
	if opts.OnReady != nil {
		opts.OnReady(ready)
	}
	handler := withAccessLog(server.New(source, answers), opts.OnRequest)
	return listen.Serve(ctx, listener, handler, tlsConfig, opts.OnWarn)
}

// describe returns all of a Serving that does not depend on the bundles.
func (o ServeOptions) describe(listener net.Listener, hasTLS bool) Serving {
	ready := Serving{URL: "http://" + listener.Addr().String()}
	if hasTLS {
		ready.URL = "https://" + listener.Addr().String()
	}
	if o.CADir != "" {
		ready.CAFile = filepath.Join(o.CADir, listen.CAName)
	}
	ready.Anonymous = o.Rehearsal.fetches() && !o.trustsClients(listener)
	return ready
}

// servableSource refuses bundles that could not answer every pull, as far as shows without hashing them.
func servableSource(ctx context.Context, bundles store.Set, mapping *ref.Mapping) (*store.Source, error) {
	var faults []error
	for _, bundle := range bundles {
		if !bundle.Seekable() {
			return nil, hint.Errorf("cannot serve from %s, which can be read only once", bundle.Name).
				WithFix("give the bundle as a file")
		}
		faults = append(faults, store.Fault(bundle))
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	if err := bundles.RebuildAll(ctx); err != nil {
		return nil, err
	}
	source, err := store.NewSource(bundles, mapping)
	if err != nil {
		return nil, err
	}
	return source, source.CheckBase(ctx)
}

func (o ServeOptions) serverOptions() (server.Options, error) {
	opts := server.Options{Mapping: o.Mapping, Distrust: o.Distrust, WriteTimeout: listen.WriteTimeout}
	if o.Htpasswd != "" {
		passwords, err := listen.ReadPasswords(o.Htpasswd)
		if err != nil {
			return opts, err
		}
		opts.Allow = passwords.Allow
	}
	return opts, nil
}

// withAccessLog returns the handler as it is if log is nil.
func withAccessLog(handler *server.Handler, log func(Access)) http.Handler {
	if log == nil {
		return handler
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		start := time.Now()
		outcome := handler.Answer(w, req)
		log(Access{
			Time:     start,
			Client:   req.RemoteAddr,
			Method:   req.Method,
			Path:     req.URL.RequestURI(),
			Status:   outcome.Status,
			Bytes:    outcome.Bytes,
			Duration: time.Since(start),
			Problem:  outcome.Problem,
		})
	})
}

func listenOn(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		return listener, nil
	}
	// The outer error only repeats the address.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return nil, hint.Errorf("cannot listen on %s: %w", address, err).
		WithFix("give --listen a free port on one of this host's addresses")
}

// tlsConfig returns nil if the options ask for plain HTTP.
func (o ServeOptions) tlsConfig() (*tls.Config, error) {
	if o.CertFile == "" && o.CADir == "" {
		return nil, nil
	}
	certificate, err := o.certificate()
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

func (o ServeOptions) certificate() (tls.Certificate, error) {
	if o.CertFile == "" {
		return listen.Issue(o.CADir, o.hostNames())
	}
	certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return certificate, fmt.Errorf("cannot use the certificate %s with the key %s: %w", o.CertFile, o.KeyFile, err)
	}
	return certificate, nil
}

// hostNames returns the names by which clients may reach the server, without their ports.
func (o ServeOptions) hostNames() []string {
	names := append([]string{o.Mapping.Host(), o.Listen}, o.Names...)
	for i, name := range names {
		if host, _, err := net.SplitHostPort(name); err == nil {
			names[i] = host
		}
	}
	return names
}
