package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxCopies bounds the blobs that are copied within the registry at once, since each holds archive.Rewind bytes.
const maxCopies = 2

// parcel is a blob that some repositories lack.
type parcel struct {
	digest digest.Digest
	size   int64
	pushes []*push
	holder *Bundle
	from   string   // a repository that has it
	to     []string // the repositories that lack it
	err    error
}

// locate finds the blobs that have to move, and for each a repository that has it already, if there is one.
func (l *loading) locate(ctx context.Context) (map[digest.Digest]*parcel, error) {
	cargo := map[digest.Digest]*parcel{}
	known := map[digest.Digest]string{}
	for _, p := range l.pushes {
		for _, d := range p.blobs {
			switch {
			case p.err != nil:
			case !p.missing && !p.deep:
				known[d.Digest] = p.target.Path
			default:
				c := cmp.Or(cargo[d.Digest], &parcel{digest: d.Digest, size: d.Size, holder: l.holder(d.Digest)})
				cargo[d.Digest], c.pushes = c, append(c.pushes, p)
				if !slices.Contains(c.to, p.target.Path) {
					c.to = append(c.to, p.target.Path)
				}
			}
		}
	}
	omitted := l.omitted()
	err := inParallel(ctx, l.client.registry.Jobs(), slices.Collect(maps.Values(cargo)), func(ctx context.Context, c *parcel) error {
		return l.find(ctx, c, known[c.digest], omitted[c.digest])
	})
	if err != nil {
		return nil, err
	}
	baseless := map[*push][]string{}
	for _, d := range slices.Sorted(maps.Keys(cargo)) {
		c := cargo[d]
		for _, p := range c.pushes {
			p.missing = p.missing || slices.Contains(c.to, p.target.Path)
			if c.from == "" && c.holder == nil && omitted[d] != nil {
				baseless[p] = append(baseless[p], d.String())
			} else if c.from == "" && c.holder == nil {
				p.err = p.damaged(fmt.Errorf("%s lacks its blob %s", p.bundle.Name, oci.Short(d)))
			}
		}
		if len(c.to) == 0 || c.from == "" && c.holder == nil {
			delete(cargo, d)
		}
	}
	var errs []error
	for _, p := range l.pushes {
		if blobs := baseless[p]; blobs != nil {
			errs = append(errs, fmt.Errorf("%s needs blobs that the delta %s leaves out, and they are missing from %s:\n  %s"+
				hintMark+"load the delta's base first, or make the next delta from 'airgap inventory'", p.name, p.bundle.Name, l.opts.Mapping.Registry(), strings.Join(some(blobs), "\n  ")))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return cargo, nil
}

// find strikes off the repositories that have a blob. A blob is uploaded to the first repository that needs it, so
// one question finds the work of an interrupted load; for the others, a mount costs no more than asking.
func (l *loading) find(ctx context.Context, c *parcel, known string, hints []record.Omitted) error {
	thorough := c.holder == nil || slices.ContainsFunc(c.pushes, func(p *push) bool { return p.deep })
	var lacking []string
	for i, path := range c.to {
		has := false
		if thorough || i == 0 {
			var err error
			if has, err = hasBlob(ctx, l.site(path), c.digest, c.size); err != nil {
				return err
			}
		}
		if has {
			c.from = path
		} else {
			lacking = append(lacking, path)
		}
	}
	c.to = lacking
	search := func(paths []string) error {
		for _, path := range paths {
			if c.from == "" && path != "" && (!thorough || !slices.Contains(c.to, path)) {
				if has, err := hasBlob(ctx, l.client.registry.Repository(l.opts.Mapping.Host(), path), c.digest, c.size); err != nil {
					return err
				} else if has {
					c.from = path
				}
			}
		}
		return nil
	}
	candidates := []string{known}
	for _, hint := range hints {
		if source, err := ref.Parse(hint.Source); err == nil {
			target, _ := l.opts.Mapping.Target(source) // then it is not there
			candidates = append(candidates, target.Path)
		} else if site, err := ref.Parse(l.opts.Mapping.Host() + "/" + hint.Path); err == nil {
			candidates = append(candidates, site.Path)
		}
	}
	if err := search(candidates); err != nil || c.from != "" || c.holder != nil || hints == nil {
		return err
	}
	everywhere, _ := l.catalog() // many registries have none
	return search(everywhere)
}

func (l *loading) estimate(cargo map[digest.Digest]*parcel) {
	for _, c := range cargo {
		if l.report.Mounted += len(c.to); c.from == "" {
			l.report.Blobs, l.report.Uploaded, l.report.Mounted = l.report.Blobs+1, l.report.Uploaded+c.size, l.report.Mounted-1
		}
	}
}

// deliver uploads each blob once, and mounts it wherever else it is needed.
func (l *loading) deliver(ctx context.Context, cargo map[digest.Digest]*parcel) error {
	all, jobs := slices.Collect(maps.Values(cargo)), l.client.registry.Jobs()
	// Mounts go first: what the registry will not mount can then be taken from a pipe as it passes.
	if err := l.mount(ctx, all); err != nil {
		return err
	}
	for _, c := range all {
		if len(c.to) > 0 {
			l.meter.total += c.size
		}
	}
	l.meter.add(0)
	for _, b := range l.shelf {
		wanted := func(e archive.Entry) bool { c := cargo[e.Digest]; return c != nil && c.holder == b && len(c.to) > 0 }
		err := b.archive.Each(ctx, jobs, wanted, func(ctx context.Context, e archive.Entry, content *archive.Content, err error) error {
			c := cargo[e.Digest]
			if c.err = err; err == nil {
				content.OnRead = l.meter.add
				return l.upload(ctx, c, content)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := l.mount(ctx, all); err != nil {
		return err
	}
	if err := l.repeat(ctx, all); err != nil {
		return err
	}
	for _, c := range all {
		for _, p := range c.pushes {
			if c.err == nil || p.err != nil || !slices.Contains(c.to, p.target.Path) {
				continue
			}
			if p.err = about(p.name, &reworded{fmt.Sprintf("cannot upload its blob %s: %s", oci.Short(c.digest), c.err), c.err}); errors.As(c.err, new(*archive.Damage)) {
				p.err = p.damaged(c.err)
			}
		}
	}
	return nil
}

// upload sends a blob to the first repository that lacks it. It returns only an error that must end the load.
func (l *loading) upload(ctx context.Context, c *parcel, content *archive.Content) error {
	path, chunk := c.to[0], l.opts.ChunkSize
	if content.Once {
		chunk = cmp.Or(chunk, archive.Rewind)
	}
	c.err = l.site(path).Push(ctx, registry.Upload{Digest: c.digest, Size: c.size, Content: content, Chunk: chunk, Session: l.session(path)})
	if c.err == nil {
		c.from, c.to = path, c.to[1:]
		l.mu.Lock()
		l.report.Blobs, l.report.Uploaded = l.report.Blobs+1, l.report.Uploaded+c.size
		l.mu.Unlock()
	}
	return fatal(ctx, c.err)
}

// fatal returns an error that the rest of the work would only meet again.
func fatal(ctx context.Context, err error) error {
	if errors.Is(err, ErrUnreachable) && registry.StatusOf(err) == 0 {
		return err
	}
	return ctx.Err()
}

func (l *loading) mount(ctx context.Context, parcels []*parcel) error {
	type trip struct {
		*parcel
		path string
	}
	var trips []trip
	for _, c := range parcels {
		for _, path := range c.to {
			if c.from != "" && c.err == nil {
				trips = append(trips, trip{c, path})
			}
		}
	}
	return inParallel(ctx, l.client.registry.Jobs(), trips, func(ctx context.Context, t trip) error {
		mounted, err := l.site(t.path).Mount(ctx, t.digest, l.site(t.from))
		if mounted {
			l.mu.Lock()
			t.to = slices.DeleteFunc(t.to, func(path string) bool { return path == t.path })
			l.report.Mounted++
			l.mu.Unlock()
		}
		return fatal(ctx, err)
	})
}

// repeat sends blobs again where the registry does not mount: from the bundle, or else from the registry itself.
func (l *loading) repeat(ctx context.Context, parcels []*parcel) error {
	copies := make(chan struct{}, maxCopies)
	return inParallel(ctx, l.client.registry.Jobs(), parcels, func(ctx context.Context, c *parcel) (err error) {
		for len(c.to) > 0 && c.err == nil && err == nil {
			if c.holder != nil && c.holder.archive.Seekable() {
				var content *archive.Content
				if content, c.err = c.holder.archive.Open(c.digest); c.err == nil {
					err = l.upload(ctx, c, content)
				}
				continue
			}
			copies <- struct{}{}
			from := l.site(c.from)
			body, openErr := from.Blob(c.digest).Open(ctx, 0, c.size, c.size)
			if c.err = openErr; c.err == nil {
				err = l.upload(ctx, c, archive.Once(archive.Entry{Digest: c.digest, Size: c.size}, body, from.String()))
				_ = body.Close()
			}
			<-copies
		}
		return err
	})
}
