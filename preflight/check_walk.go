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

// imageWalk looks at the entries of one image in the registry. It is the Repository of its own walk, so that
// an entry which cannot be pulled need not end the walk.
type imageWalk struct {
	oci.Repository
	checker *checker
	pull    *pull
	carried []*record.Image // what the bundles have of the image

	chosen map[digest.Digest]v1.Descriptor
	absent map[digest.Digest]bool
}

// walkImage sets the platforms that can be pulled and, for a deep check, confirms their blobs.
func (c *checker) walkImage(ctx context.Context, p *pull, root *oci.Manifest) error {
	repository, err := c.Client.Repository(p.name)
	if err != nil {
		return err
	}
	w := &imageWalk{
		Repository: repository,
		checker:    c,
		pull:       p,
		carried:    c.carriedAs(p, root.Digest.String()),
		chosen:     map[digest.Digest]v1.Descriptor{},
		absent:     map[digest.Digest]bool{},
	}
	if w.nodesKnown() {
		p.platforms, err = c.Client.Platforms(ctx, p.name)
		if err != nil {
			return err
		}
	}
	visit := func(manifest *oci.Manifest) error { return c.confirmBlobs(ctx, p.name, manifest) }
	if err := oci.Walk(ctx, w, root, w.choose, visit); err != nil {
		return w.explainAbsentEntry(err)
	}
	return w.weighAbsentEntries()
}

// nodesKnown reports whether the inputs or options tell which nodes will pull the image.
func (w *imageWalk) nodesKnown() bool { return len(w.pull.demands) > 0 }

// choose picks the entries of an index to look for. A sparse load leaves the others absent on purpose.
func (w *imageWalk) choose(index *oci.Manifest) []v1.Descriptor {
	var entries []v1.Descriptor
	for _, entry := range index.Children {
		if w.needs(entry) {
			entries = append(entries, entry)
			w.chosen[entry.Digest] = entry
		}
	}
	return entries
}

func (w *imageWalk) needs(entry v1.Descriptor) bool {
	switch {
	case w.pull.isDemandedAs(statedPlatform(entry)):
		return true
	case len(w.carried) > 0:
		return w.wasCarried(entry)
	case entry.Platform == nil:
		return true
	case w.nodesKnown():
		return false
	}
	isAttestation := oci.PlatformOf(entry) == record.Platform{}
	return w.checker.Deep || !isAttestation
}

func (w *imageWalk) wasCarried(entry v1.Descriptor) bool {
	return slices.ContainsFunc(w.carried, func(image *record.Image) bool { return !leavesOut(image, entry) })
}

// Manifest reads an entry. One that cannot be pulled, and may have been left out on purpose, is no error here:
// it is recorded, and reads as empty.
func (w *imageWalk) Manifest(ctx context.Context, entry string) (*oci.Manifest, error) {
	manifest, err := w.manifestWithBlobs(ctx, entry)
	if errors.Is(err, mirror.ErrNotFound) && w.mayBeLeftOut(w.chosen[digest.Digest(entry)]) {
		w.absent[digest.Digest(entry)] = true
		return &oci.Manifest{}, nil
	}
	return manifest, err
}

func (w *imageWalk) mayBeLeftOut(entry v1.Descriptor) bool {
	switch {
	case w.wasCarried(entry):
		return false
	case w.nodesKnown():
		return true // the platforms that remain are compared with the nodes
	case w.checker.Deep:
		return false
	}
	// A bundle leaves out Windows for its foreign layers without being asked, and a load leaves no mark of that.
	return statedPlatform(entry).OS == "windows" || w.checker.findSparseMark() == nil
}

// manifestWithBlobs tells a platform that is there from one whose manifest a sparse load has left without its
// blobs. The config stands for them all, and is asked for only where there is reason to doubt.
func (w *imageWalk) manifestWithBlobs(ctx context.Context, entry string) (*oci.Manifest, error) {
	manifest, err := w.Repository.Manifest(ctx, entry)
	if err != nil {
		return nil, err
	}
	isConfirmedLater := w.checker.Deep && !w.nodesKnown()
	if manifest.Config == nil || isConfirmedLater {
		return manifest, nil
	}
	mayBeSparse := !errors.Is(w.checker.findSparseMark(), mirror.ErrNotFound)
	if manifest.Foreign() || mayBeSparse {
		if err := w.checker.confirmBlob(ctx, w.pull.name, *manifest.Config); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}

// weighAbsentEntries fails an index of which nothing can be pulled. No load leaves one, and garbage collection does.
func (w *imageWalk) weighAbsentEntries() error {
	switch {
	case len(w.absent) == 0:
	case w.nodesKnown():
		w.dropAbsentPlatforms()
	case len(w.absent) == len(w.chosen):
		return fmt.Errorf("the registry has the index, but its entries are %w", mirror.ErrNotFound)
	default:
		w.pull.isSparse = true
	}
	return nil
}

// dropAbsentPlatforms leaves the pull with the platforms that can be pulled.
func (w *imageWalk) dropAbsentPlatforms() {
	var absent []record.Platform
	for entry := range w.absent {
		absent = append(absent, statedPlatform(w.chosen[entry]))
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
func (w *imageWalk) explainAbsentEntry(err error) error {
	entry, isOfEntry := errors.AsType[*oci.ChildError](err)
	if !isOfEntry || !errors.Is(err, mirror.ErrNotFound) {
		return err
	}
	err = fmt.Errorf("the registry has the index, but its entry for %s is %w",
		statedPlatform(entry.Child), mirror.ErrNotFound)
	if len(w.carried) > 0 {
		return err
	}
	return fmt.Errorf("%w (if the bundle is sparse, give --platform or --bundle)", err)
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
