package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Item is a manifest that a registry is to have, with all that is under it: an image, an attachment or a chart.
type Item struct {
	Name   string          // for messages
	Bundle *archive.Reader // nil if only the record is at hand
	Source ref.Ref         // zero for a chart's short name, which is all that a local chart has
	Digest digest.Digest

	// One of these three is set.
	Image      *record.Image
	Attachment *record.Attachment
	Chart      *record.Chart

	// AssignNames sets these.
	Target ref.Ref  // the repository alone
	Tags   []string // in the order in which to push them; of several, the first may be the digest's own

	// ShortNameOf is set for an item that AssignNames has added, to give that chart its short name too.
	ShortNameOf *Item

	// Read sets these.
	Manifests []*oci.Manifest        // children before their index
	Blobs     []v1.Descriptor        // each once
	LeftOut   map[digest.Digest]bool // the children of a sparse index that have crossed without their blobs
}

// Items returns what a bundle holds: the images and then the charts, each followed by its attachments.
func Items(bundle *archive.Reader) []*Item { return itemsOf(bundle.Record, bundle) }

// itemsOf is Items for a part of the bundle's record.
func itemsOf(part *record.Record, bundle *archive.Reader) []*Item {
	items := RecordItems(part)
	for _, item := range items {
		item.Bundle = bundle
	}
	return items
}

// RecordItems is Items for a record alone. Such items can be named, and not read.
func RecordItems(rec *record.Record) []*Item {
	var items []*Item
	for i := range rec.Images {
		image := &rec.Images[i]
		items = append(items, imageItem(image))
		for j := range image.Attachments {
			items = append(items, attachmentItem(image.Ref, &image.Attachments[j]))
		}
	}
	for i := range rec.Charts {
		chart := &rec.Charts[i]
		items = append(items, chartItem(chart))
		for j := range chart.Attachments {
			items = append(items, attachmentItem(chart.Ref, &chart.Attachments[j]))
		}
	}
	return items
}

func imageItem(image *record.Image) *Item {
	return &Item{Name: image.Ref.String(), Source: image.Ref, Digest: digest.Digest(image.Digest), Image: image}
}

func attachmentItem(image ref.Ref, attachment *record.Attachment) *Item {
	source := ref.Ref{Host: image.Host, Path: image.Path, Tag: attachment.Tag}
	if attachment.Tag == "" {
		source.Digest = attachment.Digest
	}
	return &Item{
		Name:       source.String(),
		Source:     source,
		Digest:     digest.Digest(attachment.Digest),
		Attachment: attachment,
	}
}

func chartItem(chart *record.Chart) *Item {
	name := "the chart " + chart.Name + " " + chart.Version
	return &Item{Name: name, Source: chart.Ref, Digest: digest.Digest(chart.Manifest), Chart: chart}
}

// IsReferrer reports whether the item is an attachment that is found by its subject, and has no tag.
func (it *Item) IsReferrer() bool {
	return it.Attachment != nil && it.Attachment.Tag == ""
}

// Read finds the item's manifests and blobs. It reads no blob, so it works on a pipe.
func (it *Item) Read(ctx context.Context) error {
	it.Manifests = nil
	it.Blobs = nil
	it.LeftOut = it.sparseChildren()

	root, err := it.Bundle.Manifest(it.Digest)
	if err != nil {
		return err
	}
	seen := map[digest.Digest]bool{}
	err = oci.Walk(ctx, contents{Set{it.Bundle}}, root, it.carriedChildren, func(manifest *oci.Manifest) error {
		it.Manifests = append(it.Manifests, manifest)
		for _, blob := range manifest.Blobs {
			if !seen[blob.Digest] {
				seen[blob.Digest] = true
				it.Blobs = append(it.Blobs, blob)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return it.checkSizes()
}

func (it *Item) sparseChildren() map[digest.Digest]bool {
	if it.Image == nil {
		return nil
	}
	children := map[digest.Digest]bool{}
	for _, child := range it.Image.Sparse {
		if child.Digest != it.Image.Digest {
			children[digest.Digest(child.Digest)] = true
		}
	}
	return children
}

func (it *Item) carriedChildren(index *oci.Manifest) []v1.Descriptor {
	var carried []v1.Descriptor
	for _, child := range index.Children {
		if !it.LeftOut[child.Digest] {
			carried = append(carried, child)
		}
	}
	return carried
}

// checkSizes compares what the manifests say with the bundle's table of contents, from the root down.
func (it *Item) checkSizes() error {
	for _, manifest := range slices.Backward(it.Manifests) {
		for _, part := range slices.Backward(slices.Concat(manifest.Children, manifest.Blobs)) {
			if entry, listed := it.Bundle.Entry(part.Digest); listed && entry.Size != part.Size {
				return fmt.Errorf("its manifest gives %s %d bytes, and %s has %d",
					oci.Short(part.Digest), part.Size, it.Bundle.Name, entry.Size)
			}
		}
	}
	return nil
}

// Root returns the manifest that the item's digest names, once Read has succeeded.
func (it *Item) Root() *oci.Manifest { return it.Manifests[len(it.Manifests)-1] }

// Children returns the manifests under Root.
func (it *Item) Children() []*oci.Manifest { return it.Manifests[:len(it.Manifests)-1] }

// Damaged is the error for an image, a chart or a file that a bundle cannot give whole.
func Damaged(name string, cause error) error {
	return hint.Errorf("%s is damaged: %w", name, cause).
		WithDefaultFix("copy the bundle again, " +
			"or load the rest and repair it with 'airgap inventory' and 'airgap bundle --since'")
}

// LacksBlob is Damaged for a blob that a bundle neither holds nor leaves to its base.
func LacksBlob(name string, bundle *archive.Reader, blob digest.Digest) error {
	return Damaged(name, fmt.Errorf("%s lacks its blob %s", bundle.Name, oci.Short(blob)))
}

// KeepsDigest reports whether an image must keep its digest whatever the platforms: something refers to it by that.
func KeepsDigest(need record.Need) bool {
	for _, role := range need.Roles {
		if role.Kind == record.RoleRelease || role.Kind == record.RoleMember {
			return true
		}
	}
	return need.Ref.Digest != ""
}
