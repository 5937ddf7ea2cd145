package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// LoadOptions say where and how to load bundles.
type LoadOptions struct {
	Mapping   *ref.Mapping
	Force     bool  // move a tag even if it loses a platform
	Deep      bool  // confirm each blob, even of an image whose tag is right
	ChunkSize int64 // the most bytes in one request; 0 sends each blob whole where the registry takes that
	DryRun    bool

	Progress Progress
	OnWarn   func(message string)
}

// LoadReport says what Load has done, or would do.
type LoadReport struct {
	Changed  bool     `json:"changed"`
	Registry string   `json:"registry"`
	Images   []Loaded `json:"images"`
	Charts   []Loaded `json:"charts,omitempty"`
	// Moved are the tags that pointed at something else before.
	Moved []Change `json:"moved"`
	// Repositories are all that the bundles need; some registries must be given them beforehand.
	Repositories []string            `json:"repositories"`
	Blobs        int                 `json:"blobs"`    // uploaded
	Uploaded     int64               `json:"uploaded"` // bytes
	Mounted      int                 `json:"mounted"`
	Absent       []record.Absent     `json:"absent,omitempty"`
	AbsentFiles  []record.AbsentFile `json:"absentFiles,omitempty"`
}

// Loaded is an image or a chart, and its name in the site's registry.
type Loaded struct {
	Ref     string `json:"ref"`
	Target  string `json:"target"`
	Digest  string `json:"digest"`
	Changed bool   `json:"changed"`
	Problem string `json:"problem,omitempty"`
}

// loading is one call of Load.
type loading struct {
	shelf
	client *Client
	opts   LoadOptions
	pushes []*push
	meter  meter

	mu     sync.Mutex
	report LoadReport
	// sessions are the uploads that were opened to try the right to push, by repository, until they are used.
	sessions map[string]*registry.Session
	marked   func() (bool, error) // whether the registry has been given a sparse index
	catalog  func() ([]string, error)
}

// push is an item, and what the registry lacks of it.
type push struct {
	*item
	site    registry.Repository
	stale   []string // the tags to set
	moves   []Change
	missing bool // the manifests have to be put
	deep    bool // a right tag does not prove that its blobs are there
	stored  digest.Digest
	done    bool
	err     error
}

// Load pushes what the registry lacks. It pushes nothing if names collide, if a tag would lose a platform, if a
// delta's base is missing or if a right is lacking. An image that is damaged is left out, and the rest are loaded.
func Load(ctx context.Context, client *Client, bundles []*Bundle, opts LoadOptions) (*LoadReport, error) {
	l := &loading{shelf: bundles, client: client, opts: opts, sessions: map[string]*registry.Session{}, meter: meter{report: opts.Progress}}
	l.report = LoadReport{Registry: opts.Mapping.Registry(), Images: []Loaded{}, Moved: []Change{}, Repositories: []string{}}
	items, err := l.items(opts.Mapping)
	if err = cmp.Or(l.badVolumes(), err); err != nil {
		return nil, err
	}
	l.marked = sync.OnceValues(func() (bool, error) {
		mark := opts.Mapping.SparseMark()
		d, err := current(ctx, client.registry.Repository(mark.Host, mark.Path), mark.Tag)
		return d != "", err
	})
	l.catalog = sync.OnceValues(func() ([]string, error) { return sitePaths(ctx, client, opts.Mapping, nil) })
	for _, it := range items {
		p := &push{item: it, site: l.site(it.target.Path), stored: it.digest}
		if err := it.read(); err != nil {
			p.err = it.damaged(err)
		}
		l.pushes, l.report.Repositories = append(l.pushes, p), append(l.report.Repositories, it.target.Repository())
	}
	err = l.run(ctx)
	if ctx.Err() != nil {
		err = &reworded{"interrupted" + hintMark + "run the same command again; it goes on where it stopped", ctx.Err()}
	}
	return l.finish(err)
}

func (l *loading) site(path string) registry.Repository {
	repository := l.client.registry.Repository(l.opts.Mapping.Host(), path)
	if l.opts.DryRun {
		return repository
	}
	return repository.ForPush()
}

func (l *loading) warn(format string, args ...any) {
	if l.opts.OnWarn != nil {
		l.opts.OnWarn(fmt.Sprintf(format, args...))
	}
}

// each works on the pushes that have not failed, in parallel.
func (l *loading) each(ctx context.Context, work func(context.Context, *push) error) error {
	return inParallel(ctx, l.client.registry.Jobs(), l.pushes, func(ctx context.Context, p *push) error {
		if p.err != nil {
			return nil
		}
		return work(ctx, p)
	})
}

func (l *loading) run(ctx context.Context) error {
	if err := l.survey(ctx); err != nil {
		return err
	}
	cargo, err := l.locate(ctx)
	if err != nil || l.opts.DryRun {
		l.estimate(cargo)
		return err
	}
	defer l.closeSessions(ctx)
	if err := l.tryRights(ctx); err != nil {
		return err
	}
	if err := l.deliver(ctx, cargo); err != nil {
		return err
	}
	return l.putManifests(ctx)
}

func (l *loading) finish(err error) (*LoadReport, error) {
	report := &l.report
	report.Repositories = slices.Compact(slices.Sorted(slices.Values(report.Repositories)))
	var errs []error
	for _, p := range l.pushes {
		loaded := Loaded{Ref: p.name, Target: p.siteName().String(), Digest: p.stored.String(), Changed: p.done || l.opts.DryRun && p.missing && p.err == nil}
		if p.err != nil {
			loaded.Problem, errs = firstLine(p.err), append(errs, p.err)
		}
		if loaded.Changed {
			report.Changed, report.Moved = true, append(report.Moved, p.moves...)
		}
		if p.image != nil {
			report.Images = append(report.Images, loaded)
		} else if p.chart != nil {
			loaded.Ref = p.chart.Name
			report.Charts = append(report.Charts, loaded)
		}
	}
	report.Changed, report.Moved = report.Changed || report.Blobs+report.Mounted > 0, slices.Compact(report.Moved)
	if err != nil {
		return report, errors.Join(append(errs, err)...)
	}
	report.AbsentFiles = l.records().AbsentFiles()
	report.Absent, err = l.absent()
	return report, errors.Join(l.faults(errs), errors.Join(errs...), err)
}

// current returns the digest that a tag or digest stands for in the registry, or "" if it lacks it. A refusal
// counts as that, since registries differ in how they deny a repository that does not exist.
func current(ctx context.Context, site registry.Repository, version string) (digest.Digest, error) {
	d, err := site.Head(ctx, version)
	if registry.Refused(err) {
		return "", nil
	}
	return d.Digest, err
}

// survey finds what the registry has, in one request for each tag.
func (l *loading) survey(ctx context.Context) error {
	var losses []error
	var denied error
	err := l.each(ctx, func(ctx context.Context, p *push) error {
		if p.attachment != nil && p.attachment.Tag == "" {
			referrers, err := p.site.Referrers(ctx, digest.Digest(p.attachment.Subject))
			p.missing, p.deep = !lists(referrers, p.digest), l.opts.Deep
			return err
		}
		versions := p.tags
		if len(versions) == 0 {
			versions = []string{p.digest.String()}
		}
		// The digest's own tag is pushed first, so any other vouches for it.
		implied := len(versions) > 1 && versions[0] == ref.DigestTag(p.digest.String())
		for i, version := range versions {
			if implied && i == 0 {
				continue
			}
			old, err := p.site.Head(ctx, version)
			if err != nil && !registry.Refused(err) {
				return err
			}
			right, loss, judgeErr := l.judge(ctx, p, version, old.Digest)
			if judgeErr != nil {
				return judgeErr
			}
			if p.missing = p.missing || !right; !right && len(p.tags) > 0 {
				p.stale = append(p.stale, version)
			}
			l.mu.Lock()
			if losses = append(losses, loss); errors.Is(err, ErrUnauthorized) {
				denied = err
			}
			l.mu.Unlock()
		}
		if implied && p.missing {
			p.stale = slices.Insert(p.stale, 0, versions[0])
		}
		return l.doubt(ctx, p)
	})
	if denied != nil && l.opts.DryRun {
		l.warn("cannot see what the registry has, so this takes it to have nothing: %s", denied)
	}
	losses = slices.DeleteFunc(losses, func(err error) bool { return err == nil })
	slices.SortFunc(losses, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return cmp.Or(err, errors.Join(losses...))
}

// doubt decides whether each of an image's blobs has to be confirmed, and if so confirms its child manifests.
func (l *loading) doubt(ctx context.Context, p *push) (err error) {
	// A delta may be there to repair the registry.
	p.deep = l.opts.Deep || p.bundle.Record.Delta || len(p.bundle.Record.Omitted) > 0 || p.sparseByChoice()
	if !p.deep && !p.missing && len(p.manifests) > 1 {
		// The same index may have come before, with other platforms.
		p.deep, err = l.marked()
	}
	for _, child := range p.manifests[:len(p.manifests)-1] {
		if p.deep && !p.missing && err == nil {
			var stored digest.Digest
			stored, err = current(ctx, p.site, child.Digest.String())
			p.missing = stored == ""
		}
	}
	return err
}

func (p *push) sparseByChoice() bool {
	return p.image != nil && slices.ContainsFunc(p.image.Sparse, func(s record.Sparse) bool { return !s.Foreign })
}

// judge says whether a tag that stands for old may stay as it is, and what would be lost by moving it.
func (l *loading) judge(ctx context.Context, p *push, tag string, old digest.Digest) (right bool, loss, err error) {
	if old == "" || old == p.digest {
		return old != "", nil, nil
	}
	if trimmed, err := p.trimmed(); err == nil && trimmed[len(trimmed)-1].Digest == old && !p.pinned() {
		p.stored = old
		return true, nil, nil
	}
	name := p.target
	name.Tag = tag
	m, err := p.site.Manifest(ctx, old.String())
	if err = unlessGone(err); err != nil {
		return false, nil, err
	}
	// The site may have added signatures of its own under cosign's tag.
	if m != nil && p.attachment != nil && len(p.blobs) > 1 && !slices.ContainsFunc(p.blobs[1:], func(d v1.Descriptor) bool { return !lists(m.Blobs, d.Digest) }) {
		return true, nil, nil
	}
	p.moves = append(p.moves, Change{name.String(), old.String(), p.digest.String()})
	if m == nil || p.image == nil || l.opts.Force {
		return false, nil, nil
	}
	lost, err := p.lostPlatforms(ctx, m)
	if len(lost) > 0 {
		loss = fmt.Errorf("%s would lose %s: the tag has that now, and %s does not"+hintMark+"bundle that platform too, or add --force if no node needs it", name, record.JoinPlatforms(lost), p.bundle.Name)
	}
	return false, loss, err
}

func lists(descriptors []v1.Descriptor, d digest.Digest) bool {
	return slices.ContainsFunc(descriptors, func(listed v1.Descriptor) bool { return listed.Digest == d })
}

// lostPlatforms returns the platforms that can be pulled from the old manifest and not from the new.
func (p *push) lostPlatforms(ctx context.Context, old *oci.Manifest) (lost []record.Platform, err error) {
	gone := func(platform record.Platform) bool {
		return platform != record.Platform{} && !slices.ContainsFunc(p.image.Platforms, platform.Matches)
	}
	if old.Runnable() {
		config, err := readConfig(ctx, p.site, old)
		if platform := oci.ConfigPlatform(config); gone(platform) {
			lost = append(lost, platform)
		}
		return lost, unlessGone(err)
	}
	for _, child := range old.Children {
		if !gone(oci.PlatformOf(child)) {
			continue
		}
		// A child of a sparse index was never there to lose.
		m, err := p.site.Manifest(ctx, child.Digest.String())
		has := err == nil && !m.Foreign()
		if err = unlessGone(err); has && m.Config != nil {
			has, err = hasBlob(ctx, p.site, m.Config.Digest, m.Config.Size)
		}
		if err != nil {
			return nil, err
		} else if has {
			lost = addPlatform(lost, oci.PlatformOf(child))
		}
	}
	return lost, nil
}
