package mirror

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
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
	// Blocked are the images that the registry's policy lets nobody read. Their blobs are not listed.
	Blocked []string `json:"-"`
}

// Repository is a repository in an Inventory.
type Repository struct {
	Path string            `json:"path"`
	Tags map[string]string `json:"tags"` // to digests
	// Blobs are the digests and sizes of the blobs that the registry has confirmed. Each is under one repository.
	Blobs map[string]int64 `json:"blobs,omitempty"`
}

// Save writes the inventory, unless the file holds it already. It reports whether the file differed.
func (i *Inventory) Save(path string) (changed bool, err error) {
	if err := CheckInventoryPath(path); err != nil {
		return false, err
	}
	return saveJSON(path, i, false)
}

// CheckInventoryPath refuses a path that Save would: one that has anything but an earlier inventory.
func CheckInventoryPath(path string) error {
	output := safefile.Output{Path: path, Flag: "-o", Kind: "an inventory", IsKind: isInventory}
	if err := output.Check(nil); err != nil {
		return err
	}
	// A file with the name of a set of volumes would hide them.
	if bundle, err := Open(path); err == nil {
		_ = bundle.Close() // it was only read
		return hint.Errorf("%s is a bundle, and would be written over", path).WithFix("give -o another name")
	}
	return nil
}

func isInventory(path string) bool { return marksOf(path).Inventory > 0 }

// TakeInventory walks every tag of the repositories under the mapping, and confirms each blob. The repositories
// are those of the given bundles, or if there are none, those in the registry's catalog.
func TakeInventory(ctx context.Context, client *Client, mapping *ref.Mapping, bundles record.Set) (*Inventory, error) {
	paths, err := inventoryPaths(ctx, client, mapping, bundles)
	if err != nil {
		return nil, err
	}
	taker := &inventoryTaker{
		client:       client,
		host:         mapping.Host(),
		repositories: map[string]Repository{},
		blobs:        map[digest.Digest]*namedBlob{},
	}
	jobs := client.registry.Jobs()
	if err := parallel.Each(ctx, jobs, paths, taker.readRepository); err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, jobs, slices.Collect(maps.Values(taker.blobs)), taker.confirmBlob)

	inventory := &Inventory{
		Format:       inventoryFormat,
		Registry:     mapping.Registry(),
		Layout:       mapping.Layout(),
		Map:          mapping.Overrides(),
		Repositories: []Repository{},
		Blocked:      slices.Sorted(slices.Values(taker.blocked)),
	}
	for _, path := range slices.Sorted(maps.Keys(taker.repositories)) {
		inventory.Repositories = append(inventory.Repositories, taker.repositories[path])
	}
	return inventory, err
}

func inventoryPaths(ctx context.Context, client *Client, mapping *ref.Mapping, bundles record.Set) ([]string, error) {
	if len(bundles) == 0 {
		return remote.Catalog(ctx, client.registry, mapping)
	}
	paths := map[string]bool{}
	for _, rec := range bundles {
		for _, item := range store.RecordItems(rec) {
			repository, err := item.RepositoryIn(mapping)
			if err != nil {
				return nil, err
			}
			paths[repository.Path] = true
		}
		for _, chart := range rec.Charts {
			if short, err := mapping.Chart(chart.Name, chart.Tag()); err == nil {
				paths[short.Path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

// inventoryTaker is one call of TakeInventory.
type inventoryTaker struct {
	client *Client
	host   string

	mu           sync.Mutex
	repositories map[string]Repository // by path; only those that have a usable tag
	blobs        map[digest.Digest]*namedBlob
	blocked      []string
}

// namedBlob is a blob that manifests name, and that the registry may or may not still have.
type namedBlob struct {
	v1.Descriptor
	paths map[string]bool // of the repositories with those manifests
}

func (t *inventoryTaker) readRepository(ctx context.Context, path string) error {
	repository := ref.Ref{Host: t.host, Path: path}
	tags, err := t.client.Tags(ctx, repository)
	if err != nil {
		return remote.UnlessGone(err)
	}
	return parallel.Each(ctx, parallel.PerImage, tags, func(ctx context.Context, tag string) error {
		name := remote.WithVersion(repository, tag)
		err := t.readTag(ctx, name)
		if errors.Is(err, registry.ErrBlocked) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.blocked = append(t.blocked, name.String())
			return nil
		}
		return failure.About(name.String(), err)
	})
}

func (t *inventoryTaker) readTag(ctx context.Context, name ref.Ref) error {
	repository := t.client.source.Uncached(name)
	root, err := repository.Manifest(ctx, name.Tag)
	if err != nil {
		return remote.UnlessGone(err)
	}
	t.addTag(name, root.Digest)
	return oci.Walk(ctx, lenientRepository{repository}, root, oci.AllChildren, func(manifest *oci.Manifest) error {
		t.addBlobs(name.Path, manifest.Blobs)
		return nil
	})
}

func (t *inventoryTaker) addTag(name ref.Ref, tagged digest.Digest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	repository, ok := t.repositories[name.Path]
	if !ok {
		repository = Repository{Path: name.Path, Tags: map[string]string{}, Blobs: map[string]int64{}}
		t.repositories[name.Path] = repository
	}
	repository.Tags[name.Tag] = tagged.String()
}

func (t *inventoryTaker) addBlobs(path string, blobs []v1.Descriptor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, blob := range blobs {
		if t.blobs[blob.Digest] == nil {
			t.blobs[blob.Digest] = &namedBlob{Descriptor: blob, paths: map[string]bool{}}
		}
		t.blobs[blob.Digest].paths[path] = true
	}
}

// confirmBlob lists a blob under the first repository that really has it.
func (t *inventoryTaker) confirmBlob(ctx context.Context, blob *namedBlob) error {
	for _, path := range slices.Sorted(maps.Keys(blob.paths)) {
		site := remote.Repository{Repository: t.client.registry.Repository(t.host, path)}
		has, err := site.HasBlob(ctx, blob.Descriptor)
		if err != nil {
			return err
		}
		if has {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.repositories[path].Blobs[blob.Digest.String()] = blob.Size
			return nil
		}
	}
	return nil
}

// lenientRepository gives an empty manifest for one that is gone, as a child of a sparse or collected index is.
type lenientRepository struct {
	oci.Repository
}

func (r lenientRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	manifest, err := r.Repository.Manifest(ctx, tagOrDigest)
	if err != nil {
		return &oci.Manifest{}, remote.UnlessGone(err)
	}
	return manifest, nil
}
