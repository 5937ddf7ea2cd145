package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const inventoryFormat = 1

// Inventory is what a site's registry really holds. ReadBase reads it back.
type Inventory struct {
	Format       int          `json:"inventory"`
	Registry     string       `json:"registry"`
	Layout       ref.Layout   `json:"layout"`
	Map          []string     `json:"map,omitempty"`
	Repositories []Repository `json:"repositories"`
}

// Repository is a repository in an Inventory.
type Repository struct {
	Path string            `json:"path"`
	Tags map[string]string `json:"tags"` // to digests
	// Blobs are the digests and sizes of the blobs that the registry has confirmed. Each is under one repository.
	Blobs map[string]int64 `json:"blobs,omitempty"`
}

// TakeInventory walks every tag of the repositories under the mapping, and confirms each blob. The repositories
// are those of the given bundles, or if there are none, those in the registry's catalog.
func TakeInventory(ctx context.Context, client *Client, mapping *ref.Mapping, bundles record.Set) (*Inventory, error) {
	paths, err := sitePaths(ctx, client, mapping, bundles)
	if err != nil {
		return nil, err
	}
	inventory := &Inventory{Format: inventoryFormat, Registry: mapping.Registry(), Layout: mapping.Layout(), Map: mapping.Overrides(), Repositories: []Repository{}}
	var mu sync.Mutex
	found := map[string]*Repository{}
	claims := map[digest.Digest][]*Repository{}
	sizes := map[digest.Digest]int64{}
	err = inParallel(ctx, client.registry.Jobs(), paths, func(ctx context.Context, path string) error {
		name := ref.Ref{Host: mapping.Host(), Path: path}
		tags, err := client.Tags(ctx, name)
		if err != nil {
			return unlessGone(err)
		}
		repository := &Repository{Path: path, Tags: map[string]string{}, Blobs: map[string]int64{}}
		return inParallel(ctx, perImage, tags, func(ctx context.Context, tag string) error {
			site := client.source(name)
			root, err := site.Manifest(ctx, tag)
			if err != nil {
				return about(name.Repository()+":"+tag, unlessGone(err))
			}
			return about(name.Repository()+":"+tag, oci.WalkDigests(root.Digest, func(d digest.Digest) (*oci.Manifest, error) {
				if d == root.Digest {
					return root, nil
				}
				m, err := site.Manifest(ctx, d.String())
				return m, unlessGone(err)
			}, func(m *oci.Manifest) {
				mu.Lock()
				defer mu.Unlock()
				found[path], repository.Tags[tag] = repository, root.Digest.String()
				for _, blob := range m.Blobs {
					claims[blob.Digest], sizes[blob.Digest] = append(claims[blob.Digest], repository), blob.Size
				}
			}))
		})
	})
	if err != nil {
		return nil, err
	}
	err = inParallel(ctx, client.registry.Jobs(), slices.Collect(maps.Keys(claims)), func(ctx context.Context, d digest.Digest) error {
		for _, repository := range slices.Compact(slices.SortedFunc(slices.Values(claims[d]), func(a, b *Repository) int { return strings.Compare(a.Path, b.Path) })) {
			has, err := hasBlob(ctx, client.registry.Repository(mapping.Host(), repository.Path), d, sizes[d])
			if has {
				mu.Lock()
				repository.Blobs[d.String()] = sizes[d]
				mu.Unlock()
			}
			if has || err != nil {
				return err
			}
		}
		return nil
	})
	for _, path := range slices.Sorted(maps.Keys(found)) {
		inventory.Repositories = append(inventory.Repositories, *found[path])
	}
	return inventory, err
}

// unlessGone drops an error that only shows something not to be there, or not to be usable.
func unlessGone(err error) error {
	if errors.Is(err, ErrNotFound) || !errors.As(err, new(*registry.Error)) && !errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// hasBlob takes a refusal for a no: Artifactory and Harbor answer 403 or 401 for what they lack.
func hasBlob(ctx context.Context, repository registry.Repository, d digest.Digest, size int64) (bool, error) {
	got, err := repository.BlobSize(ctx, d)
	if registry.Refused(err) {
		return false, nil
	}
	return err == nil && (got == size || got < 0), err
}

func sitePaths(ctx context.Context, client *Client, mapping *ref.Mapping, bundles record.Set) (paths []string, err error) {
	for _, rec := range bundles {
		for _, it := range (&Bundle{Record: rec}).items() {
			if err := it.aim(mapping); err != nil {
				return nil, err
			}
			paths = append(paths, it.target.Path)
		}
	}
	if len(bundles) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(paths))), nil
	}
	paths, err = client.registry.Catalog(ctx, mapping.Host())
	if registry.Refused(err) {
		return nil, fmt.Errorf("cannot list the repositories: %s"+hintMark+"use a login that may read the catalog, or name the bundles that were loaded with --bundle", firstLine(err))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !mapping.Contains(ref.Ref{Host: mapping.Host(), Path: path}) }), err
}

// Save writes the inventory, unless the file holds it already. It reports whether the file differed.
func (i *Inventory) Save(path string) (changed bool, err error) { return saveJSON(path, i, false) }

// digests returns the site's images under the names that rec has for them, and the others under the site's names.
func (i *Inventory) digests(mapping *ref.Mapping, rec *record.Record) map[string]string {
	site := map[ref.Ref]string{}
	for _, repository := range i.Repositories {
		for tag, d := range repository.Tags {
			// The tags of signatures and referrers are not images.
			if !strings.HasPrefix(tag, "sha256-") && (repository.Path != mapping.SparseMark().Path) {
				site[ref.Ref{Host: mapping.Host(), Path: repository.Path, Tag: tag}] = d
			}
		}
	}
	all, rest := map[string]string{}, maps.Clone(site)
	items, _ := shelf{{Record: rec}}.items(mapping) // a name that cannot be mapped is not in the site
	for _, it := range items {
		for _, tag := range it.tags {
			name := it.target
			name.Tag = tag
			delete(rest, name)
			switch d := site[name]; {
			case it.image != nil && d != "":
				all[it.name] = d
			case it.chart != nil && d == it.chart.Manifest:
				all[it.chart.File().Name] = it.chart.Digest
			}
		}
	}
	for name, d := range rest {
		all[name.String()] = d
	}
	return all
}
