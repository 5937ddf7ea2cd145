package push

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

func (p *pusher) put(ctx context.Context, j *job) error {
	if j.mayHaveSitesOwn {
		return explainRefusedManifest(p.putBesideSitesOwn(ctx, j))
	}
	err := p.putAll(ctx, j, j.Manifests)
	if j.isSparse() && registry.Refused(err) {
		return p.putRefusedSparse(ctx, j)
	}
	return explainRefusedManifest(err)
}

func explainRefusedManifest(err error) error {
	if !registry.Refused(err) {
		return err
	}
	return hint.Wrap(failure.During("the registry refuses its manifest", err)).
		WithDefaultFix("check the registry's rules on immutable tags, quotas and media types")
}

// putAll puts manifests, children before their index, and gives the last the job's stale tags.
func (p *pusher) putAll(ctx context.Context, j *job, manifests []*oci.Manifest) error {
	last := len(manifests) - 1
	if err := p.putChildren(ctx, j, manifests[:last]); err != nil {
		return err
	}
	root := manifests[last]
	names := j.staleTags
	if len(names) == 0 {
		names = []string{root.Digest.String()}
	}
	for _, tagOrDigest := range names {
		listed, err := p.putWhole(ctx, j, tagOrDigest, root)
		if err != nil {
			return err
		}
		j.isListed = listed
	}
	return nil
}

// putInstead is putAll for manifests that stand in for the job's own.
func (p *pusher) putInstead(ctx context.Context, j *job, manifests []*oci.Manifest) error {
	if err := p.putAll(ctx, j, manifests); err != nil {
		return err
	}
	j.Stored = manifests[len(manifests)-1].Digest
	for i := range j.Moves {
		j.Moves[i].To = j.Stored
	}
	return nil
}

func (p *pusher) putChildren(ctx context.Context, j *job, children []*oci.Manifest) error {
	limit := parallel.PerImage
	if slices.ContainsFunc(children, isIndex) {
		limit = 1 // a nested index must wait for its own children
	}
	return parallel.Each(ctx, limit, children, func(ctx context.Context, child *oci.Manifest) error {
		_, err := p.putWhole(ctx, j, child.Digest.String(), child)
		return err
	})
}

func isIndex(manifest *oci.Manifest) bool { return manifest.Index }
