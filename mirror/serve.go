package mirror

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/listen"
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
	s := &server{shelf: bundles, opts: opts, repositories: map[string]*repository{}}
	ready := Serving{}
	if ready.Images, err = s.index(); err != nil {
		return err
	}
	if opts.Htpasswd != "" {
		if s.passwords, err = listen.ReadPasswords(opts.Htpasswd); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", opts.Listen)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w"+hintMark+"give --listen a free port on one of this host's addresses", opts.Listen, cmp.Or(errors.Unwrap(err), err))
	}
	defer listener.Close()
	config, err := opts.tlsConfig()
	if err != nil {
		return err
	}
	if ready.URL = "http://" + listener.Addr().String(); config != nil {
		ready.URL = "https://" + listener.Addr().String()
	}
	if opts.CADir != "" {
		ready.CAFile = filepath.Join(opts.CADir, listen.CAName)
	}
	ready.Repositories = len(s.repositories)
	ready.Absent, _ = s.absent() // the rest is still worth serving
	if opts.OnReady != nil {
		opts.OnReady(ready)
	}
	return listen.Serve(ctx, listener, s, config, opts.OnWarn)
}

func (o ServeOptions) tlsConfig() (*tls.Config, error) {
	var certificate tls.Certificate
	var err error
	switch {
	case o.CertFile != "":
		if certificate, err = tls.LoadX509KeyPair(o.CertFile, o.KeyFile); err != nil {
			err = fmt.Errorf("cannot use the certificate %s with the key %s: %w", o.CertFile, o.KeyFile, err)
		}
	case o.CADir != "":
		names := append([]string{o.Mapping.Host(), o.Listen}, o.Names...)
		for i, name := range names {
			if host, _, err := net.SplitHostPort(name); err == nil {
				names[i] = host
			}
		}
		certificate, err = listen.Issue(o.CADir, names)
	default:
		return nil, nil
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, err
}

type server struct {
	shelf
	opts         ServeOptions
	passwords    *listen.Passwords
	repositories map[string]*repository
	paths        []string
	checks       sync.Map // of blobs, by digest
}

// repository is known at once by its tags. Its manifests are read on the first request that needs them, so
// that the server is ready whatever the size of the bundles.
type repository struct {
	tags  map[string]digest.Digest
	items []*item

	once      sync.Once
	manifests map[digest.Digest]*oci.Manifest
	blobs     map[digest.Digest]bool
	referrers map[digest.Digest][]v1.Descriptor
	damage    map[digest.Digest]error // of the items that could not be read
}

func (s *server) index() (images int, err error) {
	var faults []error
	for _, b := range s.shelf {
		if faults = append(faults, b.Fault()); !b.archive.Seekable() {
			return 0, fmt.Errorf("cannot serve from %s, which can be read only once"+hintMark+"give the bundle as a file", b.Name)
		}
	}
	items, err := s.items(s.opts.Mapping)
	if err = cmp.Or(errors.Join(faults...), err); err == nil {
		err = s.checkBase(items)
	}
	names := map[ref.Ref]bool{}
	for _, it := range items {
		r := cmp.Or(s.repositories[it.target.Path], &repository{tags: map[string]digest.Digest{}})
		s.repositories[it.target.Path], r.items = r, append(r.items, it)
		for _, tag := range it.tags {
			r.tags[tag] = it.digest
		}
		if it.image != nil {
			names[it.source] = true
		}
	}
	s.paths = slices.Sorted(maps.Keys(s.repositories))
	return len(names), err
}

// checkBase fails a delta whose base has not been given. It reads manifests only if a blob is unaccounted for.
func (s *server) checkBase(items []*item) error {
	lacking := s.omitted()
	maps.DeleteFunc(lacking, func(d digest.Digest, _ []record.Omitted) bool { return s.holder(d) != nil })
	var names []string
	for _, it := range items {
		if len(lacking) > 0 && it.read() == nil && slices.ContainsFunc(it.blobs, func(d v1.Descriptor) bool { return lacking[d.Digest] != nil }) {
			names = append(names, it.name)
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("these need blobs that a delta leaves out and none of the bundles holds:\n  %s"+
		hintMark+"give the base bundle first, then each delta", strings.Join(some(names), "\n  "))
}

func (r *repository) read() *repository {
	r.once.Do(func() {
		r.manifests, r.blobs = map[digest.Digest]*oci.Manifest{}, map[digest.Digest]bool{}
		r.referrers, r.damage = map[digest.Digest][]v1.Descriptor{}, map[digest.Digest]error{}
		for _, it := range r.items {
			if err := it.read(); err != nil {
				r.damage[it.digest] = it.damaged(err)
				continue
			}
			for _, m := range it.manifests {
				if r.manifests[m.Digest] == nil && m.Subject != "" {
					r.referrers[m.Subject] = append(r.referrers[m.Subject], m.Referrer())
				}
				r.manifests[m.Digest] = m
			}
			for _, d := range it.blobs {
				r.blobs[d.Digest] = true
			}
		}
	})
	return r
}

// find returns the repository for a path. containerd adds the name of the registry that a mirror stands in for.
func (s *server) find(path, namespace string) (*repository, string) {
	name := path
	if source, err := ref.Parse(namespace + "/" + path); err == nil && ref.IsHost(namespace) {
		target, _ := s.opts.Mapping.Target(source) // then there is no such repository
		if r := s.repositories[target.Path]; r != nil {
			return r, source.Repository()
		}
		name = source.Repository()
	}
	if source, ok := s.opts.Mapping.Source(ref.Ref{Host: s.opts.Mapping.Host(), Path: path}); ok {
		name = source.Repository()
	}
	return s.repositories[path], name
}
