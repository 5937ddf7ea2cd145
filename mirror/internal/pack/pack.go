// Package pack writes a bundle. It resolves every image, plans the bundle to the byte, and downloads the blobs
// straight into their places.
package pack

import (
	"context"
	"crypto"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Contents is what is to go into a bundle.
type Contents struct {
	Needs    []record.Need
	Releases []record.Release
	Charts   []Chart
	Files    []File
	// Bundles are taken over, less what a glob of Exclude matches. The rest of the contents goes before theirs.
	Bundles store.Set
	Exclude []string
	// Withheld are the files that a carried folder leaves out.
	Withheld *withheld.Set
	// Gaps and Scanned are for the record.
	Gaps    record.Gaps
	Scanned []string
}

// Selection says how much of each image to take.
type Selection struct {
	Platforms    []record.Platform // all, if there are none
	Sparse       bool              // leave out the other platforms' blobs, and keep every index as it is
	NoSignatures bool
}

// Options say how to write a bundle.
type Options struct {
	Selection
	Output  string
	Split   int64         // the most bytes in one volume; 0 writes one file
	Key     crypto.Signer // may be nil
	Base    *Base         // makes a delta; may be nil
	Patch   bool          // with a Base: send a layer as its difference from one of the base's
	Cache   cache.Dir     // keeps patched layers and their patches
	Lock    *Lock         // build what this records, and refuse anything else; may be nil
	Signers Signers
	// Archives are asked for an image before the source is.
	Archives local.Set
	// Follows returns what a delta comes after, for its record. It may be nil.
	Follows func(delta *record.Record) ([]string, error)

	KeepGoing bool // record the images and downloads that fail as absent, and bundle the rest
	Strict    bool // an image that is only likely must exist too, and no gap may be open
	DryRun    bool
	// AcceptGaps are globs that accept the gaps which turn up while images are resolved.
	AcceptGaps []string
	// AcceptedBefore are the gaps of the bases. What was accepted there stays accepted.
	AcceptedBefore record.Gaps

	// These may be nil.
	Progress progress.Func
	Warn     func(message string)
	OnGaps   func(record.Gaps) // called once, before any layer moves
}

// Result is the bundle that has been written, or in a dry run would be.
type Result struct {
	Record  *record.Record
	Size    int64
	Files   []string // the bundle, or its volumes and their checksum file
	Changed bool     // false if the output was that very bundle already
	Fetched int64    // the bytes of blobs that came from other hosts
	// Savings are the bytes that asking for one platform alone would save, by platform.
	Savings map[string]int64
}

// Write reads images from source and writes a bundle. The client downloads URLs, and sets the limit on requests.
// With KeepGoing it may return both a result and the errors that it went past.
func Write(
	ctx context.Context, source oci.Source, client *registry.Client, contents Contents, opts Options,
) (*Result, error) {
	p := &packer{source: source, client: client, opts: opts, scanGaps: contents.Gaps, scanned: contents.Scanned}
	if opts.DryRun {
		return p.run(ctx, contents)
	}

	out, err := archive.Create(opts.Output, opts.Split)
	if err != nil {
		return nil, err
	}
	p.out = out
	result, err := p.run(ctx, contents)
	resumable := out.Close()
	if resumable && ctx.Err() != nil {
		return result, failure.Interrupted(ctx)
	}
	return result, err
}

// packer is one call of Write.
type packer struct {
	source oci.Source
	client *registry.Client
	opts   Options
	out    *archive.Writer // nil in a dry run
	// previous is the bundle that is there from an earlier run, if any. What it holds need not be fetched.
	previous *archive.Reader
	patcher  *patcher // nil if every layer crosses whole
	inputs   inputBundles

	// What the bundle is to hold. A failure moves an image or a file to the absent ones.
	images      []*resolution
	releases    []record.Release
	charts      []*packedChart
	files       []carriedFile
	absent      []record.Absent
	absentFiles []record.AbsentFile
	scanGaps    record.Gaps
	scanned     []string

	// tolerated are the failures that have not stopped the run.
	tolerated  []error
	hasAdvised bool // warnings and gaps are told once, though a plan may be made again
	fetched    atomic.Int64
}

func (p *packer) run(ctx context.Context, contents Contents) (*Result, error) {
	p.previous, _ = archive.Open(p.opts.Output) // one that is damaged is simply replaced
	defer p.closePrevious()

	if p.opts.Patch && !p.opts.DryRun {
		p.patcher = p.newPatcher()
		defer p.patcher.space.Close()
	}
	if err := p.gather(ctx, contents); err != nil {
		return nil, err
	}
	result, err := p.planAndWrite(ctx)
	// The head of a bundle lists what it holds, so each failure that KeepGoing tolerates calls for a new plan.
	for errors.Is(err, errPlanOutdated) {
		result, err = p.planAndWrite(ctx)
	}
	if err != nil {
		return nil, err
	}
	if p.opts.DryRun && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result.Fetched = p.fetched.Load()
	return result, errors.Join(p.tolerated...)
}

func (p *packer) planAndWrite(ctx context.Context) (*Result, error) {
	plan, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	result, err := p.review(plan)
	if err != nil {
		return nil, err
	}
	result.Changed = !p.previousMatches(ctx, plan.layout)

	if p.opts.DryRun {
		if result.Changed {
			p.warnOfNoSpace(plan.layout.Size)
		}
		return result, nil
	}
	if !result.Changed {
		p.out.Discard()
		return result, nil
	}
	return result, p.write(ctx, plan)
}

// review describes a plan, and refuses one that is empty, has a gap that is not allowed, or departs from the lock.
func (p *packer) review(plan *plan) (*Result, error) {
	if !p.hasAdvised {
		p.hasAdvised = true
		p.warnOfImages()
		p.reportGaps(plan.record.Gaps)
	}
	if err := p.refuseEmpty(plan.record); err != nil {
		return nil, p.stop(err)
	}
	if p.opts.Strict && len(plan.record.Gaps.Open()) > 0 {
		return nil, p.stop(plan.record.Gaps.Refuse())
	}
	names, err := archive.Names(p.opts.Output, plan.layout.Size, p.opts.Split)
	if err != nil {
		return nil, err
	}
	if err := p.opts.Lock.check(plan.record); err != nil {
		return nil, p.stop(err)
	}
	result := &Result{Record: plan.record, Size: plan.layout.Size, Files: names}
	if len(p.opts.Platforms) == 0 {
		result.Savings = plan.savings(p.resolutions())
	}
	return result, nil
}

// previousMatches reports whether the bundle that is there is the planned one, to the last byte.
func (p *packer) previousMatches(ctx context.Context, layout *archive.Layout) bool {
	if p.previous == nil || !p.previous.Matches(layout, p.opts.Split) {
		return false
	}
	return store.IsIntact(ctx, p.previous)
}

func (p *packer) write(ctx context.Context, plan *plan) error {
	p.out.Private = slices.ContainsFunc(p.files, func(file carriedFile) bool { return file.Private })
	if err := p.out.Start(plan.layout); err != nil {
		return explainNoSpace(err)
	}
	if err := p.download(ctx, plan); err != nil {
		return err
	}
	// Windows does not replace a file that is open.
	p.closePrevious()
	return p.out.Commit()
}

func (p *packer) closePrevious() {
	if p.previous != nil {
		_ = p.previous.Close() // it was only read
		p.previous = nil
	}
}

// stop returns an error that ends the run, after the failures that were tolerated until then.
func (p *packer) stop(err error) error {
	return errors.Join(append(slices.Clone(p.tolerated), err)...)
}

func (p *packer) warn(message string) {
	if p.opts.Warn != nil {
		p.opts.Warn(message)
	}
}

func (p *packer) warnOfNoSpace(size int64) {
	if err := archive.CheckSpace(p.opts.Output, size); err != nil {
		p.warn(explainNoSpace(err).Error())
	}
}

func explainNoSpace(err error) error {
	shortage, ok := errors.AsType[*archive.NoSpace](err)
	if !ok {
		return err
	}
	const format = "not enough disk space in %s: the bundle needs %s, and %s is free"
	return hint.Errorf(format, shortage.Dir, units.Bytes(shortage.Need), units.Bytes(shortage.Free)).
		WithFix("make room, write to another disk, or bundle less with --platform or --since")
}
