package pack

import (
	"context"
	"io"
	"os"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// thisHost is the Host of a source on this host's own disks.
const thisHost = ""

// blobSource is somewhere to read one blob from. A registry.Source is one.
type blobSource interface {
	// Host returns whose limit on requests a read counts against.
	Host() string
	// Probe returns the size, or unknownSize, and whether a part can be read without what comes before it.
	Probe(ctx context.Context) (size int64, ranges bool, err error)
	// Open reads from one offset up to another, of a blob with the given size.
	Open(ctx context.Context, from, to, size int64) (io.ReadCloser, error)
}

// registryRepository is an oci.Repository whose blobs come over the network. Any other is taken to be local.
type registryRepository interface {
	Blob(blob digest.Digest) registry.Source
}

// sourceIn returns a blob in a repository as a source.
func sourceIn(repository oci.Repository, blob digest.Digest) blobSource {
	if built, ok := repository.(*builtRepository); ok && built.blobs[blob] == nil {
		repository = built.Repository
	}
	if inRegistry, ok := repository.(registryRepository); ok {
		return inRegistry.Blob(blob)
	}
	source := repositorySource{repository: repository, blob: blob}
	if inArchive, ok := repository.(archiveRepository); ok {
		if position, isCompressed := inArchive.PositionOf(blob); isCompressed {
			return compressedSource{repositorySource: source, position: position}
		}
	}
	return source
}

// withManifests is a repository, and some manifests that are at hand or have been made for it.
type withManifests struct {
	oci.Repository
	manifests map[digest.Digest]*oci.Manifest
}

func (r withManifests) Manifest(ctx context.Context, manifestDigest string) (*oci.Manifest, error) {
	if manifest := r.manifests[digest.Digest(manifestDigest)]; manifest != nil {
		return manifest, nil
	}
	return r.Repository.Manifest(ctx, manifestDigest)
}

// onThisHost has the methods that all sources on this host share.
type onThisHost struct{}

func (onThisHost) Host() string { return thisHost }

func (onThisHost) Probe(context.Context) (int64, bool, error) { return unknownSize, true, nil }

// repositorySource is a blob in a repository on this host.
type repositorySource struct {
	onThisHost
	repository oci.Repository
	blob       digest.Digest
}

func (s repositorySource) Open(ctx context.Context, from, to, size int64) (io.ReadCloser, error) {
	return s.repository.Open(ctx, v1.Descriptor{Digest: s.blob, Size: size}, from, to)
}

// fileSource is a file on this host.
type fileSource struct {
	onThisHost
	path string
}

func (s fileSource) Open(_ context.Context, from, _, _ int64) (io.ReadCloser, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(from, io.SeekStart); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// bundleSource is a blob in the bundle that is being replaced.
type bundleSource struct {
	onThisHost
	content io.ReaderAt
}

func (s bundleSource) Open(_ context.Context, from, to, _ int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(s.content, from, to-from)), nil
}
