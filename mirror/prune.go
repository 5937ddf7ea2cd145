package mirror

import (
	"context"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/prune"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// PruneOptions say what to delete from the site's registry, and what to spare.
type PruneOptions struct {
	Mapping *ref.Mapping
	// Old are the records of the bundles whose images may go. Opened are those of them that are at hand, which lets
	// a run finish what an interrupted one has left of an index.
	Old    record.Set
	Opened []*Bundle
	// Keep are bundles that stay whole. KeepNames are further images and charts, by their source's or the site's names.
	Keep      record.Set
	KeepNames []ref.Ref
	// Delete is false to only list.
	Delete bool
}

// PruneReport says what Prune has done, or would do.
type PruneReport struct {
	Changed  bool     `json:"changed"`
	Registry string   `json:"registry"`
	Pruned   []Pruned `json:"pruned"`
	// Spared are those of the old bundles that stay, though they are not named as kept.
	Spared []Spared `json:"spared"`
	// Frees is the most bytes that the registry's garbage collection can then free.
	Frees int64 `json:"frees"`
}

// Pruned is an image, a chart or an attachment that only the old bundles need.
type Pruned struct {
	Target  string `json:"target"`
	Digest  string `json:"digest"`
	Deleted bool   `json:"deleted"`
	Problem string `json:"problem,omitempty"`
}

// Spared is a name that stays in the registry.
type Spared struct {
	Target string `json:"target"`
	Reason string `json:"reason"`
}

// Prune deletes what only the old bundles have brought. It spares what is kept, what another tag needs, and all that
// those bundles have not loaded. It deletes nothing if any of their repositories cannot be read.
func Prune(ctx context.Context, client *Client, opts PruneOptions) (*PruneReport, error) {
	old, oldErr := opts.oldItems()
	kept, keptErr := opts.keptNames()
	if err := errors.Join(oldErr, keptErr); err != nil {
		return nil, err
	}
	if err := opts.refuseWaitingDeltas(ctx, client); err != nil {
		return nil, err
	}
	plan, err := prune.Survey(ctx, client.registry, old, kept)
	if err != nil {
		return nil, err
	}
	if opts.Delete {
		err = plan.Run(ctx)
	}
	return newPruneReport(opts.Mapping, plan), err
}

// oldItems names each bundle's items as its own load did, whatever has taken their tags since.
func (o PruneOptions) oldItems() ([]*store.Item, error) {
	var all []*store.Item
	for _, rec := range o.Old {
		items := store.RecordItems(rec)
		if at := slices.IndexFunc(o.Opened, func(bundle *Bundle) bool { return bundle.Record == rec }); at >= 0 {
			items = store.Items(o.Opened[at].archive)
		}
		named, err := store.AssignNames(o.Mapping, items)
		if err != nil {
			return nil, err
		}
		all = append(all, named...)
	}
	return all, nil
}

// keptNames returns the site's names. What a kept bundle was made without is kept too, since an old one may have it.
func (o PruneOptions) keptNames() ([]ref.Ref, error) {
	var kept []ref.Ref
	wanted := slices.Clone(o.KeepNames)
	for _, rec := range o.Keep {
		items, err := store.AssignNames(o.Mapping, store.RecordItems(rec))
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			kept = append(kept, expectedNames(item)...)
			kept = append(kept, remote.WithVersion(item.Target, item.Digest.String()))
		}
		for _, image := range rec.Absent {
			wanted = append(wanted, image.Ref)
		}
	}
	for _, name := range wanted {
		kept = append(kept, name)
		if target, err := o.Mapping.Target(name); err == nil { // else no load has put it there
			kept = append(kept, target)
		}
	}
	return kept, nil
}

// refuseWaitingDeltas keeps the layers that a delta leaves out until it has been loaded.
func (o PruneOptions) refuseWaitingDeltas(ctx context.Context, client *Client) error {
	var images []*store.Item
	for _, rec := range o.Keep {
		if len(rec.Omitted) == 0 {
			continue
		}
		items, _ := store.AssignNames(o.Mapping, store.RecordItems(rec)) // keptNames has passed them
		for _, item := range items {
			if item.Image != nil {
				images = append(images, item)
			}
		}
	}
	return parallel.Each(ctx, client.registry.Jobs(), images, func(ctx context.Context, item *store.Item) error {
		site := remote.Repository{Repository: client.registry.Repository(item.Target.Host, item.Target.Path)}
		version := item.Digest.String()
		if len(item.Image.Sparse) > 0 {
			version = item.SiteName().Version() // the registry may have a trimmed index
		}
		current, err := site.Current(ctx, version)
		if err != nil || current != "" {
			return failure.About(item.Name, err)
		}
		return hint.Errorf("%s is not loaded, and its delta may rely on layers that would go", item.Name).
			WithFix("load the delta first; give --exclude for an image that you have left out")
	})
}

func newPruneReport(mapping *ref.Mapping, plan *prune.Plan) *PruneReport {
	report := &PruneReport{Registry: mapping.Registry(), Pruned: []Pruned{}, Spared: []Spared{}, Frees: plan.Frees()}
	for _, outcome := range plan.Outcomes() {
		if outcome.Spared != "" {
			report.Spared = append(report.Spared, Spared{Target: outcome.Target.String(), Reason: outcome.Spared})
			continue
		}
		pruned := Pruned{
			Target:  outcome.Target.String(),
			Digest:  outcome.Item.Digest.String(),
			Deleted: outcome.Deleted,
		}
		if outcome.Err != nil {
			pruned.Problem = outcome.Err.Error()
		}
		report.Pruned = append(report.Pruned, pruned)
		report.Changed = report.Changed || outcome.Deleted
	}
	return report
}
