// Package prune deletes from a registry what only old bundles have brought.
//
// A registry deletes a manifest with all of its tags, and may do so even if an index still lists it. So a manifest goes
// only if nothing leads to it: no name that is kept, and no tag but those that the old bundles have given it.
// Every repository is surveyed before anything is deleted.
package prune

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Outcome is what becomes of an old item that the registry has, or of another's attachment to one.
type Outcome struct {
	Item   *store.Item // nil for such an attachment
	Target ref.Ref
	// Spared says why it stays. It is "" if it goes.
	Spared  string
	Deleted bool
	Err     error

	manifests []digest.Digest // to delete, each index before its children
}

// Plan is what is to be deleted.
type Plan struct {
	repositories []*repository
	jobs         int
}

// Survey reads the repositories of the old items, which have their names in the site. kept are names in the site
// too, under any host, since a registry may have several.
func Survey(ctx context.Context, client *registry.Client, old []*store.Item, kept []ref.Ref) (*Plan, error) {
	byPath := map[string]*repository{}
	for _, item := range old {
		path := item.Target.Path
		if byPath[path] == nil {
			site := remote.Repository{Repository: client.Repository(item.Target.Host, item.Target.Path)}
			byPath[path] = newRepository(site, item.Target)
		}
		byPath[path].old = append(byPath[path].old, item)
	}
	for _, name := range kept {
		if r := byPath[name.Path]; r != nil {
			r.kept = append(r.kept, name)
		}
	}

	plan := &Plan{jobs: client.Jobs()}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		plan.repositories = append(plan.repositories, byPath[path])
	}
	err := parallel.Each(ctx, plan.jobs, plan.repositories, func(ctx context.Context, r *repository) error {
		return failure.During("nothing is deleted, since "+r.site.String()+" cannot be read whole", r.survey(ctx))
	})
	return plan, err
}

// Outcomes returns those of each repository in turn.
func (p *Plan) Outcomes() []*Outcome {
	var all []*Outcome
	for _, r := range p.repositories {
		all = append(all, r.outcomes...)
	}
	return all
}

// Frees returns the most bytes that a garbage collection can then free. Other repositories may need some of them.
func (p *Plan) Frees() int64 {
	sizes := map[digest.Digest]int64{}
	for _, r := range p.repositories {
		for _, blob := range r.blobsOf(r.doomed) {
			sizes[blob.Digest] = blob.Size
		}
	}
	for _, r := range p.repositories {
		for _, blob := range r.blobsOf(r.staying()) {
			delete(sizes, blob.Digest)
		}
	}
	var total int64
	for _, size := range sizes {
		total += size
	}
	return total
}

// Run deletes. A repository's first failure ends the work on it, and the same plan can be made and run again.
func (p *Plan) Run(ctx context.Context) error {
	_ = parallel.Each(ctx, p.jobs, p.repositories, func(ctx context.Context, r *repository) error {
		r.delete(ctx)
		return nil
	})
	if ctx.Err() != nil {
		return failure.Interrupted(ctx)
	}
	var errs []error
	for _, outcome := range p.Outcomes() {
		errs = append(errs, failure.About(outcome.Target.String(), outcome.Err))
	}
	return errors.Join(errs...)
}
