package store

import (
	"cmp"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Items returns all that the bundles hold, under the site's names, less what a glob of exclude matches.
func (s Set) Items(mapping *ref.Mapping, exclude ...string) ([]*Item, error) {
	var byBundle [][]*Item
	for _, bundle := range s {
		rest, _ := bundle.Record.Without(exclude...)
		byBundle = append(byBundle, itemsOf(rest, bundle))
	}
	return AssignNames(mapping, byBundle...)
}

// AssignNames gives the items of some bundles, oldest first, their repositories and tags in the site's registry.
// It returns those that have a name there, and an error for the others and for names that collide.
func AssignNames(mapping *ref.Mapping, byBundle ...[]*Item) ([]*Item, error) {
	n := &naming{mapping: mapping, attachments: map[ref.Ref]bool{}}
	var oldestFirst, newestFirst []*Item
	for _, items := range slices.Backward(byBundle) {
		named := n.setTargets(items)
		newestFirst = append(newestFirst, named...)
		oldestFirst = slices.Concat(named, oldestFirst)
	}
	assignTags(newestFirst)

	errs := append(n.errs, checkChartTags(oldestFirst), mapping.Check(n.images), mapping.Check(n.charts))
	return withShortNames(mapping, oldestFirst), errors.Join(errs...)
}

// naming is one call of AssignNames.
type naming struct {
	mapping        *ref.Mapping
	images, charts []ref.Ref        // the source names, for the mapping's own check
	attachments    map[ref.Ref]bool // that have a target already
	errs           []error
}

// setTargets gives each item its repository. It leaves out those that cannot have one, and repeated attachments.
func (n *naming) setTargets(items []*Item) []*Item {
	var named []*Item
	for _, item := range items {
		if item.Image != nil {
			n.images = append(n.images, item.Source)
		} else if item.Chart != nil && item.Chart.Fetched() {
			n.charts = append(n.charts, item.Source)
		}
		target, err := item.RepositoryIn(n.mapping)
		if err != nil {
			// The mapping's check reports what has a source's name.
			if item.Source == (ref.Ref{}) {
				n.errs = append(n.errs, failure.About(item.Name, err))
			}
			continue
		}
		item.Target = target
		if item.Attachment != nil {
			// Two tags of one image share its signatures.
			key := ref.Ref{Path: target.Path, Tag: item.Source.Tag, Digest: item.Digest.String()}
			if n.attachments[key] {
				continue
			}
			n.attachments[key] = true
		}
		named = append(named, item)
	}
	return named
}

// RepositoryIn returns the item's repository in the site's registry.
func (it *Item) RepositoryIn(mapping *ref.Mapping) (ref.Ref, error) {
	var target ref.Ref
	var err error
	if it.Chart != nil && !it.Chart.Fetched() {
		target, err = mapping.Chart(it.Chart.Name, it.Chart.Tag())
	} else {
		target, err = mapping.Target(it.Source)
	}
	return ref.Ref{Host: target.Host, Path: target.Path}, err
}

// assignTags settles who gets each tag. Where several items want one, it goes to an image that is named by the
// tag alone, since a pin does not need it, and among those to the newest bundle's.
func assignTags(newestFirst []*Item) {
	pinnedLast := func(a, b *Item) int { return cmp.Compare(len(a.Source.Digest), len(b.Source.Digest)) }
	slices.SortStableFunc(newestFirst, pinnedLast)

	owners := map[ref.Ref]digest.Digest{}
	for _, item := range newestFirst {
		item.claimTags(owners)
		if item.needsDigestTag() {
			item.Tags = slices.Insert(item.Tags, 0, item.DigestTag())
		}
	}
}

func (it *Item) claimTags(owners map[ref.Ref]digest.Digest) {
	for _, tag := range it.wantedTags() {
		if tag == "" || slices.Contains(it.Tags, tag) {
			continue
		}
		name := it.Tagged(tag)
		if owner := owners[name]; owner == "" || owner == it.Digest {
			owners[name] = it.Digest
			it.Tags = append(it.Tags, tag)
		}
	}
}

func (it *Item) wantedTags() []string {
	switch {
	case it.Chart != nil:
		return []string{it.chartTag()}
	case it.Image != nil:
		return append(slices.Clone(it.Image.Tags), it.Source.Tag)
	}
	return []string{it.Source.Tag}
}

// needsDigestTag reports whether a pinned image could be lost without a tag of its own. Registries collect
// a manifest that has no tag, and an ordinary tag may move away from it.
func (it *Item) needsDigestTag() bool {
	if it.Attachment != nil || it.Source.Digest == "" {
		return false
	}
	return len(it.Tags) == 0 || it.Source.Tag != ""
}

// DigestTag returns the tag that is made of the item's digest.
func (it *Item) DigestTag() string { return ref.DigestTag(it.Digest.String()) }

// Tagged returns the name of a tag in the item's repository in the site.
func (it *Item) Tagged(tag string) ref.Ref {
	return ref.Ref{Host: it.Target.Host, Path: it.Target.Path, Tag: tag}
}

// SiteName returns the name by which to pull the item from the site's registry.
func (it *Item) SiteName() ref.Ref {
	name := it.Target
	if last := len(it.Tags) - 1; last >= 0 && it.Tags[last] != it.DigestTag() {
		name.Tag = it.Tags[last]
	}
	if name.Tag == "" || it.Source.Digest != "" {
		name.Digest = it.Digest.String()
	}
	return name
}
