// Package registry speaks the distribution protocol: logins, TLS, patient retries, ranged reads and uploads.
package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// DefaultJobs keeps a link with 40 ms of delay and a cap on each connection full.
	DefaultJobs = 32
	// DefaultPatience outlasts a registry's restart or a router's reboot.
	DefaultPatience = 5 * time.Minute
	// DefaultStall is long enough for a pull-through cache to start answering.
	DefaultStall = 30 * time.Second
	// dialTimeout allows for three lost SYN packets.
	dialTimeout = 10 * time.Second
)

// Options are those of mirror.ClientOptions, which describes them.
type Options struct {
	AuthFiles         []string
	CAFiles           []string
	CertDirs          []string
	CertFile, KeyFile string
	Isolated          bool
	Insecure          bool
	PlainHTTP         bool
	Jobs              int
	Patience, Stall   time.Duration
	FailFast          bool
	OnWait            func(string)
}

// Client holds the connections, tokens and what has been learnt of each host. It is safe for concurrent use.
type Client struct {
	opts   Options
	logins *keychain
	extra  []*x509.Certificate // from Options.CAFiles
	certs  []tls.Certificate

	mu    sync.Mutex
	hosts map[string]*host
}

// New reads the files that the options name.
func New(opts Options) (*Client, error) {
	if opts.FailFast {
		opts.Patience, opts.Stall = cmp.Or(opts.Patience, time.Second), cmp.Or(opts.Stall, dialTimeout)
	}
	opts.Jobs = cmp.Or(opts.Jobs, DefaultJobs)
	opts.Patience, opts.Stall = cmp.Or(opts.Patience, DefaultPatience), cmp.Or(opts.Stall, DefaultStall)
	c := &Client{opts: opts, hosts: map[string]*host{}}
	var err error
	if c.logins, err = newKeychain(opts.AuthFiles, opts.Isolated); err != nil {
		return nil, err
	}
	return c, c.readCertificates()
}

// Jobs returns the limit on requests in flight to one host.
func (c *Client) Jobs() int { return c.opts.Jobs }

// host is one HOST[:PORT]: a registry, a token service or a store that a registry redirects to.
type host struct {
	name      string
	slots     chan struct{}
	transport func() (*http.Transport, error)
	// The first request goes alone, so that the scheme and the kind of login are found out once.
	first atomic.Bool
	met   chan struct{}

	mu         sync.Mutex
	scheme     string    // once it has answered
	lastGood   time.Time // of the last answer that was not a passing failure
	down       error     // why a request gave up with no good answer to any other meanwhile
	notBefore  time.Time // from Retry-After
	lastNotice time.Time
	challenge  challenge
	tokens     map[string]*token
	noReferrer bool  // it has no referrers API
	chunk      int64 // the largest body that it is thought to take, once it has refused one
}

func (c *Client) host(name string) *host {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.hosts[name]
	if h == nil {
		h = &host{name: name, slots: make(chan struct{}, c.opts.Jobs), met: make(chan struct{}), tokens: map[string]*token{}}
		h.transport = sync.OnceValues(func() (*http.Transport, error) { return c.newTransport(name) })
		c.hosts[name] = h
	}
	return h
}

func (c *Client) newTransport(name string) (*http.Transport, error) {
	config, err := c.tlsConfig(name)
	if err != nil {
		return nil, err
	}
	// Only HTTP/1.1: HTTP/2 would put every transfer on one connection, and distant links cap each connection.
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     config,
		MaxIdleConnsPerHost: c.opts.Jobs,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}, nil
}

// address returns where a registry's API is.
func (h *host) address() string {
	if h.name == "docker.io" {
		return "registry-1.docker.io"
	}
	return h.name
}

// meet waits for the end of the host's first exchange. If that is the caller's to make, it must call done after it.
func (h *host) meet(ctx context.Context) (done func()) {
	if !h.first.Swap(true) {
		return sync.OnceFunc(func() { close(h.met) })
	}
	select {
	case <-h.met:
	case <-ctx.Done():
	}
	return func() {}
}

// acquire waits for one of the host's slots and for the end of any pause that the host has asked for.
func (h *host) acquire(ctx context.Context) (release func(), err error) {
	select {
	case h.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	h.mu.Lock()
	pause := time.Until(h.notBefore)
	h.mu.Unlock()
	if err := sleep(ctx, pause); err != nil {
		<-h.slots
		return nil, err
	}
	return func() { <-h.slots }, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func loopback(hostport string) bool {
	name := hostport
	if bare, _, err := net.SplitHostPort(hostport); err == nil {
		name = bare
	}
	address, err := netip.ParseAddr(strings.Trim(name, "[]"))
	return name == "localhost" || err == nil && address.IsLoopback()
}
