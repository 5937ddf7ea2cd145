package registry

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

// noBody is the limit on the answer to a HEAD.
const noBody = 0

// Repository is a repository in a registry. Its methods take a version, which is a tag or a digest.
type Repository struct {
	client *Client
	host   *host
	path   string
	rights string // what its tokens ask for
}

// Repository returns a repository to read from.
func (c *Client) Repository(hostName, path string) Repository {
	return Repository{client: c, host: c.host(hostName), path: path, rights: "pull"}
}

// ForPush returns the repository with the right to push asked for in every token, so that one token serves.
func (r Repository) ForPush() Repository {
	r.rights = "pull,push"
	return r
}

// Host returns HOST[:PORT].
func (r Repository) Host() string { return r.host.name }

// String returns HOST/PATH.
func (r Repository) String() string { return r.host.name + "/" + r.path }

// request returns a request for a path below /v2/REPOSITORY.
func (r Repository) request(method, subpath string) *request {
	return &request{
		host:       r.host,
		method:     method,
		target:     "/v2/" + r.path + subpath,
		repository: r.path,
		scopes:     []string{"repository:" + r.path + ":" + r.rights},
	}
}

func (r Repository) manifestRequest(method, version string) *request {
	request := r.request(method, "/manifests/"+version)
	request.header = http.Header{"Accept": {oci.Accept}}
	return request
}

func (r Repository) blobRequest(method string, blob digest.Digest) *request {
	return r.request(method, "/blobs/"+blob.String())
}

func (r Repository) manifestName(version string) string {
	if isDigest(version) {
		return "the manifest " + r.String() + "@" + oci.Short(version)
	}
	return "the manifest " + r.String() + ":" + version
}

func (r Repository) blobName(blob digest.Digest) string {
	return "the blob " + oci.Short(blob) + " of " + r.String()
}

func isDigest(version string) bool { return strings.Contains(version, ":") }

// statedDigest returns the digest that a registry gives a manifest, or "" if it gives no valid one.
func statedDigest(header http.Header) digest.Digest {
	stated := digest.Digest(header.Get("Docker-Content-Digest"))
	if stated.Validate() != nil {
		return ""
	}
	return stated
}

func isWebPage(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/html")
}

func (r Repository) webPageError(wanted string) error {
	return errorf("%s answered with a web page, not %s", r.host.name, wanted).
		withFix("check that this is the registry's address, and that no proxy asks for a sign-in")
}

// Manifest fetches a manifest, and checks it against its digest.
func (r Repository) Manifest(ctx context.Context, version string) (*oci.Manifest, error) {
	request := r.manifestRequest(http.MethodGet, version)
	got, err := r.client.fetch(ctx, request, r.manifestName(version), oci.MaxManifest)
	if err != nil {
		return nil, err
	}
	if isWebPage(got.Header) && !json.Valid(got.data) {
		return nil, r.webPageError("a manifest")
	}
	want := statedDigest(got.Header)
	if isDigest(version) {
		want = digest.Digest(version)
	}
	// Manifests are kept for long, and a copy lacks the spare room of the buffer.
	return oci.Parse(slices.Clone(got.data), want)
}

// Head describes a manifest without fetching it, which Docker Hub does not count as a pull. It falls back on
// fetching it from a registry that states no digest.
func (r Repository) Head(ctx context.Context, version string) (v1.Descriptor, error) {
	got, err := r.client.fetch(ctx, r.manifestRequest(http.MethodHead, version), r.manifestName(version), noBody)
	if err != nil {
		return v1.Descriptor{}, err
	}
	if stated := statedDigest(got.Header); stated != "" {
		return v1.Descriptor{MediaType: got.Header.Get("Content-Type"), Size: got.ContentLength, Digest: stated}, nil
	}
	manifest, err := r.Manifest(ctx, version)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return manifest.Descriptor(), nil
}

// PutManifest stores a manifest. It reports whether the registry itself lists it among its subject's referrers.
func (r Repository) PutManifest(ctx context.Context, version string, m *oci.Manifest) (listed bool, err error) {
	request := r.manifestRequest(http.MethodPut, version)
	request.setBody(m.MediaType, m.Raw)
	what := r.manifestName(version)
	got, err := r.client.fetch(ctx, request, what, oci.MaxManifest)
	if err != nil {
		return false, err
	}
	if stored := statedDigest(got.Header); stored != "" && stored.Algorithm().FromBytes(m.Raw) != stored {
		return false, errorf("%s changed %s as it stored it, to %s", r.Host(), what, stored).
			withFix("turn off the registry's conversion of manifests; pins and signatures need the same bytes")
	}
	return got.Header.Get("OCI-Subject") != "", nil
}

// BlobSize returns the size of a blob that the repository has, or -1 if the registry does not tell.
func (r Repository) BlobSize(ctx context.Context, blob digest.Digest) (int64, error) {
	got, err := r.client.fetch(ctx, r.blobRequest(http.MethodHead, blob), r.blobName(blob), noBody)
	if err != nil {
		return 0, err
	}
	if isWebPage(got.Header) && statedDigest(got.Header) != blob {
		return 0, r.webPageError("a blob")
	}
	return got.ContentLength, nil
}

// Blob returns a blob as something to read.
func (r Repository) Blob(blob digest.Digest) Source {
	return Source{client: r.client, request: r.blobRequest(http.MethodGet, blob), what: r.blobName(blob)}
}
