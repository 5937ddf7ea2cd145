package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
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

var (
	tagPattern = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	// nextLink finds the address in a Link header such as `</v2/_catalog?last=b>; rel="next"`.
	nextLink = regexp.MustCompile(`<([^>]+)>[^,]*rel="?next`)
	// noAPIStatuses are those by which registries say that they have no referrers API.
	noAPIStatuses = []int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound,
		http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented,
	}
)

// Tags lists the repository's tags, in order.
func (r Repository) Tags(ctx context.Context) ([]string, error) {
	var tags []string
	collect := func(page struct{ Tags []string }) {
		for _, tag := range page.Tags {
			if isTag(tag) {
				tags = append(tags, tag)
			}
		}
	}
	err := readPages(ctx, r.client, r.request(http.MethodGet, "/tags/list"), "the tags of "+r.String(), collect)
	slices.Sort(tags)
	return slices.Compact(tags), err
}

// ConfirmsNoTag reports whether a tag that was refused is surely not there. Only the registry's own 404 says
// so. Any other refusal may be for a tag that it lacks or for one that is withheld, so its list of tags decides.
func (r Repository) ConfirmsNoTag(ctx context.Context, tag string, refusal error) bool {
	if errors.Is(refusal, ErrBlocked) {
		return false
	}
	if StatusOf(refusal) == http.StatusNotFound && !isRedirected(refusal) {
		return true
	}
	tags, err := r.Tags(ctx)
	return err == nil && !slices.Contains(tags, tag)
}

// isTag tells a tag from the nulls that Nexus lists and the digests that Artifactory lists.
func isTag(listed string) bool {
	return tagPattern.MatchString(listed) && !strings.HasPrefix(listed, "sha256__")
}

// Catalog lists a registry's repositories, in order.
func (c *Client) Catalog(ctx context.Context, hostName string) ([]string, error) {
	// Quay's catalog asks for no login, and is empty without one. The API's root does ask.
	root := &request{host: c.host(hostName), method: http.MethodGet, target: "/v2/"}
	if _, err := c.fetch(ctx, root, "the API of "+hostName, maxErrorBody); err != nil && !Refused(err) {
		return nil, err
	}
	paths, err := c.catalog(ctx, hostName, []string{"registry:catalog:*"})
	// Quay's token service refuses that scope, and a token with none will do.
	if StatusOf(err) == http.StatusBadRequest && len(paths) == 0 {
		return c.catalog(ctx, hostName, []string{})
	}
	return paths, err
}

func (c *Client) catalog(ctx context.Context, hostName string, scopes []string) ([]string, error) {
	catalog := &request{host: c.host(hostName), method: http.MethodGet, target: "/v2/_catalog", scopes: scopes}
	var paths []string
	collect := func(page struct{ Repositories []string }) { paths = append(paths, page.Repositories...) }
	err := readPages(ctx, c, catalog, "the catalog of "+hostName, collect)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Referrers is SearchReferrers for a caller that can make do with what a registry is willing to list.
func (r Repository) Referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	found, err := r.SearchReferrers(ctx, subject)
	if Refused(err) {
		return found, nil
	}
	return found, err
}

// SearchReferrers lists the manifests that have a subject, from the API or else from the tag that stands in for it.
// Where an answer leaves open whether there are more, it returns those that it has found along with the error.
func (r Repository) SearchReferrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	if _, lacksAPI := r.host.withoutReferrersAPI.Load(r.path); lacksAPI {
		return r.referrersFromTag(ctx, subject)
	}
	var found []v1.Descriptor
	collect := func(page v1.Index) { found = append(found, page.Manifests...) }
	request := r.request(http.MethodGet, "/referrers/"+subject.String())
	err := readPages(ctx, r.client, request, "the referrers of "+r.String(), collect)
	if !Refused(err) || len(found) > 0 {
		return found, err
	}
	if isUnknownRoute(err) {
		r.host.withoutReferrersAPI.Store(r.path, true)
	}
	found, tagErr := r.referrersFromTag(ctx, subject)
	hasNoAPI := slices.Contains(noAPIStatuses, StatusOf(err)) && !DeniedElsewhere(err)
	if denied, ok := errors.AsType[*DeniedTagError](tagErr); ok && !hasNoAPI {
		denied.APIFailure = err
	}
	if tagErr != nil || hasNoAPI {
		return found, tagErr
	}
	return found, err
}

// isUnknownRoute reports a 404 that is not in the registry's own words. That comes from a router, and so holds for
// every subject in the repository. It says nothing of the others, which a proxy may send to another registry.
func isUnknownRoute(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	return failure.Status == http.StatusNotFound && failure.Code == ""
}

func (r Repository) referrersFromTag(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	index, err := r.Manifest(ctx, oci.ReferrersTag(subject))
	if StatusOf(err) == http.StatusForbidden {
		return nil, &DeniedTagError{Denial: err}
	}
	if StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Some mirroring tools give an image that very tag.
	if index.Digest == subject {
		return nil, nil
	}
	return index.Children, nil
}

// readPages gives each page of a list to collect. It points the request at one page after another.
func readPages[Page any](ctx context.Context, c *Client, r *request, what string, collect func(Page)) error {
	firstPath := r.target
	for range maxListPages {
		got, err := c.fetchPage(ctx, r, firstPath, what)
		if err != nil {
			return err
		}
		var page Page
		if err := json.Unmarshal(got.data, &page); err != nil {
			return &Error{Status: got.StatusCode, Message: fmt.Sprintf("%s did not give %s as JSON", r.host.name, what)}
		}
		collect(page)

		link := nextLink.FindStringSubmatch(strings.Join(got.Header.Values("Link"), ","))
		if link == nil {
			return nil
		}
		current := got.Request.URL
		next, err := current.Parse(link[1])
		if err != nil || next.String() == current.String() {
			break
		}
		r.target = next.String()
	}
	return errorf("the pages of %s do not end (the limit is %d)", what, maxListPages)
}

// fetchPage puts the query of a link that is refused on the first page's path. The links of Nexus have a prefix
// that its Docker port does not take.
func (c *Client) fetchPage(ctx context.Context, r *request, firstPath, what string) (answer, error) {
	got, err := c.fetch(ctx, r, what, maxListPage)
	link, _ := url.Parse(r.target)
	if !Refused(err) || link == nil || link.Path == firstPath || link.RawQuery == "" {
		return got, err
	}
	r.target = firstPath + "?" + link.RawQuery
	return c.fetch(ctx, r, what, maxListPage)
}
