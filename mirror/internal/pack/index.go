package pack

import (
	"cmp"
	"context"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// indexWalk resolves an index and any that are nested in it. On the way down it selects each one's children.
// On the way up it takes them into the bundle, and edits the index to list what was taken.
type indexWalk struct {
	*resolver
	root    *oci.Manifest
	indexes map[digest.Digest]*resolvedIndex // by the digest at the source
	err     error                            // of a selection, which the next visit returns
}

// resolvedIndex is an index, and what the bundle has of it.
type resolvedIndex struct {
	children  []*child
	manifest  *oci.Manifest     // as edited; nil if it is nested and has lost every child
	platforms []record.Platform // that can be pulled through it
	sparse    []record.Sparse
}

// resolveIndex returns the index as the bundle has it.
func (r *resolver) resolveIndex(ctx context.Context, root *oci.Manifest) (*oci.Manifest, error) {
	w := &indexWalk{resolver: r, root: root, indexes: map[digest.Digest]*resolvedIndex{}}
	choose := func(index *oci.Manifest) []v1.Descriptor { return w.choose(ctx, index) }
	if err := oci.Walk(ctx, r.image.repository, root, choose, w.visit); err != nil {
		return nil, err
	}
	resolved := w.indexes[root.Digest]
	r.image.Platforms = resolved.platforms
	r.image.Sparse = resolved.sparse
	return resolved.manifest, nil
}

// choose returns the children that go into the bundle whole. It has fetched them side by side by then,
// so with a source that keeps manifests the walk makes no further request.
func (w *indexWalk) choose(ctx context.Context, index *oci.Manifest) []v1.Descriptor {
	children, err := w.selectChildren(ctx, index)
	if err != nil {
		w.err = err
		return nil
	}
	w.indexes[index.Digest] = &resolvedIndex{children: children}
	var chosen []v1.Descriptor
	for _, c := range children {
		if c.inclusion == whole {
			chosen = append(chosen, c.Descriptor)
		}
	}
	return chosen
}

func (w *indexWalk) visit(manifest *oci.Manifest) error {
	if w.err != nil {
		return w.err
	}
	if !manifest.Index {
		return nil // it is taken with its index, which knows its platform
	}
	resolved := w.indexes[manifest.Digest]
	replacements, err := w.takeChildren(resolved)
	if err != nil {
		return err
	}
	edited, err := manifest.WithChildren(func(entry v1.Descriptor) *oci.Manifest { return replacements[entry.Digest] })
	if err != nil {
		return err
	}

	isEmptied := edited != manifest && len(edited.Children) == 0
	if isEmptied && manifest != w.root {
		return nil
	}
	resolved.manifest = edited
	w.image.manifests[edited.Digest] = edited
	if edited == manifest {
		w.subjects = append(w.subjects, manifest.Digest)
	}
	return nil
}

// takeChildren takes an index's children into the bundle. It returns what stands for each, by its old digest.
func (w *indexWalk) takeChildren(index *resolvedIndex) (map[digest.Digest]*oci.Manifest, error) {
	// One manifest may stand for two platforms, and is whole if either is.
	slices.SortStableFunc(index.children, func(a, b *child) int { return cmp.Compare(a.inclusion, b.inclusion) })

	replacements := map[digest.Digest]*oci.Manifest{}
	for _, c := range index.children {
		if c.inclusion == dropped {
			continue
		}
		if replacements[c.Digest] == nil {
			replacement, err := w.takeChild(index, c)
			if err != nil {
				return nil, err
			}
			replacements[c.Digest] = replacement
		}
		if c.inclusion == whole && !c.isAttestation() {
			index.platforms = oci.AddPlatform(index.platforms, c.platform)
		}
	}
	return replacements, nil
}

func (w *indexWalk) takeChild(index *resolvedIndex, c *child) (*oci.Manifest, error) {
	switch {
	case c.inclusion != whole:
		return w.takeManifestOnly(index, c), nil
	case c.manifest.Index:
		nested := w.indexes[c.Digest]
		index.include(nested)
		return nested.manifest, nil
	case c.isAttestation():
		return w.keepUnsigned(c.manifest, c.platform)
	}
	return w.keepImage(c.manifest, c.platform)
}

// takeManifestOnly returns a stand-in that leaves the child's entry in the index as it is.
func (w *indexWalk) takeManifestOnly(index *resolvedIndex, c *child) *oci.Manifest {
	if c.manifest != nil {
		w.image.manifests[c.Digest] = c.manifest
	}
	index.addSparse(record.Sparse{
		Digest:   c.Digest.String(),
		Platform: oci.PlatformOf(c.Descriptor),
		Foreign:  c.inclusion == foreignManifestOnly,
	})
	return &oci.Manifest{Digest: c.Digest}
}

func (r *resolvedIndex) include(nested *resolvedIndex) {
	for _, platform := range nested.platforms {
		r.platforms = oci.AddPlatform(r.platforms, platform)
	}
	for _, sparse := range nested.sparse {
		r.addSparse(sparse)
	}
}

// addSparse lists a child once, however many nested indexes lead to it.
func (r *resolvedIndex) addSparse(sparse record.Sparse) {
	if !slices.Contains(r.sparse, sparse) {
		r.sparse = append(r.sparse, sparse)
	}
}
