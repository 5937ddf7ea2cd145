package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

func (h *Handler) serveCatalog(resp *response, req *http.Request) {
	paths, err := h.source.Repositories(req.Context())
	if err != nil {
		resp.failInternally(err)
		return
	}
	servePage(resp, req, paths, func(page []string) any {
		return map[string]any{"repositories": page}
	})
}

func serveTags(resp *response, req *http.Request, wanted resource) {
	tags, err := wanted.repository.Tags(req.Context())
	if errors.Is(err, oci.ErrNotFound) {
		failUnknownName(resp, wanted)
		return
	}
	if err != nil {
		resp.failInternally(err)
		return
	}
	servePage(resp, req, tags, func(page []string) any {
		return map[string]any{"name": wanted.path, "tags": page}
	})
}

// servePage answers with the part of a sorted list that the n and last parameters ask for.
func servePage(resp *response, req *http.Request, names []string, body func(page []string) any) {
	query := req.URL.Query()
	rest := namesAfter(names, query.Get("last"))
	size := len(rest)
	if asked := query.Get("n"); asked != "" {
		count, err := strconv.Atoi(asked)
		if err != nil || count < 0 {
			resp.fail(http.StatusBadRequest, "PAGINATION_NUMBER_INVALID", "n is not a count")
			return
		}
		size = min(size, count)
	}

	page := append([]string{}, rest[:size]...) // never null
	if size > 0 && size < len(rest) {
		query.Set("last", page[size-1])
		next := &url.URL{Path: req.URL.Path, RawQuery: query.Encode()}
		resp.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, next))
	}
	resp.sendJSON(http.StatusOK, jsonType, body(page))
}

func namesAfter(sorted []string, last string) []string {
	start, found := slices.BinarySearch(sorted, last)
	if found {
		start++
	}
	return sorted[start:]
}

func serveReferrers(resp *response, req *http.Request, wanted resource) {
	referrers, err := wanted.repository.Referrers(req.Context(), wanted.digest())
	if err != nil {
		resp.failInternally(err)
		return
	}
	if artifactType := req.URL.Query().Get("artifactType"); artifactType != "" {
		resp.Header().Set("OCI-Filters-Applied", "artifactType")
		referrers = withArtifactType(referrers, artifactType)
	}
	resp.sendJSON(http.StatusOK, v1.MediaTypeImageIndex, json.RawMessage(oci.NewIndex(referrers)))
}

func withArtifactType(referrers []v1.Descriptor, artifactType string) []v1.Descriptor {
	var matching []v1.Descriptor
	for _, referrer := range referrers {
		if referrer.ArtifactType == artifactType {
			matching = append(matching, referrer)
		}
	}
	return matching
}
