package pack

import (
	"context"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/record"
)

// maxKeptConfig is the size up to which a config that was read for its platform or its labels is not fetched again.
const maxKeptConfig = 16 << 10

// resolution is what one need comes to: its entry in the record, and the manifests and blobs that stand for it.
type resolution struct {
	record.Image
	repository oci.Repository
	manifests  map[digest.Digest]*oci.Manifest
	leaves     []leaf
	config     []byte // of the first leaf, if it has been read and is small
	isCatalog  bool   // by its config's labels, if that has been read
	warnings   []string
	doubt      error // why it may have more attachments than were found
	err        error

	isKept      bool            // from the bundle that is being replaced
	isUnvouched bool            // its record is from a bundle whose signature has not been checked
	proofs      []digest.Digest // the blobs of the signatures that were demanded
}

// leaf is the blobs of one manifest.
type leaf struct {
	platform record.Platform // zero where it stays whatever the platforms
	blobs    []v1.Descriptor // foreign ones still have their URLs
}

func newResolution(need record.Need) *resolution {
	return &resolution{Image: record.Image{Need: need}, manifests: map[digest.Digest]*oci.Manifest{}}
}

// resolver fills in one resolution.
type resolver struct {
	image     *resolution
	selection Selection

	seen      int               // manifests, which oci.MaxManifests limits
	offered   []record.Platform // by the source
	subjects  []digest.Digest   // the unchanged manifests, which signatures may refer to
	converted bool              // a foreign layer has been made ordinary
}

// resolve reads the image's manifests, and those of its attachments. lock may be nil.
func (r *resolution) resolve(ctx context.Context, source oci.Source, selection Selection, lock *Lock) error {
	if r.Recipe != nil {
		return r.resolveBuilt(ctx, source, selection)
	}
	repository, err := source.Repository(r.Ref)
	if err != nil {
		return err
	}
	r.repository = repository

	resolver := &resolver{image: r, selection: selection}
	if err := resolver.resolveManifests(ctx, r.Ref.Version()); err != nil {
		return err
	}
	if lock != nil {
		return resolver.carry(ctx, lock.attachmentsOf(r.Ref))
	}
	if selection.NoSignatures {
		return nil
	}
	return resolver.findAttachments(ctx)
}

func (r *resolver) resolveManifests(ctx context.Context, version string) error {
	image := r.image
	original, err := image.repository.Manifest(ctx, version)
	if err != nil {
		return err
	}
	image.SourceDigest = original.Digest.String()
	var root *oci.Manifest
	if original.Index {
		root, err = r.resolveIndex(ctx, original)
	} else {
		root, err = r.resolveSingle(ctx, original)
	}
	if err != nil {
		return err
	}
	if err := r.checkPlatforms(); err != nil {
		return err
	}

	image.Digest = root.Digest.String()
	image.MediaType = root.MediaType
	image.Size = image.totalSize()
	if r.converted {
		const format = "%s has foreign layers, which were made ordinary; its digest is now %s (was %s)"
		image.warn(fmt.Sprintf(format, image.Ref, image.Digest, oci.Short(image.SourceDigest)))
	}
	return nil
}

// resolveSingle takes an image that has no index. Only its config tells its platform.
func (r *resolver) resolveSingle(ctx context.Context, manifest *oci.Manifest) (*oci.Manifest, error) {
	if manifest.Runnable() && !r.image.IsNeverRun() {
		config, err := remote.ReadConfig(ctx, r.image.repository, *manifest.Config)
		if err != nil {
			return nil, err
		}
		r.offered = oci.AddPlatform(r.offered, oci.ConfigPlatform(config))
		r.image.noteConfig(config)
	}
	// A platform with foreign layers travels only if it is asked for by name. checkPlatforms says so.
	isUnasked := len(r.offered) > 0 && len(r.selection.Platforms) == 0
	if manifest.Foreign() && isUnasked {
		return manifest, nil
	}
	r.image.Platforms = r.offered
	return r.keepImage(manifest, record.Platform{})
}

// keepImage takes a manifest and its blobs into the bundle, and returns the manifest as the bundle has it.
func (r *resolver) keepImage(manifest *oci.Manifest, platform record.Platform) (*oci.Manifest, error) {
	if !manifest.Foreign() {
		r.subjects = append(r.subjects, manifest.Digest)
	}
	return r.keepUnsigned(manifest, platform)
}

// keepUnsigned is keepImage for a manifest whose signatures are not looked for.
func (r *resolver) keepUnsigned(manifest *oci.Manifest, platform record.Platform) (*oci.Manifest, error) {
	r.image.leaves = append(r.image.leaves, leaf{platform: platform, blobs: manifest.Blobs})
	if manifest.Foreign() {
		ordinary, err := manifest.WithoutURLs()
		if err != nil {
			return nil, err
		}
		manifest = ordinary
		r.converted = true
	}
	r.image.manifests[manifest.Digest] = manifest
	return manifest, nil
}

// checkPlatforms fails an image that no node could pull from the bundle.
func (r *resolver) checkPlatforms() error {
	if len(r.offered) == 0 {
		return nil // an artifact
	}
	offered := record.JoinPlatforms(r.offered)
	if asked := r.selection.Platforms; len(asked) > 0 && !slices.ContainsFunc(asked, r.offers) {
		return hint.Errorf("it is built for %s, and not for %s", offered, record.JoinPlatforms(asked)).
			WithFix("add one of its platforms with --platform, or leave it out with --exclude")
	}
	if len(r.image.Platforms) == 0 {
		const format = "it is built only for %s, with foreign layers that nodes would fetch from the internet"
		return hint.Errorf(format, offered).
			WithFix("name every platform of the site with --platform, that one included; " +
				"the layers then travel, and the digest changes")
	}
	return nil
}

func (r *resolver) offers(node record.Platform) bool {
	return slices.ContainsFunc(r.offered, node.Runs)
}

// lacksPlatform reports whether the image has platforms, and none that a node can run.
func (r *resolution) lacksPlatform(node record.Platform) bool {
	return len(r.Platforms) > 0 && !slices.ContainsFunc(r.Platforms, node.Runs)
}

func (r *resolution) warn(message string) {
	r.warnings = append(r.warnings, message)
}

// totalSize returns the bytes of the manifests and blobs, each counted once.
func (r *resolution) totalSize() int64 {
	sizes := map[digest.Digest]int64{}
	for _, manifest := range r.manifests {
		sizes[manifest.Digest] = manifest.Size()
	}
	for _, leaf := range r.leaves {
		for _, blob := range leaf.blobs {
			sizes[blob.Digest] = blob.Size
		}
	}
	var total int64
	for _, size := range sizes {
		total += size
	}
	return total
}
