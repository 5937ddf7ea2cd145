// Package push loads bundles into a registry. It surveys what the registry has, and uploads the blobs that it lacks.
// It tags an image as soon as its blobs are in: no sooner, so that a tag never leads to half an image, and no later,
// since registries collect the blobs that no manifest names. It asks for each manifest back.
package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Options say how to load.
type Options struct {
	Force     bool  // move a tag even if it loses a platform
	Deep      bool  // confirm each blob, even of an image whose tag is right
	ChunkSize int64 // the most bytes in one request; 0 leaves that to the client
	DryRun    bool
	Exclude   []string // globs of the images and charts to leave out

	// These may be nil, and may be called from any goroutine.
	Progress progress.Func
	Warn     func(message string)
}

// Result is what a load has done, or in a dry run would do.
type Result struct {
	Outcomes        []Outcome // one for each item, in the bundles' order
	UploadedBlobs   int
	UploadedBytes   int64
	Mounts          int
	NeedsSparseMark bool // the bundles have a sparse index, which calls for one more repository
}

// Errors returns those of the items that were left out.
func (r *Result) Errors() []error {
	var errs []error
	for _, outcome := range r.Outcomes {
		if outcome.Err != nil {
			errs = append(errs, outcome.Err)
		}
	}
	return errs
}

// Outcome is what has become of one item.
type Outcome struct {
	*store.Item
	Stored  digest.Digest // the item's own, unless its index was trimmed or the site's signatures were kept
	Changed bool
	Moves   []Move // these have happened only if Changed is set
	Err     error
}

// Move is a tag that stood for another manifest before.
type Move struct {
	Tag      ref.Ref
	From, To digest.Digest
}

// Load pushes what the mapping's registry lacks of the bundles. An item that fails by itself is left out, with
// the reason in its outcome; the error is for what has ended the whole load. The result is nil if the bundles
// are refused before the registry is asked anything.
func Load(
	ctx context.Context, client *registry.Client, mapping *ref.Mapping, bundles store.Set, opts Options,
) (*Result, error) {
	if err := bundles.BadVolumes(); err != nil {
		return nil, err
	}
	items, err := bundles.Items(mapping, opts.Exclude...)
	if err != nil {
		return nil, err
	}

	p := &pusher{client: client, mapping: mapping, bundles: bundles, opts: opts}
	p.copySlots = make(chan struct{}, maxCopies)
	p.hasSparseMark = sync.OnceValues(func() (bool, error) { return p.findSparseMark(ctx) })
	p.catalog = sync.OnceValues(func() ([]string, error) { return remote.Catalog(ctx, client, mapping) })
	p.leaveSparseMark = sync.OnceFunc(func() { p.markAsSparse(ctx) })
	for _, item := range items {
		p.jobs = append(p.jobs, p.newJob(ctx, item))
	}

	err = p.run(ctx)
	if ctx.Err() != nil {
		err = failure.Interrupted(ctx)
	}
	for _, j := range p.jobs {
		if opts.DryRun {
			j.Changed = j.isPending()
		}
		p.result.NeedsSparseMark = p.result.NeedsSparseMark || j.isSparseByChoice()
		p.result.Outcomes = append(p.result.Outcomes, j.Outcome)
	}
	return &p.result, err
}

// pusher is one call of Load.
type pusher struct {
	client  *registry.Client
	mapping *ref.Mapping
	bundles store.Set
	opts    Options
	jobs    []*job
	uploads map[digest.Digest]*blobUpload
	rebuild *store.Rebuild

	// These ask the registry at most once.
	hasSparseMark   func() (bool, error)
	catalog         func() ([]string, error)
	leaveSparseMark func()

	sessions  sessions
	copySlots chan struct{} // holds a value for each blob that is being copied within the registry

	mu     sync.Mutex
	result Result
}

// job is an item, and what the registry lacks of it.
type job struct {
	Outcome
	site remote.Repository

	needsManifests  bool     // they have to be put
	staleTags       []string // the tags to set
	leftTags        []string // those that a pinned image leaves to the images that have them
	mayHaveSitesOwn bool     // its tag has other signatures, which must stay
	confirmBlobs    bool     // a right tag does not prove that its blobs are there
	isListed        bool     // the registry has added it to the referrers of its subject

	waitsFor    int    // the uploads, and for an attachment the image, that have not ended; pusher.mu guards it
	attachments []*job // that wait for it
}

func (p *pusher) newJob(ctx context.Context, item *store.Item) *job {
	j := &job{Outcome: Outcome{Item: item, Stored: item.Digest}, site: p.writable(item.Target.Path)}
	if err := item.Read(ctx); err != nil {
		j.Err = store.Damaged(item.Name, err)
	}
	return j
}

// isPending reports whether the job has manifests to put, and has not failed.
func (j *job) isPending() bool { return j.needsManifests && j.Err == nil }

func (p *pusher) run(ctx context.Context) error {
	if err := p.survey(ctx); err != nil {
		return err
	}
	var err error
	if p.uploads, err = p.locateBlobs(ctx); err != nil {
		return err
	}
	if p.opts.DryRun {
		p.estimate()
		return nil
	}

	if err := p.rebuild.Run(ctx); err != nil {
		return err
	}
	defer p.cancelSessions(ctx)
	if err := p.tryRights(ctx); err != nil {
		return err
	}
	if err := p.uploadAndCommit(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(p.jobs, (*job).isStoredSparse) {
		p.leaveSparseMark()
	}
	return p.listReferrers(ctx)
}

// estimate counts what a dry run would upload and mount.
func (p *pusher) estimate() {
	for _, upload := range p.uploads {
		mounts := len(upload.to)
		if upload.from == "" {
			p.result.UploadedBlobs++
			p.result.UploadedBytes += upload.blob.Size
			mounts--
		}
		p.result.Mounts += mounts
	}
}

// readable returns a repository of the site that is only looked at.
func (p *pusher) readable(path string) remote.Repository {
	return remote.Repository{Repository: p.client.Repository(p.mapping.Host(), path)}
}

// writable returns a repository of the site that may be pushed to. A dry run asks for no such right.
func (p *pusher) writable(path string) remote.Repository {
	repository := p.readable(path)
	if p.opts.DryRun {
		return repository
	}
	return remote.Repository{Repository: repository.ForPush()}
}

// eachJob works on the jobs that have not failed, in parallel.
func (p *pusher) eachJob(ctx context.Context, work func(context.Context, *job) error) error {
	return parallel.Each(ctx, p.client.Jobs(), p.jobs, func(ctx context.Context, j *job) error {
		if j.Err != nil {
			return nil
		}
		return work(ctx, j)
	})
}

func (p *pusher) warnf(format string, args ...any) {
	if p.opts.Warn != nil {
		p.opts.Warn(fmt.Sprintf(format, args...))
	}
}

// fatal returns what must end the whole load: err, if the registry does not answer at all, or the end of ctx.
func fatal(ctx context.Context, err error) error {
	if errors.Is(err, registry.ErrUnreachable) && registry.StatusOf(err) == 0 {
		return err
	}
	return ctx.Err()
}
