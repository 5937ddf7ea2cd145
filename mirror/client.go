// Package mirror moves images between registries and bundles: it writes, verifies, loads and serves them.
// It knows nothing of Kubernetes, and it never prints.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The kinds of failure that a Client's errors can be tested for with errors.Is.
var (
	ErrNotFound     = registry.ErrNotFound
	ErrUnauthorized = registry.ErrUnauthorized // 401 or 403, or a client certificate is wanted
	ErrUntrusted    = registry.ErrUntrusted    // the server's certificate
	ErrPlainHTTP    = registry.ErrPlainHTTP    // the server has no TLS, and ClientOptions.PlainHTTP is not set
	ErrNoSuchHost   = registry.ErrNoSuchHost
	ErrUnreachable  = registry.ErrUnreachable // no answer, or only 5xx and 429, for as long as it was tried
)

// DefaultJobs is the value that zero stands for in ClientOptions.Jobs.
const DefaultJobs = registry.DefaultJobs

// maxConfig is far above the image configs in use, whose history takes some tens of kilobytes.
const maxConfig = 16 << 20

// ClientOptions say how to reach registries. The zero value uses the user's logins and the system's CAs.
type ClientOptions struct {
	AuthFiles         []string // searched before REGISTRY_AUTH_FILE and Podman's, Docker's and Helm's files
	CAFiles           []string // trusted besides the system's
	CertDirs          []string // folders like /etc/containers/certs.d, searched besides the usual ones
	CertFile, KeyFile string   // a client certificate
	Isolated          bool     // read no logins and no certs.d folders but those named here
	Insecure          bool     // accept any certificate
	PlainHTTP         bool     // allow HTTP where HTTPS does not answer; on loopback it always is
	// SourceMirrors are HOST=R, to fetch HOST's images from R/PATH, or *=R, to fetch any from R/HOST/PATH.
	SourceMirrors []string

	Jobs     int           // requests in flight to one registry
	Patience time.Duration // how long work that makes no progress is retried; by default 5 minutes
	Stall    time.Duration // how long a connection may stay silent; by default 30 seconds
	FailFast bool          // retry for a second only, where a quick verdict matters more than getting through
	// OnWait is told, now and then and from any goroutine, what is being waited for.
	OnWait func(message string)
}

// Client talks to registries. Use one for a whole run: it keeps connections and tokens, and a tag that it has
// once resolved keeps its digest. Any number of goroutines may call it; it holds them to Jobs for each registry.
type Client struct {
	registry *registry.Client
	mirrors  map[string]string

	mu        sync.Mutex
	tags      map[ref.Ref]digest.Digest
	manifests map[ref.Ref]func() (*oci.Manifest, error)
}

// NewClient reads the files that the options name. It contacts nothing.
func NewClient(opts ClientOptions) (*Client, error) {
	c := &Client{mirrors: map[string]string{}, tags: map[ref.Ref]digest.Digest{}, manifests: map[ref.Ref]func() (*oci.Manifest, error){}}
	for _, spec := range opts.SourceMirrors {
		host, to, _ := strings.Cut(spec, "=")
		mapping, err := ref.NewMapping(to, "")
		if err != nil || host != "*" && (!ref.IsHost(host) || strings.Contains(host, "/")) {
			return nil, fmt.Errorf("--source-mirror %q is not HOST=REGISTRY\n  hint: write docker.io=cache.corp:5000/hub, or '*=cache.corp:5000' for every host, with no URL scheme", spec)
		}
		if host == "index.docker.io" {
			host = "docker.io"
		}
		c.mirrors[host] = mapping.Registry()
	}
	var err error
	c.registry, err = registry.New(registry.Options{
		AuthFiles: opts.AuthFiles, CAFiles: opts.CAFiles, CertDirs: opts.CertDirs, CertFile: opts.CertFile, KeyFile: opts.KeyFile,
		Isolated: opts.Isolated, Insecure: opts.Insecure, PlainHTTP: opts.PlainHTTP,
		Jobs: opts.Jobs, Patience: opts.Patience, Stall: opts.Stall, FailFast: opts.FailFast, OnWait: opts.OnWait,
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// source returns the repository that r's content is fetched from.
func (c *Client) source(r ref.Ref) registry.Repository {
	name := r.Repository()
	if to, ok := c.mirrors[r.Host]; ok {
		name = to + "/" + r.Path
	} else if to, ok := c.mirrors["*"]; ok && !strings.HasPrefix(name, to+"/") {
		name = to + "/" + ref.HostPath(r.Host) + "/" + r.Path
	}
	host, path, _ := strings.Cut(name, "/")
	return c.registry.Repository(host, path)
}

// Redirected reports whether a source mirror stands in for r's registry.
func (c *Client) Redirected(r ref.Ref) bool {
	return c.mirrors[r.Host] != "" || c.mirrors["*"] != ""
}

// Manifest is an image manifest or an index as a registry has it.
type Manifest struct {
	Digest    string
	MediaType string
	Bytes     []byte // nil from Head
}

// Manifest fetches the manifest that a pull of r would get, and checks it against r's digest.
func (c *Client) Manifest(ctx context.Context, r ref.Ref) (Manifest, error) {
	m, err := c.manifest(ctx, r)
	if err != nil {
		return Manifest{}, about(r, err)
	}
	return Manifest{m.Digest.String(), m.MediaType, m.Raw}, nil
}

// manifest fetches each manifest once.
func (c *Client) manifest(ctx context.Context, r ref.Ref) (*oci.Manifest, error) {
	c.mu.Lock()
	if d, resolved := c.tags[r]; resolved {
		r.Digest = d.String()
	}
	if r.Digest != "" {
		r.Tag = ""
	}
	get := c.manifests[r]
	if get == nil {
		get = sync.OnceValues(func() (*oci.Manifest, error) { return c.source(r).Manifest(ctx, r.Version()) })
		c.manifests[r] = get
	}
	c.mu.Unlock()
	m, err := get()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		delete(c.manifests, r)
	} else if r.Digest == "" {
		c.tags[r], c.manifests[at(r, m.Digest)] = m.Digest, get
	}
	return m, err
}

// at returns the name of a manifest in r's repository.
func at(r ref.Ref, d digest.Digest) ref.Ref {
	return ref.Ref{Host: r.Host, Path: r.Path, Digest: d.String()}
}

// Head is Manifest without the bytes, in a request that Docker Hub does not count as a pull.
func (c *Client) Head(ctx context.Context, r ref.Ref) (Manifest, error) {
	d, err := c.source(r).Head(ctx, r.Version())
	return Manifest{Digest: d.Digest.String(), MediaType: d.MediaType}, about(r, err)
}

// Platforms returns the platforms that r's index lists, or the one that its config names. An artifact has none.
func (c *Client) Platforms(ctx context.Context, r ref.Ref) ([]record.Platform, error) {
	m, err := c.manifest(ctx, r)
	if err != nil {
		return nil, about(r, err)
	}
	var platforms []record.Platform
	if m.Runnable() {
		config, err := readConfig(ctx, c.source(r), m)
		if err != nil {
			return nil, about(r, err)
		}
		platforms = addPlatform(platforms, oci.ConfigPlatform(config))
	}
	for _, child := range m.Children {
		platforms = addPlatform(platforms, oci.PlatformOf(child))
	}
	return platforms, nil
}

func addPlatform(platforms []record.Platform, p record.Platform) []record.Platform {
	for _, known := range append(platforms, record.Platform{}) {
		if p == known {
			return platforms
		}
	}
	return append(platforms, p)
}

func readConfig(ctx context.Context, repository registry.Repository, m *oci.Manifest) ([]byte, error) {
	d := *m.Config
	if d.Size > maxConfig {
		return nil, fmt.Errorf("its config has %d bytes (the limit is %d MiB)", d.Size, maxConfig>>20)
	}
	body, err := repository.Blob(d.Digest).Open(ctx, 0, d.Size, d.Size)
	if err != nil {
		return nil, lacking("config", d.Digest, err)
	}
	defer body.Close()
	config := make([]byte, d.Size)
	if _, err := io.ReadFull(body, config); err != nil {
		return nil, err
	}
	if d.Digest.Algorithm().FromBytes(config) != d.Digest {
		return nil, fmt.Errorf("its config does not match the digest %s", d.Digest)
	}
	return config, nil
}

// Blob opens a blob in r's repository. A read that breaks is resumed. The read that reaches the end fails
// if the bytes do not match the digest.
func (c *Client) Blob(ctx context.Context, r ref.Ref, blobDigest string) (io.ReadCloser, error) {
	d, err := digest.Parse(blobDigest)
	if err != nil {
		return nil, about(r, err)
	}
	body, err := c.source(r).Blob(d).Open(ctx, 0, -1, -1)
	if err != nil {
		return nil, about(at(r, d), err)
	}
	return &checkedBlob{body, at(r, d), d.Verifier()}, nil
}

type checkedBlob struct {
	io.ReadCloser
	name     ref.Ref
	verifier digest.Verifier
}

func (b *checkedBlob) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	_, _ = b.verifier.Write(p[:n]) // a hash never fails
	if errors.Is(err, io.EOF) && !b.verifier.Verified() {
		err = fmt.Errorf("the blob %s does not match its digest", b.name)
	}
	return n, err
}

// BlobSize confirms that r's repository has a blob, and returns its size, or -1 if the registry does not tell.
func (c *Client) BlobSize(ctx context.Context, r ref.Ref, blobDigest string) (int64, error) {
	d, err := digest.Parse(blobDigest)
	if err != nil {
		return 0, about(r, err)
	}
	size, err := c.source(r).BlobSize(ctx, d)
	return size, about(at(r, d), err)
}

// Tags lists the tags of r's repository, sorted.
func (c *Client) Tags(ctx context.Context, r ref.Ref) ([]string, error) {
	tags, err := c.source(r).Tags(ctx)
	return tags, about(r.Repository(), err)
}

// Download opens a URL with the client's CAs, proxy and retries, and none of its registry logins.
func (c *Client) Download(ctx context.Context, url string) (io.ReadCloser, error) {
	source, err := c.registry.URL(url)
	if err != nil {
		return nil, about(registry.Redact(url), err)
	}
	body, err := source.Open(ctx, 0, -1, -1)
	if err != nil {
		return nil, about(registry.Redact(url), err)
	}
	return body, nil
}
