package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Audit is the result of hashing every manifest and blob in a set. It tells which images and files are complete.
type Audit struct {
	// Damage has an error for each entry that is not what its bundle says.
	Damage []error

	bundles Set
	meter   *progress.Meter
	omitted map[digest.Digest][]record.Omitted
	// reliedOn are the omitted blobs that the checks so far have let pass.
	reliedOn map[digest.Digest]record.Omitted

	mu      sync.Mutex
	sound   map[digest.Digest]bool
	damaged map[digest.Digest]error
}

// Audit hashes everything in the bundles, and the layers that their patches make of bases among them.
// report may be nil. It fails only if the hashing cannot be finished.
func (s Set) Audit(ctx context.Context, report progress.Func) (*Audit, error) {
	if err := s.RebuildAll(ctx); err != nil {
		return nil, err
	}
	audit := &Audit{
		bundles:  s,
		meter:    progress.NewMeter(s.contentSize(), report),
		omitted:  s.Omitted(),
		reliedOn: map[digest.Digest]record.Omitted{},
		sound:    map[digest.Digest]bool{},
		damaged:  map[digest.Digest]error{},
	}
	for _, bundle := range s {
		if err := bundle.Each(ctx, runtime.GOMAXPROCS(0), everyEntry, audit.hash); err != nil {
			return nil, err
		}
	}
	return audit, nil
}

// IsIntact reports whether every manifest and blob in a bundle has its digest. It stops at the first that has not.
func IsIntact(ctx context.Context, bundle *archive.Reader) bool {
	hash := func(ctx context.Context, _ archive.Entry, content *archive.Content, damage error) error {
		if damage != nil {
			return damage
		}
		return content.CopyTo(ctx, io.Discard)
	}
	return bundle.Each(ctx, runtime.GOMAXPROCS(0), everyEntry, hash) == nil
}

func everyEntry(archive.Entry) bool { return true }

func (s Set) contentSize() int64 {
	var size int64
	for _, bundle := range s {
		for _, entry := range bundle.AllEntries() {
			size += entry.Size
		}
	}
	return size
}

func (a *Audit) hash(ctx context.Context, entry archive.Entry, content *archive.Content, damage error) error {
	if damage == nil {
		content.OnRead = a.meter.Add
		damage = content.CopyTo(ctx, io.Discard)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if damage == nil {
		a.sound[entry.Digest] = true
	} else {
		a.damaged[entry.Digest] = damage
		a.Damage = append(a.Damage, damage)
	}
	return ctx.Err()
}

// Hashed returns how many bytes were read.
func (a *Audit) Hashed() int64 { return a.meter.Done() }

// CheckItem returns the first reason why an image, an attachment or a chart is not complete.
func (a *Audit) CheckItem(ctx context.Context, item *Item) error {
	if err := item.Read(ctx); err != nil {
		return Damaged(item.Name, err)
	}
	for child := range item.LeftOut {
		if damage := a.damaged[child]; damage != nil {
			return Damaged(item.Name, damage)
		}
	}
	// Every blob is checked, so that ReliedOn is whole.
	var first error
	for _, blob := range item.Blobs {
		err := a.CheckBlob(item.Name, item.Bundle, blob.Digest)
		if first == nil {
			first = err
		}
	}
	return first
}

// CheckBlob checks a blob that the image or file called name, in the given bundle, needs.
// Deltas alone may rely on blobs that are elsewhere; given with a whole bundle, they may not.
func (a *Audit) CheckBlob(name string, bundle *archive.Reader, blob digest.Digest) error {
	patch, isPatched := a.bundles.PatchFor(blob)
	if !isPatched || a.bundles.BundleWith(blob) != nil {
		return a.checkStored(name, bundle, blob)
	}
	// Its base is elsewhere, so only the patch itself can be checked.
	return cmp.Or(
		a.checkStored(name, patch.Bundle, digest.Digest(patch.Digest)),
		a.checkStored(name, patch.Bundle, digest.Digest(patch.Base)),
	)
}

func (a *Audit) checkStored(name string, bundle *archive.Reader, blob digest.Digest) error {
	switch {
	case a.sound[blob]:
		return nil
	case a.damaged[blob] != nil:
		return Damaged(name, a.damaged[blob])
	case a.omitted[blob] == nil:
		return LacksBlob(name, bundle, blob)
	case a.bundles.allAreDeltas():
		a.reliedOn[blob] = a.omitted[blob][0]
		return nil
	}
	const format = "%s needs the blob %s, which the delta %s leaves out and none of these bundles holds"
	return hint.Errorf(format, name, oci.Short(blob), bundle.Name).
		WithFix("give every bundle back to the base of that delta")
}

func (s Set) allAreDeltas() bool {
	for _, bundle := range s {
		if len(bundle.Record.Omitted) == 0 {
			return false
		}
	}
	return true
}

// ReliedOn returns the blobs that the checked items need and that the site must have already, by digest.
func (a *Audit) ReliedOn() []record.Omitted {
	var blobs []record.Omitted
	for _, blob := range slices.Sorted(maps.Keys(a.reliedOn)) {
		blobs = append(blobs, a.reliedOn[blob])
	}
	return blobs
}

// CheckFrames checks the bytes of each bundle that no digest covers.
func (s Set) CheckFrames() error {
	var errs []error
	for _, bundle := range s {
		errs = append(errs, bundle.CheckFrame())
	}
	return errors.Join(errs...)
}
