package pack

import (
	"context"
	"errors"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Base is what a site has already, and a delta leaves out. The zero value has nothing.
type Base struct {
	// Records are those of the bundles that were added.
	Records record.Set
	// Bundles, if they are set, are those same ones, open. Patches are made against what they hold.
	Bundles store.Set

	inRegistry map[digest.Digest]record.Omitted
	// carried are the blobs that have crossed as files, which no load puts in a registry.
	carried map[digest.Digest]record.Omitted
}

// AddBlob adds a blob that the site's registry has.
func (b *Base) AddBlob(place record.Omitted) {
	if b.inRegistry == nil {
		b.inRegistry = map[digest.Digest]record.Omitted{}
	}
	b.inRegistry[digest.Digest(place.Digest)] = place
}

// AddBundle adds all that a bundle lists, the blobs that a delta leaves out included.
// Only the manifests are read, so the first volume or the start of the file is enough.
func (b *Base) AddBundle(ctx context.Context, bundle *archive.Reader) error {
	b.Records = append(b.Records, bundle.Record)
	for _, item := range store.Items(bundle) {
		if err := item.Read(ctx); err != nil {
			return errors.Join(failure.About(item.Name, err), store.Fault(bundle))
		}
		source := ""
		if item.Source.Host != "" {
			source = item.Source.Repository()
		}
		for _, blob := range item.Blobs {
			b.AddBlob(record.Omitted{Digest: blob.Digest.String(), Size: blob.Size, Source: source})
		}
	}

	if b.carried == nil {
		b.carried = map[digest.Digest]record.Omitted{}
	}
	for _, file := range bundle.Record.Carried() {
		b.carried[digest.Digest(file.Digest)] = record.Omitted{Digest: file.Digest, Size: file.Size}
	}
	return nil
}

// find reports whether a delta can leave a blob out, and where the site has it. One that is to be loaded must
// be in the site's registry, and one that is a file must have been carried as a file.
func (b *Base) find(blob *plannedBlob) (record.Omitted, bool) {
	isFile := blob.fileOrigin != ""
	isToBeLoaded := !isFile || len(blob.images) > 0

	asFile, wasCarried := b.carried[blob.digest]
	if isFile && !wasCarried {
		return record.Omitted{}, false
	}
	if place, ok := b.inRegistry[blob.digest]; ok {
		return place, true
	}
	return asFile, !isToBeLoaded
}
