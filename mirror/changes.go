package mirror

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Change is a name that a bundle adds, no longer has, or gives another digest.
type Change struct {
	Ref  string `json:"ref"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Changes is how a bundle differs from a base, in its images, charts and files.
type Changes struct {
	Added   []Change `json:"added"`
	Removed []Change `json:"removed"`
	Moved   []Change `json:"moved"`
	// Attachments are listed only for the images that both have.
	Attachments []AttachmentChange `json:"attachments,omitempty"`
}

// Compare returns what rec changes. Against an inventory, names that the record lacks are given as the site has them.
func (b *Base) Compare(rec *record.Record) (*Changes, error) {
	before := map[string]string{}
	images := map[ref.Ref]record.Image{}
	for _, old := range b.Records() {
		maps.Copy(before, pack.DigestsByName(old))
		for _, image := range old.Images {
			images[image.Ref] = image
		}
	}
	for _, inventory := range b.inventories {
		mapping, err := ref.NewMapping(inventory.Registry, inventory.Layout, inventory.Map...)
		if err != nil {
			return nil, fmt.Errorf("the inventory is not valid: %w", err)
		}
		maps.Copy(before, inventory.digestsByName(mapping, rec))
		maps.Copy(images, inventory.images(mapping, rec))
	}
	changes := compareDigests(before, pack.DigestsByName(rec))
	changes.Attachments = compareAttachments(images, rec)
	return changes, nil
}

// predecessors returns what a delta against the base follows.
func (b *Base) predecessors(delta *record.Record) ([]string, error) {
	var follows []string
	for _, earlier := range b.content.Records {
		follows = append(follows, earlier.ID())
		follows = append(follows, earlier.Follows...)
	}
	// An inventory does not say which bundles have filled the registry, but it has the digests that they brought.
	site := &Base{inventories: b.inventories}
	changes, err := site.Compare(delta)
	if err != nil {
		return nil, err
	}
	for _, move := range changes.Moved {
		follows = append(follows, record.Version(move.Ref, move.From))
	}
	slices.Sort(follows)
	return slices.Compact(follows), nil
}

func compareDigests(before, after map[string]string) *Changes {
	changes := &Changes{Added: []Change{}, Removed: []Change{}, Moved: []Change{}}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		change := Change{Ref: name, From: before[name], To: after[name]}
		if change.From == "" {
			changes.Added = append(changes.Added, change)
		} else if change.From != change.To {
			changes.Moved = append(changes.Moved, change)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == "" {
			changes.Removed = append(changes.Removed, Change{Ref: name, From: before[name]})
		}
	}
	return changes
}

// digestsByName returns the site's images under the names that rec has for them, and the others under the site's.
func (i *Inventory) digestsByName(mapping *ref.Mapping, rec *record.Record) map[string]string {
	tags := i.imageTags(mapping)
	unclaimed := maps.Clone(tags)
	digests := map[string]string{}

	items, _ := store.AssignNames(mapping, store.RecordItems(rec)) // a name that cannot be mapped is not in the site
	for _, item := range items {
		for _, tag := range item.Tags {
			inSite := tags[item.Tagged(tag)]
			delete(unclaimed, item.Tagged(tag))
			switch {
			case item.Image != nil && inSite != "":
				digests[item.Name] = inSite
			case item.Chart != nil && inSite == item.Chart.Manifest:
				digests[item.Chart.File().Name] = item.Chart.Digest
			}
		}
	}
	for name, inSite := range unclaimed {
		digests[name.String()] = inSite
	}
	return digests
}

// imageTags returns the digest of each tag, but for those of signatures, of referrers and of airgap's own mark.
func (i *Inventory) imageTags(mapping *ref.Mapping) map[ref.Ref]string {
	tags := map[ref.Ref]string{}
	for _, repository := range i.Repositories {
		if repository.Path == mapping.SparseMark().Path {
			continue
		}
		for tag, tagged := range repository.Tags {
			if !strings.HasPrefix(tag, "sha256-") {
				tags[ref.Ref{Host: mapping.Host(), Path: repository.Path, Tag: tag}] = tagged
			}
		}
	}
	return tags
}
