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

// putManifests sets the tags of the jobs whose blobs are all there: images and charts first, then what refers to them.
func (p *pusher) putManifests(ctx context.Context) error {
	if err := p.putEach(ctx, func(j *job) bool { return j.Attachment == nil }); err != nil {
		return err
	}
	if err := p.putEach(ctx, func(j *job) bool { return j.Attachment != nil }); err != nil {
		return err
	}
	p.leaveSparseMark(ctx)
	return p.listReferrers(ctx)
}

// putEach puts the manifests of the pending jobs that are chosen. A job that fails keeps its error.
func (p *pusher) putEach(ctx context.Context, chosen func(*job) bool) error {
	return p.eachJob(ctx, func(ctx context.Context, j *job) error {
		if !j.isPending() || !chosen(j) {
			return nil
		}
		err := p.put(ctx, j)
		j.Changed = err == nil
		j.Err = failure.About(j.Name, err)
		return fatal(ctx, err)
	})
}

func (p *pusher) put(ctx context.Context, j *job) error {
	if j.mayHaveSitesOwn {
		return explainRefusedManifest(j.putBesideSitesOwn(ctx))
	}
	err := j.putAll(ctx, j.Manifests)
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
func (j *job) putAll(ctx context.Context, manifests []*oci.Manifest) error {
	last := len(manifests) - 1
	if err := j.putChildren(ctx, manifests[:last]); err != nil {
		return err
	}
	root := manifests[last]
	names := j.staleTags
	if len(names) == 0 {
		names = []string{root.Digest.String()}
	}
	for _, tagOrDigest := range names {
		listed, err := putConfirmed(ctx, j.site, tagOrDigest, root)
		if err != nil {
			return err
		}
		j.isListed = listed
	}
	return nil
}

// putInstead is putAll for manifests that stand in for the job's own.
func (j *job) putInstead(ctx context.Context, manifests []*oci.Manifest) error {
	if err := j.putAll(ctx, manifests); err != nil {
		return err
	}
	j.Stored = manifests[len(manifests)-1].Digest
	for i := range j.Moves {
		j.Moves[i].To = j.Stored
	}
	return nil
}

func (j *job) putChildren(ctx context.Context, children []*oci.Manifest) error {
	limit := parallel.PerImage
	if slices.ContainsFunc(children, isIndex) {
		limit = 1 // a nested index must wait for its own children
	}
	return parallel.Each(ctx, limit, children, func(ctx context.Context, child *oci.Manifest) error {
		_, err := putConfirmed(ctx, j.site, child.Digest.String(), child)
		return err
	})
}

func isIndex(manifest *oci.Manifest) bool { return manifest.Index }
