package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// item is a manifest that a registry is to have, with all that is under it: an image, an attachment or a chart.
type item struct {
	name   string // for messages
	bundle *Bundle
	source ref.Ref
	digest digest.Digest

	image      *record.Image // one of these three is set
	attachment *record.Attachment
	chart      *record.Chart
	owner      *item // of an attachment

	target ref.Ref // the repository alone
	// tags are in the order in which to push them. If there are several, the first may be the digest's own.
	tags []string

	// Set by read.
	manifests []*oci.Manifest // children before their index
	blobs     []v1.Descriptor
	hollow    map[digest.Digest]bool
}

func (b *Bundle) items() (items []*item) {
	for i := range b.Record.Images {
		image := &b.Record.Images[i]
		owner := &item{name: image.Ref.String(), bundle: b, source: image.Ref, digest: digest.Digest(image.Digest), image: image}
		items = append(items, owner)
		for j := range image.Attachments {
			a := &image.Attachments[j]
			name := ref.Ref{Host: image.Ref.Host, Path: image.Ref.Path, Tag: a.Tag}
			if a.Tag == "" {
				name.Digest = a.Digest
			}
			items = append(items, &item{name: name.String(), bundle: b, source: name, digest: digest.Digest(a.Digest), attachment: a, owner: owner})
		}
	}
	for i := range b.Record.Charts {
		chart := &b.Record.Charts[i]
		items = append(items, &item{name: "the chart " + chart.Name + " " + chart.Version, bundle: b, digest: digest.Digest(chart.Manifest), chart: chart})
	}
	return items
}

// aim sets the item's repository in the site's registry.
func (it *item) aim(mapping *ref.Mapping) (err error) {
	if it.chart != nil {
		it.target, err = ref.Parse(mapping.Registry() + "/" + chartPath(*it.chart, mapping.Layout()))
	} else {
		it.target, err = mapping.Target(it.source)
	}
	it.target.Tag, it.target.Digest = "", ""
	return err
}

// items returns all that the bundles hold, under the site's names. Where several claim a tag, it goes to an image
// that is named by the tag alone, since a pin does not need it, and among those to the newest bundle's.
func (s shelf) items(mapping *ref.Mapping) (all []*item, err error) {
	var sources []ref.Ref
	var errs []error
	var newestFirst []*item
	taken := map[ref.Ref]digest.Digest{}
	attached := map[ref.Ref]bool{}
	for _, b := range slices.Backward(s) {
		items := slices.DeleteFunc(b.items(), func(it *item) bool {
			if it.image != nil {
				sources = append(sources, it.source)
			}
			if err := it.aim(mapping); err != nil {
				if it.chart != nil {
					errs = append(errs, about(it.name, err))
				}
				return true
			}
			// Two tags of one image share its signatures.
			key := ref.Ref{Path: it.target.Path, Tag: it.source.Tag, Digest: it.digest.String()}
			repeat := it.attachment != nil && attached[key]
			attached[key] = attached[key] || it.attachment != nil
			return repeat
		})
		newestFirst, all = append(newestFirst, items...), append(items, all...)
	}
	pinnedLast := func(a, b *item) int { return cmp.Compare(len(a.source.Digest), len(b.source.Digest)) }
	for _, it := range slices.SortedStableFunc(slices.Values(newestFirst), pinnedLast) {
		it.claim(taken)
	}
	for _, it := range all {
		if it.chart != nil && slices.ContainsFunc(all, func(o *item) bool {
			return o.image != nil && o.target == it.target && o.source.Tag == it.chart.Tag() && o.digest != it.digest
		}) {
			errs = append(errs, fmt.Errorf("%s and an image would both become %s:%s"+hintMark+"use --layout host, or move the image with --map", it.name, it.target.Repository(), it.chart.Tag()))
		}
	}
	return all, errors.Join(append(errs, mapping.Check(sources))...)
}

func (it *item) claim(taken map[ref.Ref]digest.Digest) {
	wanted := []string{it.source.Tag}
	if it.chart != nil {
		wanted = []string{it.chart.Tag()}
	} else if it.image != nil {
		wanted = append(slices.Clone(it.image.Tags), wanted...)
	}
	for _, tag := range wanted {
		name := it.target
		name.Tag = tag
		if owner := taken[name]; tag != "" && (owner == "" || owner == it.digest) && !slices.Contains(it.tags, tag) {
			taken[name], it.tags = it.digest, append(it.tags, tag)
		}
	}
	// Registries collect a manifest that has no tag, and an ordinary tag may move away from a pinned one.
	if it.image != nil && it.source.Digest != "" && (len(it.tags) == 0 || it.source.Tag != "") {
		it.tags = slices.Insert(it.tags, 0, ref.DigestTag(it.digest.String()))
	}
}

// siteName returns the name by which to pull the item from the site's registry.
func (it *item) siteName() ref.Ref {
	name := it.target
	if len(it.tags) > 0 && it.tags[len(it.tags)-1] != ref.DigestTag(it.digest.String()) {
		name.Tag = it.tags[len(it.tags)-1]
	}
	if name.Tag == "" || it.source.Digest != "" {
		name.Digest = it.digest.String()
	}
	return name
}

// read finds the item's manifests and blobs.
func (it *item) read() error {
	it.manifests, it.blobs, it.hollow = nil, nil, map[digest.Digest]bool{}
	if it.image != nil {
		for _, child := range it.image.Sparse {
			it.hollow[digest.Digest(child.Digest)] = digest.Digest(child.Digest) != it.digest
		}
	}
	seen := map[digest.Digest]bool{}
	var wrong error
	err := oci.WalkDigests(it.digest, func(d digest.Digest) (*oci.Manifest, error) {
		if it.hollow[d] {
			return nil, nil
		}
		return it.bundle.archive.Manifest(d)
	}, func(m *oci.Manifest) {
		it.manifests = append(it.manifests, m)
		for _, d := range slices.Concat(m.Children, m.Blobs) {
			if e, held := it.bundle.archive.Entry(d.Digest); held && e.Size != d.Size {
				wrong = fmt.Errorf("its manifest gives %s %d bytes, and %s has %d", oci.Short(d.Digest), d.Size, it.bundle.Name, e.Size)
			}
			if !m.Index && !seen[d.Digest] {
				seen[d.Digest], it.blobs = true, append(it.blobs, d)
			}
		}
	})
	return cmp.Or(err, wrong)
}

func (it *item) root() *oci.Manifest { return it.manifests[len(it.manifests)-1] }

// damaged is the error for an item that the bundle cannot give whole.
func (it *item) damaged(err error) error {
	return explain(&reworded{fmt.Sprintf("%s is damaged: %s", it.name, err), err}, repairHint)
}

const repairHint = "copy the bundle again, or load the rest and repair it with 'airgap inventory' and 'airgap bundle --since'"
