package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	// maxListPage holds the half a million tags of the largest repositories, for registries that do not page.
	maxListPage = 64 << 20
	// maxListPages ends a list whose pages lead in a circle.
	maxListPages = 10_000
)

// Repository is a repository in a registry.
type Repository struct {
	client *Client
	host   *host
	path   string
	rights string
}

// Repository returns a repository to read from.
func (c *Client) Repository(hostName, path string) Repository {
	return Repository{c, c.host(hostName), path, "pull"}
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

func (r Repository) request(method, rest string) *request {
	return &request{host: r.host, method: method, target: "/v2/" + r.path + rest, repository: r.path,
		scopes: []string{"repository:" + r.path + ":" + r.rights}}
}

func (r Repository) manifestRequest(method, version string) (*request, string) {
	request := r.request(method, "/manifests/"+version)
	request.header = http.Header{"Accept": {oci.Accept}}
	if strings.Contains(version, ":") {
		return request, "the manifest " + r.String() + "@" + oci.Short(version)
	}
	return request, "the manifest " + r.String() + ":" + version
}

// Manifest fetches the manifest with a tag or a digest, and checks it against the digest.
func (r Repository) Manifest(ctx context.Context, version string) (*oci.Manifest, error) {
	request, what := r.manifestRequest(http.MethodGet, version)
	response, raw, err := r.client.fetch(ctx, request, what, oci.MaxManifest)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") && !json.Valid(raw) {
		return nil, &Error{Message: r.host.name + " answered with a web page, not a manifest", Hint: "check that this is the registry's address, and that no proxy asks for a sign-in"}
	}
	want := digest.Digest(version)
	if !strings.Contains(version, ":") {
		if want = digest.Digest(response.Header.Get("Docker-Content-Digest")); want.Validate() != nil {
			want = ""
		}
	}
	return oci.Parse(slices.Clone(raw), want)
}

// Head describes a manifest without fetching it, which Docker Hub does not count as a pull.
func (r Repository) Head(ctx context.Context, version string) (v1.Descriptor, error) {
	request, what := r.manifestRequest(http.MethodHead, version)
	response, _, err := r.client.fetch(ctx, request, what, 0)
	if err != nil {
		return v1.Descriptor{}, err
	}
	d := v1.Descriptor{MediaType: response.Header.Get("Content-Type"), Size: response.ContentLength, Digest: digest.Digest(response.Header.Get("Docker-Content-Digest"))}
	if d.Digest.Validate() == nil {
		return d, nil
	}
	m, err := r.Manifest(ctx, version)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return m.Descriptor(), nil
}

// BlobSize returns the size of a blob that the repository has, or -1 if the registry does not tell.
func (r Repository) BlobSize(ctx context.Context, d digest.Digest) (int64, error) {
	response, _, err := r.client.fetch(ctx, r.request(http.MethodHead, "/blobs/"+d.String()), r.blobName(d), 0)
	if err != nil {
		return 0, err
	}
	return response.ContentLength, nil
}

func (r Repository) blobName(d digest.Digest) string {
	return "the blob " + oci.Short(d) + " of " + r.String()
}

// Blob returns a blob as something to read.
func (r Repository) Blob(d digest.Digest) Source {
	return Source{r.client, r.request(http.MethodGet, "/blobs/"+d.String()), r.blobName(d)}
}

// Tags lists the repository's tags.
func (r Repository) Tags(ctx context.Context) ([]string, error) {
	var tags []string
	err := list(ctx, r.client, r.request(http.MethodGet, "/tags/list"), "the tags of "+r.String(), func(page struct{ Tags []string }) {
		tags = append(tags, page.Tags...)
	})
	// Nexus lists nulls, and Artifactory lists digests.
	tags = slices.DeleteFunc(tags, func(tag string) bool { return !tagPattern.MatchString(tag) || strings.HasPrefix(tag, "sha256__") })
	slices.Sort(tags)
	return slices.Compact(tags), err
}

// Catalog lists a registry's repositories.
func (c *Client) Catalog(ctx context.Context, hostName string) ([]string, error) {
	var paths []string
	r := &request{host: c.host(hostName), method: http.MethodGet, target: "/v2/_catalog", scopes: []string{"registry:catalog:*"}}
	err := list(ctx, c, r, "the catalog of "+hostName, func(page struct{ Repositories []string }) {
		paths = append(paths, page.Repositories...)
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Referrers lists the manifests whose subject is d, from the API or else from the tag that stands in for it.
func (r Repository) Referrers(ctx context.Context, d digest.Digest) (found []v1.Descriptor, err error) {
	r.host.mu.Lock()
	skip := r.host.noReferrer
	r.host.mu.Unlock()
	if !skip {
		err = list(ctx, r.client, r.request(http.MethodGet, "/referrers/"+d.String()), "the referrers of "+r.String(), func(page v1.Index) {
			found = append(found, page.Manifests...)
		})
		if !Refused(err) {
			return found, err
		}
		// A 404 that is not in the registry's own words comes from its router, and holds for every repository.
		if e, _ := errors.AsType[*Error](err); e.Status == http.StatusNotFound && e.Code == "" {
			r.host.mu.Lock()
			r.host.noReferrer = true
			r.host.mu.Unlock()
		}
	}
	index, err := r.Manifest(ctx, oci.ReferrersTag(d))
	if err != nil {
		if Refused(err) {
			err = nil
		}
		return nil, err
	}
	// Some mirroring tools give an image that very tag.
	if index.Digest == d {
		return nil, nil
	}
	return index.Children, nil
}

var (
	tagPattern = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	nextLink   = regexp.MustCompile(`<([^>]+)>[^,]*rel="?next`)
)

func list[Page any](ctx context.Context, c *Client, r *request, what string, each func(Page)) error {
	for range maxListPages {
		response, data, err := c.fetch(ctx, r, what, maxListPage)
		if err != nil {
			return err
		}
		var page Page
		if json.Unmarshal(data, &page) != nil {
			return &Error{Status: response.StatusCode, Message: fmt.Sprintf("%s did not give %s as JSON", r.host.name, what)}
		}
		each(page)
		link := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
		if link == nil {
			return nil
		}
		next, err := response.Request.URL.Parse(link[1])
		if err != nil || next.String() == response.Request.URL.String() {
			break
		}
		r.target = next.String()
	}
	return &Error{Message: fmt.Sprintf("the pages of %s do not end (the limit is %d)", what, maxListPages)}
}
