package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// putManifests sets the tags of the items whose blobs are all there: images first, then what refers to them.
func (l *loading) putManifests(ctx context.Context) error {
	type subject struct {
		path   string
		digest digest.Digest
	}
	unlisted := map[subject][]*push{}
	for _, attachments := range []bool{false, true} {
		err := l.each(ctx, func(ctx context.Context, p *push) error {
			if !p.missing || attachments != (p.attachment != nil) {
				return nil
			}
			listed, err := l.put(ctx, p)
			if p.done, p.err = err == nil, about(p.name, err); p.done && attachments && p.attachment.Tag == "" && !listed {
				l.mu.Lock()
				key := subject{p.target.Path, digest.Digest(p.attachment.Subject)}
				unlisted[key] = append(unlisted[key], p)
				l.mu.Unlock()
			}
			return fatal(ctx, err)
		})
		if err != nil {
			return err
		}
	}
	l.leaveMark(ctx)
	return inParallel(ctx, l.client.registry.Jobs(), slices.Collect(maps.Keys(unlisted)), func(ctx context.Context, s subject) error {
		pushes := unlisted[s]
		pushes[0].err = about(pushes[0].name, listReferrers(ctx, s.digest, pushes))
		return fatal(ctx, pushes[0].err)
	})
}

func (l *loading) put(ctx context.Context, p *push) (listed bool, err error) {
	listed, err = p.putAll(ctx, p.manifests)
	if len(p.hollow) == 0 || !registry.Refused(err) {
		return listed, refusedManifest(err)
	}
	// distribution 2 takes an index once its absent children's manifests are there as plain blobs.
	for d := range p.hollow {
		if raw, err := p.bundle.archive.RawManifest(d); err == nil {
			if err := pushBytes(ctx, p.site, d, raw); err != nil {
				return false, err
			}
		}
	}
	if listed, err = p.putAll(ctx, p.manifests); !registry.Refused(err) {
		return listed, err
	}
	if p.pinned() {
		return false, fmt.Errorf("the registry refuses its sparse index (%s), and a trimmed one would not have the pinned digest"+
			hintMark+"let the registry accept indexes that lack platforms, use 'airgap serve', or bundle it with every platform (Windows too, by --platform)", firstLine(err))
	}
	trimmed, err := p.trimmed()
	if err != nil {
		return false, err
	}
	if listed, err = p.putAll(ctx, trimmed); err == nil {
		p.stored = trimmed[len(trimmed)-1].Digest
		for i := range p.moves {
			p.moves[i].To = p.stored.String()
		}
		l.warn("%s refuses sparse indexes, so %s has a trimmed one, %s; pins and signatures of %s do not hold there",
			p.target.Host, p.siteName(), p.stored, oci.Short(p.digest))
	}
	return listed, refusedManifest(err)
}

func refusedManifest(err error) error {
	if registry.Refused(err) {
		return explain(&reworded{"the registry refuses its manifest: " + err.Error(), err}, "check the registry's rules on immutable tags, quotas and media types")
	}
	return err
}

func (p *push) pinned() bool { return p.image != nil && whole(p.image.Need) }

// putAll puts manifests, of which the last is the one to tag.
func (p *push) putAll(ctx context.Context, manifests []*oci.Manifest) (listed bool, err error) {
	root, children := manifests[len(manifests)-1], manifests[:len(manifests)-1]
	// A nested index must wait for its own children.
	jobs := perImage
	if slices.ContainsFunc(children, func(m *oci.Manifest) bool { return m.Index }) {
		jobs = 1
	}
	err = inParallel(ctx, jobs, children, func(ctx context.Context, m *oci.Manifest) error {
		_, err := p.site.PutManifest(ctx, m.Digest.String(), m)
		return err
	})
	versions := p.stale
	if len(versions) == 0 {
		versions = []string{root.Digest.String()}
	}
	for _, version := range versions {
		if err == nil {
			listed, err = p.site.PutManifest(ctx, version, root)
		}
	}
	return listed, err
}

// trimmed returns the manifests of a sparse image with its absent children dropped from the indexes.
func (p *push) trimmed() (manifests []*oci.Manifest, err error) {
	if len(p.hollow) == 0 {
		return nil, errors.New("the image is not sparse")
	}
	edited := map[digest.Digest]*oci.Manifest{}
	for _, m := range p.manifests {
		was := m.Digest
		if m.Index {
			if m, err = m.WithChildren(func(d v1.Descriptor) *oci.Manifest { return edited[d.Digest] }); err != nil {
				return nil, err
			}
		}
		edited[was], manifests = m, append(manifests, m)
	}
	return manifests, nil
}

func pushBytes(ctx context.Context, site registry.Repository, d digest.Digest, data []byte) error {
	return site.Push(ctx, registry.Upload{Digest: d, Size: int64(len(data)), Content: bytes.NewReader(data)})
}

func (l *loading) leaveMark(ctx context.Context) {
	if !slices.ContainsFunc(l.pushes, func(p *push) bool { return p.err == nil && p.sparseByChoice() && p.stored == p.digest }) {
		return
	}
	marked, err := l.marked()
	if marked {
		return
	}
	name, empty := l.opts.Mapping.SparseMark(), v1.DescriptorEmptyJSON
	site := l.site(name.Path)
	m, _ := oci.NewArtifact(empty, empty) // it is valid
	if err == nil {
		err = pushBytes(ctx, site, empty.Digest, empty.Data)
	}
	if err == nil {
		_, err = site.PutManifest(ctx, name.Tag, m)
	}
	if err != nil {
		l.warn("cannot write %s, which tells later loads that indexes here lack platforms: %s%s", name, firstLine(err), hintMark+"add --deep when you load other platforms of these images")
	}
}

// listReferrers adds to the index that stands in for the referrers API, and keeps what it lists already.
func listReferrers(ctx context.Context, subject digest.Digest, pushes []*push) error {
	site, tag := pushes[0].site, oci.ReferrersTag(subject)
	var all []v1.Descriptor
	if old, err := site.Manifest(ctx, tag); err == nil {
		all = old.Children
	} else if !registry.Refused(err) {
		return err
	}
	slices.SortFunc(pushes, func(a, b *push) int { return ref.Compare(a.source, b.source) })
	for _, p := range pushes {
		if !lists(all, p.digest) {
			all = append(all, p.root().Referrer())
		}
	}
	index, err := oci.Parse(oci.NewIndex(all), "")
	if err == nil {
		_, err = site.PutManifest(ctx, tag, index)
	}
	return err
}
