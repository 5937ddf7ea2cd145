package registry

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

// BlockedDigest returns the digest of a manifest whose request has ended in ErrBlocked, or "" if it cannot be
// learnt. Harbor's own API is not behind its policies.
func (r Repository) BlockedDigest(ctx context.Context, version string) digest.Digest {
	if isDigest(version) {
		return digest.Digest(version)
	}
	project, name, _ := strings.Cut(r.path, "/")
	request := r.request(http.MethodGet, "")
	request.target = "/api/v2.0/projects/" + project + "/repositories/" + url.PathEscape(url.PathEscape(name)) +
		"/artifacts/" + version
	request.takesNoToken = true
	got, err := r.client.fetch(ctx, request, r.manifestName(version), oci.MaxManifest)

	var artifact struct{ Digest digest.Digest }
	if err != nil || json.Unmarshal(got.data, &artifact) != nil || artifact.Digest.Validate() != nil {
		return ""
	}
	return artifact.Digest
}
