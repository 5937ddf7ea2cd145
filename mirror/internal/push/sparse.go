package push

// A sparse index lists children that were not carried. Registries differ in whether they take one.

import (
	"bytes"
	"context"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
)

func (j *job) isSparse() bool { return len(j.LeftOut) > 0 }

func (j *job) isSparseByChoice() bool { return j.Image != nil && j.Image.IsSparseByChoice() }

func (j *job) isPinned() bool { return j.Image != nil && store.KeepsDigest(j.Image.Need) }

// putRefusedSparse tries the other ways to store a sparse index that the registry has refused.
func (p *pusher) putRefusedSparse(ctx context.Context, j *job) error {
	// distribution 2 takes an index once its absent children's manifests are there as plain blobs.
	if err := j.pushLeftOutManifests(ctx); err != nil {
		return err
	}
	err := p.putAll(ctx, j, j.Manifests)
	if !registry.Refused(err) {
		return err
	}
	if j.isPinned() {
		const format = "the registry refuses its sparse index (%s), and a trimmed one would not have the pinned digest"
		return hint.Errorf(format, err.Error()).
			WithFix("let the registry accept indexes that lack platforms, use 'airgap serve', " +
				"or bundle it with every platform (Windows too, by --platform)")
	}
	return p.putTrimmed(ctx, j)
}

func (j *job) pushLeftOutManifests(ctx context.Context) error {
	for child := range j.LeftOut {
		raw, err := j.Bundle.RawManifest(child)
		if err != nil {
			continue // the source was sparse too
		}
		if err := pushBytes(ctx, j.site, child, raw); err != nil {
			return err
		}
	}
	return nil
}

func (p *pusher) putTrimmed(ctx context.Context, j *job) error {
	manifests, err := j.trimmedManifests()
	if err != nil {
		return err
	}
	if err := p.putInstead(ctx, j, manifests); err != nil {
		return explainRefusedManifest(err)
	}
	p.warnf("%s refuses sparse indexes, so %s has a trimmed one, %s; pins and signatures of %s do not hold there",
		j.Target.Host, j.SiteName(), j.Stored, oci.Short(j.Digest))
	return nil
}

// trimmedManifests returns the job's manifests with the children that were left out dropped from the indexes.
func (j *job) trimmedManifests() ([]*oci.Manifest, error) {
	var manifests []*oci.Manifest
	trimmed := map[digest.Digest]*oci.Manifest{} // by the digest that it had
	replace := func(child v1.Descriptor) *oci.Manifest { return trimmed[child.Digest] }
	for _, original := range j.Manifests {
		manifest := original
		if original.Index {
			var err error
			manifest, err = original.WithChildren(replace)
			if err != nil {
				return nil, err
			}
		}
		trimmed[original.Digest] = manifest
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

// trimsTo reports whether a manifest is what an earlier load has stored in place of the job's sparse index.
func (j *job) trimsTo(stored digest.Digest) bool {
	if !j.isSparse() {
		return false
	}
	manifests, err := j.trimmedManifests()
	return err == nil && manifests[len(manifests)-1].Digest == stored
}

// findSparseMark reports whether a load has ever left a sparse index in the registry.
func (p *pusher) findSparseMark(ctx context.Context) (bool, error) {
	mark := p.mapping.SparseMark()
	site := remote.Repository{Repository: p.client.Repository(mark.Host, mark.Path)}
	stored, err := site.Current(ctx, mark.Tag)
	return stored != "", err
}

// markAsSparse tells later loads that a right tag in this registry may lack platforms.
func (p *pusher) markAsSparse(ctx context.Context) {
	if err := p.putSparseMark(ctx); err != nil {
		const format = "cannot write %s, which tells later loads that indexes here lack platforms: %w"
		warning := hint.Errorf(format, p.mapping.SparseMark(), err).
			WithFix("add --deep when you load other platforms of these images")
		p.warnf("%s", hint.Text(warning))
	}
}

func (j *job) isStoredSparse() bool {
	isStoredAsItIs := j.Err == nil && j.Stored == j.Digest
	return isStoredAsItIs && j.isSparseByChoice()
}

func (p *pusher) putSparseMark(ctx context.Context) error {
	marked, err := p.hasSparseMark()
	if marked || err != nil {
		return err
	}
	name := p.mapping.SparseMark()
	site := p.writable(name.Path)
	empty := v1.DescriptorEmptyJSON
	if err := pushBytes(ctx, site, empty.Digest, empty.Data); err != nil {
		return err
	}
	mark, err := oci.NewArtifact(empty, empty)
	if err != nil {
		return err
	}
	_, err = putConfirmed(ctx, site, name.Tag, mark)
	return err
}

func pushBytes(ctx context.Context, site remote.Repository, blob digest.Digest, data []byte) error {
	return site.Push(ctx, registry.Upload{Digest: blob, Size: int64(len(data)), Content: bytes.NewReader(data)})
}
