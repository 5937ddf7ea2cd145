package preflight

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

var errForeignLayer = errors.New("one of its layers has a URL outside the registry, which a node tries first")

// imageWalk looks at the entries of one image in the registry. It is the Repository of its own walk, so that
// an entry which cannot be pulled need not end the walk.
type imageWalk struct {
	oci.Repository
	checker *checker
	pull    *pull
	root    *oci.Manifest

	chosen []v1.Descriptor
	absent map[digest.Digest]bool
}

// walkImage sets the platforms that can be pulled and, for a deep check, confirms their blobs.
func (c *checker) walkImage(ctx context.Context, p *pull, fetched mirror.Manifest) error {
	root, err := oci.Parse(fetched.Bytes, "")
	if err != nil {
		return err
	}
	repository, err := c.Client.Repository(p.name)
	if err != nil {
		return err
	}
	w := &imageWalk{Repository: repository, checker: c, pull: p, root: root, absent: map[digest.Digest]bool{}}
	if w.nodesKnown() {
		p.platforms, err = c.Client.Platforms(ctx, p.name)
		if err != nil {
			return err
		}
	}
	visit := func(manifest *oci.Manifest) error { return w.confirmBlobs(ctx, manifest) }
	if err := oci.Walk(ctx, w, root, w.choose, visit); err != nil {
		return explainAbsentEntry(err)
	}
	w.dropAbsentPlatforms()
	return nil
}

// nodesKnown reports whether the inputs or options tell which nodes will pull the image.
func (w *imageWalk) nodesKnown() bool { return len(w.pull.demands) > 0 }

// choose picks the entries of an index that must be there. A sparse load leaves the others absent on purpose.
func (w *imageWalk) choose(index *oci.Manifest) []v1.Descriptor {
	if index != w.root && !w.checker.Deep {
		return nil
	}
	var entries []v1.Descriptor
	for _, entry := range index.Children {
		if w.needs(entry) {
			entries = append(entries, entry)
		}
	}
	w.chosen = append(w.chosen, entries...)
	return entries
}

func (w *imageWalk) needs(entry v1.Descriptor) bool {
	if w.pull.isDemandedAs(statedPlatform(entry)) {
		return true
	}
	isForOtherNodes := w.nodesKnown() && entry.Platform != nil
	if !w.checker.Deep || isForOtherNodes {
		return false
	}
	image, _ := w.checker.Bundles.Find(w.pull.source)
	for _, leftOut := range image.Sparse {
		if leftOut.Digest == entry.Digest.String() {
			return false
		}
	}
	return true
}

// Manifest reads an entry. Where the nodes are known, one that cannot be pulled is a platform that the image
// lacks, and no error: it is recorded, and reads as empty.
func (w *imageWalk) Manifest(ctx context.Context, entry string) (*oci.Manifest, error) {
	if !w.nodesKnown() {
		return w.Repository.Manifest(ctx, entry)
	}
	manifest, err := w.manifestWithBlobs(ctx, entry)
	if errors.Is(err, mirror.ErrNotFound) {
		w.absent[digest.Digest(entry)] = true
		return &oci.Manifest{}, nil
	}
	return manifest, err
}

// manifestWithBlobs tells a platform that is there from one whose manifest a sparse load has left without its
// blobs. The config stands for them all, and is asked for only where there is reason to doubt.
func (w *imageWalk) manifestWithBlobs(ctx context.Context, entry string) (*oci.Manifest, error) {
	manifest, err := w.Repository.Manifest(ctx, entry)
	if err != nil {
		return nil, err
	}
	if manifest.Config == nil {
		return manifest, nil
	}
	if manifest.Foreign() || w.checker.hasSparseIndexes() {
		if _, err := w.blobSize(ctx, *manifest.Config); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}

// confirmBlobs sees that a manifest's layers and config are there, if the check is deep.
func (w *imageWalk) confirmBlobs(ctx context.Context, manifest *oci.Manifest) error {
	if !w.checker.Deep {
		return nil
	}
	for _, blob := range layersThenConfig(manifest) {
		if err := w.confirmBlob(ctx, blob); err != nil {
			return err
		}
	}
	return nil
}

// layersThenConfig puts the config last, so that a foreign layer is reported as such even if the config is absent.
func layersThenConfig(manifest *oci.Manifest) []v1.Descriptor {
	if manifest.Config == nil {
		return manifest.Blobs
	}
	return slices.Concat(manifest.Blobs[1:], manifest.Blobs[:1])
}

func (w *imageWalk) confirmBlob(ctx context.Context, blob v1.Descriptor) error {
	if len(blob.URLs) > 0 {
		return errForeignLayer
	}
	size, err := w.blobSize(ctx, blob)
	if errors.Is(err, mirror.ErrNotFound) {
		return fmt.Errorf("the registry has the manifest, but its blob %s is %w", blob.Digest, mirror.ErrNotFound)
	}
	if err != nil {
		return err
	}
	sizeKnown := size >= 0
	if sizeKnown && size != blob.Size {
		return fmt.Errorf("the registry has %d bytes of the blob %s, so the %d that it should have are %w",
			size, blob.Digest, blob.Size, mirror.ErrNotFound)
	}
	return nil
}

func (w *imageWalk) blobSize(ctx context.Context, blob v1.Descriptor) (int64, error) {
	return w.checker.Client.BlobSize(ctx, w.pull.name, blob.Digest.String())
}

// dropAbsentPlatforms leaves the pull with the platforms that can be pulled.
func (w *imageWalk) dropAbsentPlatforms() {
	var absent []record.Platform
	for _, entry := range w.chosen {
		if w.absent[entry.Digest] {
			absent = append(absent, statedPlatform(entry))
		}
	}
	if len(absent) == 0 {
		return
	}
	present := []record.Platform{} // not nil, which would mean that any node will do
	for _, platform := range w.pull.platforms {
		if !slices.Contains(absent, platform) {
			present = append(present, platform)
		}
	}
	w.pull.platforms = present
}

// explainAbsentEntry names the platform, if a walk has ended at an entry that the registry lacks.
func explainAbsentEntry(err error) error {
	entry, isOfEntry := errors.AsType[*oci.ChildError](err)
	if !isOfEntry || !errors.Is(err, mirror.ErrNotFound) {
		return err
	}
	return fmt.Errorf("the registry has the index, but its entry for %s is %w "+
		"(if the bundle is sparse, give --platform or --bundle)", statedPlatform(entry.Child), mirror.ErrNotFound)
}

// statedPlatform is an entry's platform as its index gives it. Unlike oci.PlatformOf it keeps an attestation's
// unknown/unknown, by which a message can name that entry.
func statedPlatform(entry v1.Descriptor) record.Platform {
	if entry.Platform == nil {
		return record.Platform{}
	}
	return record.Platform{
		OS:           entry.Platform.OS,
		Architecture: entry.Platform.Architecture,
		Variant:      entry.Platform.Variant,
		OSVersion:    entry.Platform.OSVersion,
	}.Normalize()
}
