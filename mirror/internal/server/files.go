package server

// This file serves what the bundles carry besides images: downloads at /files, and charts at /charts.

import (
	"net/http"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

// chartIndexPath is where Helm looks for the charts.
const chartIndexPath = "/charts/index.yaml"

// File is a blob that is served at a path of its own.
type File struct {
	Blob       v1.Descriptor
	Repository oci.Repository
}

func isFilePath(path string) bool {
	return strings.HasPrefix(path, "/files/") || strings.HasPrefix(path, "/charts/")
}

func (h *Handler) serveFile(resp *response, req *http.Request) {
	if req.URL.Path == chartIndexPath {
		resp.sendJSON(http.StatusOK, jsonType, h.opts.ChartIndex) // JSON is YAML too
		return
	}
	file, isCarried := h.opts.Files[req.URL.Path]
	if !isCarried {
		resp.fail(http.StatusNotFound, "BLOB_UNKNOWN", "%.400s is not in the bundles", req.URL.Path)
		return
	}
	// Unlike a runtime, curl knows no digest to check.
	h.send(resp, req, &blobPull{repository: file.Repository, blob: file.Blob, distrust: true})
}
