package mirror

import (
	"context"
	"io"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// DefaultJobs is the value that zero stands for in ClientOptions.Jobs.
const DefaultJobs = registry.DefaultJobs

// unknownSize makes a download read to its end.
const unknownSize = -1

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
	// CacheDir is a folder of airgap's own, for the manifests that have been pulled, patched layers and the addresses
	// of unfinished uploads. With "", a run keeps nothing for the next.
	CacheDir string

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
	mirrors  remote.Mirrors
	source   *remote.Source
	cache    cache.Dir
}

// NewClient reads the files that the options name. It contacts nothing.
func NewClient(opts ClientOptions) (*Client, error) {
	mirrors, err := remote.ParseMirrors(opts.SourceMirrors)
	if err != nil {
		return nil, optionsError{err}
	}
	client, err := registry.New(registry.Options{
		AuthFiles: opts.AuthFiles,
		CAFiles:   opts.CAFiles,
		CertDirs:  opts.CertDirs,
		CertFile:  opts.CertFile,
		KeyFile:   opts.KeyFile,
		Isolated:  opts.Isolated,
		Insecure:  opts.Insecure,
		PlainHTTP: opts.PlainHTTP,
		Jobs:      opts.Jobs,
		Patience:  opts.Patience,
		Stall:     opts.Stall,
		FailFast:  opts.FailFast,
		OnWait:    opts.OnWait,
		Journals:  cache.Dir(opts.CacheDir).Sub("uploads"),
	})
	if err != nil {
		return nil, err
	}
	source := remote.NewSource(client, mirrors)
	source.KeepIn(cache.Dir(opts.CacheDir))
	return &Client{registry: client, mirrors: mirrors, source: source, cache: cache.Dir(opts.CacheDir)}, nil
}

// Redirected reports whether a source mirror stands in for an image's registry.
func (c *Client) Redirected(image ref.Ref) bool {
	return c.mirrors.Cover(image.Host)
}

// Manifest is an image manifest or an index as a registry has it.
type Manifest struct {
	Digest    string
	MediaType string
	Bytes     []byte // nil from Head
}

// Manifest fetches the manifest that a pull of an image would get, and checks it against the name's digest.
func (c *Client) Manifest(ctx context.Context, image ref.Ref) (Manifest, error) {
	manifest, err := c.source.Cached(image).Manifest(ctx, image.Version())
	if err != nil {
		return Manifest{}, failure.About(image.String(), err)
	}
	return Manifest{Digest: manifest.Digest.String(), MediaType: manifest.MediaType, Bytes: manifest.Raw}, nil
}

// Head is Manifest without the bytes, in a request that Docker Hub does not count as a pull.
func (c *Client) Head(ctx context.Context, image ref.Ref) (Manifest, error) {
	descriptor, err := c.source.Cached(image).Resolve(ctx, image.Version())
	if err != nil {
		return Manifest{}, failure.About(image.String(), err)
	}
	return Manifest{Digest: descriptor.Digest.String(), MediaType: descriptor.MediaType}, nil
}

// Platforms returns the platforms that an image's index lists, or the one that its config names.
// An artifact has none.
func (c *Client) Platforms(ctx context.Context, image ref.Ref) ([]record.Platform, error) {
	repository := c.source.Cached(image)
	manifest, err := repository.Manifest(ctx, image.Version())
	if err != nil {
		return nil, failure.About(image.String(), err)
	}
	var platforms []record.Platform
	if manifest.Runnable() {
		config, err := remote.ReadConfig(ctx, repository, *manifest.Config)
		if err != nil {
			return nil, failure.About(image.String(), err)
		}
		platforms = oci.AddPlatform(platforms, oci.ConfigPlatform(config))
	}
	for _, child := range manifest.Children {
		platforms = oci.AddPlatform(platforms, oci.PlatformOf(child))
	}
	return platforms, nil
}

// Blob opens a blob in an image's repository. A read that breaks is resumed. The read that reaches the end
// fails if the bytes do not match the digest.
func (c *Client) Blob(ctx context.Context, image ref.Ref, blobDigest string) (io.ReadCloser, error) {
	blob, err := digest.Parse(blobDigest)
	if err != nil {
		return nil, failure.About(image.String(), err)
	}
	name := remote.WithVersion(image, blobDigest).String()
	body, err := c.source.Cached(image).Blob(blob).Open(ctx, 0, unknownSize, unknownSize)
	if err != nil {
		return nil, failure.About(name, err)
	}
	return oci.Verify(body, blob, name), nil
}

// BlobSize confirms that an image's repository has a blob. It returns the size, or -1 if the registry does not tell.
func (c *Client) BlobSize(ctx context.Context, image ref.Ref, blobDigest string) (int64, error) {
	blob, err := digest.Parse(blobDigest)
	if err != nil {
		return 0, failure.About(image.String(), err)
	}
	size, err := c.source.Cached(image).BlobSize(ctx, blob)
	return size, failure.About(remote.WithVersion(image, blobDigest).String(), err)
}

// Tags lists the tags of an image's repository, sorted.
func (c *Client) Tags(ctx context.Context, image ref.Ref) ([]string, error) {
	tags, err := c.source.Cached(image).Tags(ctx)
	return tags, failure.About(image.Repository(), err)
}

// Download opens a URL with the client's CAs, proxy and retries, and none of its registry logins.
func (c *Client) Download(ctx context.Context, url string) (io.ReadCloser, error) {
	client, err := c.registry.Trusting(oci.TrustOf(ctx))
	if err != nil {
		return nil, err
	}
	file, err := client.URL(url)
	if err != nil {
		return nil, failure.About(redact.URL(url), err)
	}
	body, err := file.Accepting(oci.AcceptOf(ctx)).Open(ctx, 0, unknownSize, unknownSize)
	if err != nil {
		return nil, failure.About(redact.URL(url), err)
	}
	return body, nil
}
