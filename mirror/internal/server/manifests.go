package server

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/internal/oci"
)

func serveManifest(resp *response, req *http.Request, wanted resource) {
	manifest, err := wanted.repository.Manifest(req.Context(), wanted.version)
	if errors.Is(err, oci.ErrNotFound) {
		failUnknownManifest(resp, wanted, err)
		return
	}
	if err != nil {
		resp.failInternally(err)
		return
	}
	resp.describe(manifest.Digest, manifest.MediaType)
	http.ServeContent(resp, req, "", time.Time{}, bytes.NewReader(manifest.Raw))
}

func failUnknownManifest(resp *response, wanted resource, err error) {
	name := wanted.name
	if leftOut, ok := errors.AsType[*oci.LeftOutError](err); ok {
		name += " (" + leftOut.Error() + ")"
	}
	resp.fail(http.StatusNotFound, "MANIFEST_UNKNOWN", "%.600s is not in the bundles", name)
	// Runtimes that check signatures ask for their tags whether or not there are any.
	if strings.HasPrefix(wanted.version, "sha256-") {
		resp.outcome.Problem = ""
	}
}
