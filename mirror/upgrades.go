package mirror

// This file sums up changes by repository, as people speak of an upgrade.

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// chartFile splits the name of a chart's file before its version.
var chartFile = regexp.MustCompile(`^(charts/.+?)-(v?\d+\.\d+.*)\.tgz$`)

// Upgrades returns an entry for each repository, chart and file of the bundle or the base. The changed ones come first.
// changes are what Compare has given for the bundle.
func (b *Base) Upgrades(ctx context.Context, bundle *Bundle, changes *Changes) ([]record.Upgrade, error) {
	u := upgrades{byRepository: map[string]*record.Upgrade{}, sources: b.sourceRepositories(bundle.Record)}
	u.addChanges(changes, pack.DigestsByName(bundle.Record))

	parts, err := u.partsOf(ctx, bundle)
	if err != nil {
		return nil, err
	}
	uncounted := bundle.crossingSizes()
	list := []record.Upgrade{}
	for _, upgrade := range u.sorted() {
		// In a site, a chart has two names.
		upgrade.From = slices.Compact(slices.Sorted(slices.Values(upgrade.From)))
		slices.Sort(upgrade.To)
		for _, part := range parts[upgrade] {
			upgrade.Bytes += uncounted[part]
			delete(uncounted, part)
		}
		list = append(list, *upgrade)
	}
	return list, nil
}

// upgrades is one call of Upgrades.
type upgrades struct {
	byRepository map[string]*record.Upgrade
	sources      map[string]string // of the repositories in a site
}

func (u upgrades) sorted() []*record.Upgrade {
	var changed, unchanged []*record.Upgrade
	for _, repository := range slices.Sorted(maps.Keys(u.byRepository)) {
		if upgrade := u.byRepository[repository]; upgrade.Change == record.Unchanged {
			unchanged = append(unchanged, upgrade)
		} else {
			changed = append(changed, upgrade)
		}
	}
	return append(changed, unchanged...)
}

// find returns the entry that an image or a file belongs to, and its version.
func (u upgrades) find(name string) (*record.Upgrade, string) {
	repository, version := name, ""
	if chart := chartFile.FindStringSubmatch(name); chart != nil {
		repository, version = chart[1], chart[2]
	} else if image, err := ref.Parse(name); err == nil && image.String() == name {
		repository = cmp.Or(u.sources[image.Repository()], image.Repository())
		version = image.Tag
		if image.Digest != "" {
			version = withDigest(image.Tag, image.Digest)
		}
	}
	if u.byRepository[repository] == nil {
		u.byRepository[repository] = &record.Upgrade{Repository: repository, Change: record.Unchanged}
	}
	return u.byRepository[repository], version
}

func withDigest(version, contentDigest string) string {
	if version == "" {
		return oci.Short(contentDigest)
	}
	return version + "@" + oci.Short(contentDigest)
}

// addChanges takes the digest of each name that the bundle has.
func (u upgrades) addChanges(changes *Changes, now map[string]string) {
	for _, change := range changes.Removed {
		upgrade, version := u.find(change.Ref)
		upgrade.From = append(upgrade.From, cmp.Or(version, oci.Short(change.From)))
		upgrade.Change = record.Removed
	}
	for _, change := range changes.Added {
		upgrade, version := u.find(change.Ref)
		upgrade.To = append(upgrade.To, cmp.Or(version, oci.Short(change.To)))
		upgrade.Change = record.Added
		if upgrade.From != nil {
			upgrade.Change = record.Changed
		}
		delete(now, change.Ref)
	}
	for _, change := range changes.Moved {
		upgrade, version := u.find(change.Ref)
		upgrade.From = append(upgrade.From, withDigest(version, change.From))
		upgrade.To = append(upgrade.To, withDigest(version, change.To))
	}
	// A repository with a name that both have has neither come nor gone.
	for name := range now {
		if upgrade, _ := u.find(name); upgrade.From != nil || upgrade.To != nil {
			upgrade.Change = record.Changed
		}
	}
}

// partsOf returns the manifests and blobs of each entry.
func (u upgrades) partsOf(ctx context.Context, bundle *Bundle) (map[*record.Upgrade][]digest.Digest, error) {
	parts := map[*record.Upgrade][]digest.Digest{}
	fileNames := map[string]string{} // by digest
	for _, file := range bundle.Record.Carried() {
		upgrade, _ := u.find(file.Name)
		parts[upgrade] = append(parts[upgrade], digest.Digest(file.Digest))
		fileNames[file.Digest] = file.Name
	}

	var owner *record.Upgrade // attachments follow their image or chart
	for _, item := range store.Items(bundle.archive) {
		if item.Image != nil {
			owner, _ = u.find(item.Name)
		} else if item.Chart != nil {
			owner, _ = u.find(fileNames[item.Chart.Digest])
		}
		if err := item.Read(ctx); err != nil {
			return nil, store.Damaged(item.Name, err)
		}
		parts[owner] = slices.AppendSeq(parts[owner], maps.Keys(item.LeftOut))
		for _, manifest := range item.Manifests {
			parts[owner] = append(parts[owner], manifest.Digest)
		}
		for _, blob := range item.Blobs {
			parts[owner] = append(parts[owner], blob.Digest)
		}
	}
	return parts, nil
}

// crossingSizes returns the bytes that the bundle has for each manifest and blob. A patched layer has its patch's.
func (b *Bundle) crossingSizes() map[digest.Digest]int64 {
	sizes := map[digest.Digest]int64{}
	for _, entry := range b.archive.Entries {
		sizes[entry.Digest] = entry.Size
	}
	for _, patch := range b.Record.Patches {
		sizes[digest.Digest(patch.Layer)] = patch.Size
	}
	return sizes
}

// sourceRepositories returns the name that rec has for each repository that it would fill in an inventory's site.
func (b *Base) sourceRepositories(rec *record.Record) map[string]string {
	sources := map[string]string{}
	for _, inventory := range b.inventories {
		mapping, err := ref.NewMapping(inventory.Registry, inventory.Layout, inventory.Map...)
		if err != nil {
			continue // Compare has refused it
		}
		items, _ := store.AssignNames(mapping, store.RecordItems(rec)) // the site has no name that cannot be mapped
		for _, item := range items {
			if item.Image != nil {
				sources[item.Target.Repository()] = item.Source.Repository()
			} else if item.Chart != nil {
				sources[item.Target.Repository()] = "charts/" + item.Chart.Name
			}
		}
	}
	return sources
}
