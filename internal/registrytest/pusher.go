package registrytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

type mediaTypes struct{ index, manifest, config, layer, foreign string }

var (
	ociTypes = mediaTypes{
		index:    string(types.OCIImageIndex),
		manifest: string(types.OCIManifestSchema1),
		config:   string(types.OCIConfigJSON),
		layer:    string(types.OCILayer),
		foreign:  string(types.OCIRestrictedLayer),
	}
	dockerTypes = mediaTypes{
		index:    string(types.DockerManifestList),
		manifest: string(types.DockerManifestSchema2),
		config:   string(types.DockerConfigJSON),
		layer:    string(types.DockerLayer),
		foreign:  string(types.DockerForeignLayer),
	}
)

// pusher writes to one repository. It keeps the first error, so that building an image reads straight through.
type pusher struct {
	registry   *Registry
	repository string
	types      mediaTypes
	err        error
}

// keep records an error, if it is the first.
func (p *pusher) keep(err error) {
	if p.err == nil {
		p.err = err
	}
}

func describe(mediaType string, content []byte) v1.Descriptor {
	return v1.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(content), Size: int64(len(content))}
}

// pushBlob mounts a blob that another repository has, and else uploads it.
func (p *pusher) pushBlob(mediaType string, content []byte) v1.Descriptor {
	blob := describe(mediaType, content)
	target := "/v2/" + p.repository + "/blobs/uploads/"
	if from := p.registry.repositoryWith(blob.Digest); from != "" {
		target += "?mount=" + blob.Digest.String() + "&from=" + from
	}
	response := p.do(http.MethodPost, target, "", nil)
	if response.Code == http.StatusAccepted {
		upload := response.Header().Get("Location") + "&digest=" + blob.Digest.String()
		p.do(http.MethodPut, upload, "application/octet-stream", content)
		p.registry.noteUpload(blob.Digest, p.repository)
	}
	return blob
}

func (r *Registry) repositoryWith(blob digest.Digest) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.uploaded[blob]
}

func (r *Registry) noteUpload(blob digest.Digest, repository string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.uploaded[blob] = repository
}

// pushManifest pushes a manifest with the given fields, under its digest if the tag is empty.
func (p *pusher) pushManifest(tag, mediaType string, fields map[string]any) v1.Descriptor {
	fields["schemaVersion"] = 2
	fields["mediaType"] = mediaType
	// Not Go's usual form, so that a copy that writes the manifest anew changes its digest.
	raw, err := json.MarshalIndent(fields, "", " ")
	p.keep(err)
	manifest := describe(mediaType, raw)
	p.do(http.MethodPut, "/v2/"+p.repository+"/manifests/"+cmp.Or(tag, manifest.Digest.String()), mediaType, raw)
	return manifest
}

func (p *pusher) do(method, target, contentType string, body []byte) *httptest.ResponseRecorder {
	response := p.registry.Do(method, target, contentType, body)
	if response.Code >= http.StatusMultipleChoices {
		p.keep(fmt.Errorf("%s %s: %d %s", method, target, response.Code, response.Body))
	}
	return response
}
