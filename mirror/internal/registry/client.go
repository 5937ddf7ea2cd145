// Package registry speaks the distribution protocol: logins, TLS, patient retries, ranged reads and uploads.
//
// A request goes down through these steps, each of which adds one thing:
//
//	retrier   tries again after a failure that may pass
//	send      waits for one of the host's slots, and answers its challenges
//	dial      finds out whether the host speaks HTTPS or HTTP
//	follow    follows redirects, and keeps the login from other hosts
//	exchange  makes one HTTP request, and cuts it off if it stalls
package registry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/airgap-tools/airgap/internal/authfile"
	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	// DefaultJobs keeps a link with 40 ms of delay and a cap on each connection full.
	DefaultJobs = 32
	// DefaultPatience outlasts a registry's restart or a router's reboot.
	DefaultPatience = 5 * time.Minute
	// DefaultStall is long enough for a pull-through cache to start answering.
	DefaultStall = 30 * time.Second
	// failFastPatience rides out a dropped connection, but not an outage.
	failFastPatience = time.Second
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
	Journals          cache.Dir // where large uploads leave their addresses for the next run
}

func (o Options) withDefaults() Options {
	if o.FailFast {
		o.Patience = cmp.Or(o.Patience, failFastPatience)
		o.Stall = cmp.Or(o.Stall, dialTimeout)
	}
	o.Jobs = cmp.Or(o.Jobs, DefaultJobs)
	o.Patience = cmp.Or(o.Patience, DefaultPatience)
	o.Stall = cmp.Or(o.Stall, DefaultStall)
	return o
}

func (o Options) logins() (*authfile.Keychain, error) {
	if o.Isolated {
		return authfile.Load(o.AuthFiles, nil)
	}
	return authfile.LoadUsual(o.AuthFiles)
}

// Client holds the connections, tokens and what has been learnt of each host. It is safe for concurrent use.
type Client struct {
	opts        Options
	logins      *authfile.Keychain
	extraCAs    []*x509.Certificate // from Options.CAFiles
	clientCerts []tls.Certificate   // from Options.CertFile
	anonymous   bool                // it shows no certificate, not even one from a host's folder

	mu       sync.Mutex
	hosts    map[string]*host
	trusting map[oci.Trust]*Client
}

// New reads the files that the options name.
func New(opts Options) (*Client, error) {
	logins, err := opts.logins()
	if err != nil {
		return nil, err
	}
	c := &Client{opts: opts.withDefaults(), logins: logins, hosts: map[string]*host{}}
	c.trusting = map[oci.Trust]*Client{}
	if err := c.readCertificates(); err != nil {
		return nil, err
	}
	return c, nil
}

// Anonymous returns a client that reaches the same hosts with no login and no client certificate.
func (c *Client) Anonymous() *Client {
	return &Client{
		opts:      c.opts,
		logins:    &authfile.Keychain{},
		extraCAs:  c.extraCAs,
		anonymous: true,
		hosts:     map[string]*host{},
	}
}

// Jobs returns the limit on requests in flight to one host.
func (c *Client) Jobs() int { return c.opts.Jobs }

// host returns the one record of a HOST[:PORT].
func (c *Client) host(name string) *host {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h, ok := c.hosts[name]; ok {
		return h
	}
	h := &host{
		name:      name,
		slots:     make(chan struct{}, c.opts.Jobs),
		transport: sync.OnceValues(func() (*http.Transport, error) { return c.newTransport(name) }),
		firstDone: make(chan struct{}),
		tokens:    map[string]*cachedToken{},
	}
	c.hosts[name] = h
	return h
}

// newTransport speaks only HTTP/1.1. HTTP/2 would put every transfer on one connection, and distant links cap each
// connection.
func (c *Client) newTransport(hostName string) (*http.Transport, error) {
	config, err := c.tlsConfig(hostName)
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     config,
		MaxIdleConnsPerHost: c.opts.Jobs,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}, nil
}
