package prune

// This file finds what a repository has, and what of that is in use.

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// referrersTag matches the tag of a list of referrers, which does not count as a use of them.
var referrersTag = regexp.MustCompile(`^sha\d+-[0-9a-f]{64}$`)

// repository is one that old bundles have loaded into.
type repository struct {
	site remote.Repository
	name ref.Ref
	old  []*store.Item
	kept []ref.Ref

	mu        sync.Mutex
	tags      map[string]digest.Digest
	manifests map[digest.Digest]*oci.Manifest // that the registry has

	needed   map[digest.Digest]string // why each stays
	doomed   []digest.Digest
	outcomes []*Outcome
}

func newRepository(site remote.Repository, name ref.Ref) *repository {
	return &repository{
		site:      site,
		name:      name,
		tags:      map[string]digest.Digest{},
		manifests: map[digest.Digest]*oci.Manifest{},
		needed:    map[digest.Digest]string{},
	}
}

func (r *repository) survey(ctx context.Context) error {
	tags, err := r.site.Tags(ctx)
	if err != nil && !errors.Is(err, oci.ErrNotFound) {
		return err
	}
	if err := parallel.Each(ctx, parallel.PerImage, tags, r.read); err != nil {
		return err
	}
	// A list may lag, and an image that has lost its tag is still there by its digest.
	if err := parallel.Each(ctx, parallel.PerImage, r.knownVersions(ctx), r.read); err != nil {
		return err
	}
	r.markNeeded()
	r.decide(ctx)
	return nil
}

// knownVersions returns the tags and digests that the bundles and the kept names have, and that no tag has led to.
func (r *repository) knownVersions(ctx context.Context) []string {
	var versions []string
	for _, name := range r.kept {
		versions = append(versions, name.Version())
	}
	for _, item := range r.old {
		versions = append(versions, item.Tags...)
		for _, manifest := range r.manifestsOf(ctx, item) {
			versions = append(versions, manifest.String())
		}
	}
	slices.Sort(versions)
	return slices.DeleteFunc(slices.Compact(versions), func(version string) bool { return r.find(version) != nil })
}

// read notes a manifest and those under it, as far as the registry has them.
func (r *repository) read(ctx context.Context, tagOrDigest string) error {
	manifest, err := r.site.Manifest(ctx, tagOrDigest)
	if errors.Is(err, oci.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if isNew := r.note(tagOrDigest, manifest); !isNew {
		return nil
	}
	for _, child := range manifest.Children {
		if err := r.read(ctx, child.Digest.String()); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) note(tagOrDigest string, manifest *oci.Manifest) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if tagOrDigest != manifest.Digest.String() {
		r.tags[tagOrDigest] = manifest.Digest
	}
	isNew = r.manifests[manifest.Digest] == nil
	r.manifests[manifest.Digest] = manifest
	return isNew
}

// find returns nil for what the registry lacks.
func (r *repository) find(tagOrDigest string) *oci.Manifest {
	if tagged, isTag := r.tags[tagOrDigest]; isTag {
		return r.manifests[tagged]
	}
	return r.manifests[digest.Digest(tagOrDigest)]
}

// under returns a digest and all that the registry lists under it, each index before its children.
func (r *repository) under(root digest.Digest) []digest.Digest {
	all := []digest.Digest{root}
	for i := 0; i < len(all); i++ {
		if manifest := r.manifests[all[i]]; manifest != nil {
			for _, child := range manifest.Children {
				if !slices.Contains(all, child.Digest) {
					all = append(all, child.Digest)
				}
			}
		}
	}
	return all
}

// manifestsOf is under for an old item. Its bundle also knows the children that a run which was cut off has left.
func (r *repository) manifestsOf(ctx context.Context, item *store.Item) []digest.Digest {
	if r.manifests[item.Digest] != nil || item.Bundle == nil || item.Read(ctx) != nil {
		return r.under(item.Digest)
	}
	var all []digest.Digest
	for _, manifest := range slices.Backward(item.Manifests) {
		all = append(all, manifest.Digest)
	}
	return all
}

func (r *repository) staying() []digest.Digest {
	isDoomed := func(manifest digest.Digest) bool { return slices.Contains(r.doomed, manifest) }
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.manifests)), isDoomed)
}

func (r *repository) blobsOf(manifests []digest.Digest) []v1.Descriptor {
	var blobs []v1.Descriptor
	for _, manifest := range manifests {
		blobs = append(blobs, r.manifests[manifest].Blobs...)
	}
	return blobs
}
