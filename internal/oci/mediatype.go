package oci

import "github.com/google/go-containerregistry/pkg/v1/types"

// Docker's media types.
const (
	DockerIndex    = string(types.DockerManifestList)
	DockerManifest = string(types.DockerManifestSchema2)
)

// ContainerdName is the annotation from which `ctr images import` takes an image's name.
const ContainerdName = "io.containerd.image.name"

// Accept asks for any manifest. Schema 1 is named so that it can be refused with the reason.
const Accept = string(types.OCIImageIndex + ", " +
	types.OCIManifestSchema1 + ", " +
	types.DockerManifestList + ", " +
	types.DockerManifestSchema2 + ", " +
	types.DockerManifestSchema1Signed + ";q=0.1, */*;q=0.1")

// IsIndex reports whether a media type is that of an index.
func IsIndex(mediaType string) bool {
	return types.MediaType(mediaType).IsIndex()
}

// isImageConfig reports whether a media type is that of a container image's config.
func isImageConfig(mediaType string) bool {
	return mediaType == string(types.OCIConfigJSON) || mediaType == string(types.DockerConfigJSON)
}
