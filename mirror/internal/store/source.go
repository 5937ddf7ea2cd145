package store

import (
	"context"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Source is a set of bundles as an oci.Source, under the names that a load would give. Of a pipe it has the
// manifests; the blobs come from Set.EachBlob. It is safe for concurrent use.
type Source struct {
	bundles      Set
	items        []*Item
	repositories map[string]*repository // by path
	paths        []string
}

// NewSource names what the bundles hold. It reads only their records, so it is quick whatever their size.
func NewSource(bundles Set, mapping *ref.Mapping) (*Source, error) {
	items, err := bundles.Items(mapping)
	if err != nil {
		return nil, err
	}
	source := &Source{bundles: bundles, items: items, repositories: map[string]*repository{}}
	for _, item := range items {
		path := item.Target.Path
		if source.repositories[path] == nil {
			source.repositories[path] = &repository{bundles: bundles, tags: map[string]digest.Digest{}}
		}
		source.repositories[path].add(item)
	}
	source.paths = slices.Sorted(maps.Keys(source.repositories))
	return source, nil
}

// Repository returns the repository at name's path, or oci.ErrNotFound.
func (s *Source) Repository(name ref.Ref) (oci.Repository, error) {
	found, ok := s.repositories[name.Path]
	if !ok {
		return nil, oci.ErrNotFound
	}
	return found, nil
}

// Repositories implements oci.RepositoryLister. It never fails.
func (s *Source) Repositories(context.Context) ([]string, error) {
	return slices.Clone(s.paths), nil
}

// Count returns how many distinct images and repositories there are.
func (s *Source) Count() (images, repositories int) {
	names := map[ref.Ref]bool{}
	for _, item := range s.items {
		if item.Image != nil {
			names[item.Source] = true
		}
	}
	return len(names), len(s.repositories)
}

// CheckBase fails a delta whose base is not in the set. It reads manifests only if a blob is unaccounted for.
// Call it before the source is shared.
func (s *Source) CheckBase(ctx context.Context) error {
	missing := s.bundles.leftToAbsentBases()
	if len(missing) == 0 {
		return nil
	}

	var incomplete []string
	for _, item := range s.items {
		if err := item.Read(ctx); err != nil {
			continue // the damage is reported to whoever asks for the item
		}
		if item.needsAny(missing) {
			incomplete = append(incomplete, item.Name)
		}
	}
	if len(incomplete) == 0 {
		return nil
	}
	return hint.Errorf("these need blobs that a delta leaves out and none of the bundles holds:").
		WithDetails(failure.FirstFew(incomplete)...).
		WithFix("give the base bundle first, then each delta")
}

// leftToAbsentBases returns the blobs that a delta leaves out or patches, and that are not at hand.
func (s Set) leftToAbsentBases() map[digest.Digest]bool {
	missing := map[digest.Digest]bool{}
	for _, blob := range slices.AppendSeq(s.patchedLayers(), maps.Keys(s.Omitted())) {
		if s.BundleWith(blob) == nil {
			missing[blob] = true
		}
	}
	return missing
}

func (it *Item) needsAny(blobs map[digest.Digest]bool) bool {
	for _, blob := range it.Blobs {
		if blobs[blob.Digest] {
			return true
		}
	}
	return false
}
