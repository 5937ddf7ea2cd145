package registrytest

// This file lets a test see what a registry holds, with no login.

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"github.com/opencontainers/go-digest"
)

// Manifest returns the manifest with a tag or digest and its media type, or nil if there is none.
func (r *Registry) Manifest(repository, version string) ([]byte, string) {
	response := r.Do(http.MethodGet, "/v2/"+repository+"/manifests/"+version, "", nil)
	if response.Code != http.StatusOK {
		return nil, ""
	}
	return response.Body.Bytes(), response.Header().Get("Content-Type")
}

// Digest returns the digest of the manifest with a tag or digest, or "" if there is none.
func (r *Registry) Digest(repository, version string) string {
	raw, _ := r.Manifest(repository, version)
	if raw == nil {
		return ""
	}
	return digest.FromBytes(raw).String()
}

// Do makes a request that needs no login and is not counted.
func (r *Registry) Do(method, target, contentType string, body []byte) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, target, bytes.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	request.Header["Accept"] = []string{ociTypes.index, ociTypes.manifest, dockerTypes.index, dockerTypes.manifest}
	response := httptest.NewRecorder()
	r.direct.ServeHTTP(response, request)
	return response
}

// BlobFile returns the file in which the registry keeps a blob or a manifest.
func (r *Registry) BlobFile(digest string) string {
	algorithm, hex, _ := strings.Cut(digest, ":")
	return filepath.Join(r.Dir, "docker", "registry", "v2", "blobs", algorithm, hex[:2], hex, "data")
}
