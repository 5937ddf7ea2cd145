package mirror

import (
	"context"
	"encoding/json"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Base is what a site has already: what earlier bundles list, or what an inventory found.
type Base struct {
	content     pack.Base
	inventories []*Inventory
	bundles     []string                   // those that can be opened again
	files       []string                   // that it was read from, each volume included
	manifests   []map[digest.Digest][]byte // of each bundle
}

// ReadBase reads bundles and inventories. A delta stands for all that it lists, the blobs that it leaves out included.
func ReadBase(paths ...string) (*Base, error) {
	return readBase(paths, (*Base).addInventory)
}

// ReadEarlier is ReadBase that also takes locks and the output of `inspect --json`. Those list no blobs, so the result
// is only for Compare.
func ReadEarlier(paths ...string) (*Base, error) {
	return readBase(paths, (*Base).addAnyList)
}

// jsonAdder adds a file that is not a bundle.
type jsonAdder func(b *Base, path string, data []byte) error

func readBase(paths []string, addJSON jsonAdder) (*Base, error) {
	base := &Base{}
	for _, path := range paths {
		if err := base.add(path, addJSON); err != nil {
			return nil, err
		}
	}
	return base, nil
}

func (b *Base) add(path string, addJSON jsonAdder) error {
	bundle, data, err := openBundleOrJSON(path)
	if err != nil {
		return err
	}
	b.files = append(b.files, path)
	if bundle == nil {
		return addJSON(b, path, data)
	}
	defer bundle.Close()
	if bundle.archive.Seekable() {
		b.bundles = append(b.bundles, path)
	}
	b.files = append(b.files, bundle.archive.Volumes()...)
	b.manifests = append(b.manifests, bundle.archive.RawManifests())
	return b.content.AddBundle(context.Background(), bundle.archive)
}

func (b *Base) addInventory(path string, data []byte) error {
	inventory := &Inventory{}
	err := json.Unmarshal(data, inventory)
	if err != nil || inventory.Format != inventoryFormat {
		return hint.Errorf("%s is not an inventory that this airgap reads", path).
			WithFix("give an earlier bundle, or the file that 'airgap inventory' writes")
	}
	b.inventories = append(b.inventories, inventory)
	for _, repository := range inventory.Repositories {
		for blob, size := range repository.Blobs {
			b.content.AddBlob(record.Omitted{Digest: blob, Size: size, Path: repository.Path})
		}
	}
	return nil
}

func (b *Base) addAnyList(path string, data []byte) error {
	var kind jsonMarks
	_ = json.Unmarshal(data, &kind) // what is no JSON fails as a record
	switch {
	case kind.Inventory > 0:
		return b.addInventory(path, data)
	case kind.Lock > 0:
		lock := &Lock{}
		if err := lock.parse(data); err != nil {
			return unreadLock(path, err)
		}
		b.content.Records = append(b.content.Records, lock.file.Record())
		return nil
	}
	rec, err := record.Parse(data)
	if err != nil {
		return hint.Wrap(failure.About(path, err)).
			WithDefaultFix("give a bundle, an inventory, a lock, or the output of 'airgap inspect --json'")
	}
	b.content.Records = append(b.content.Records, rec)
	return nil
}

// open gives the base the bytes of its bundles, until done is called.
func (b *Base) open() (done func()) {
	for _, path := range b.bundles {
		// It has been read before. If it is gone now, the source still has the layers.
		if bundle, err := archive.Open(path); err == nil {
			b.content.Bundles = append(b.content.Bundles, bundle)
		}
	}
	return func() {
		for _, bundle := range b.content.Bundles {
			_ = bundle.Close() // it was only read
		}
		b.content.Bundles = nil
	}
}

// Records returns the records of the bundles in the base. A nil Base has none.
func (b *Base) Records() record.Set {
	if b == nil {
		return nil
	}
	return record.NewSet(b.content.Records...)
}
