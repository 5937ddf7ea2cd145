package archive

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/opencontainers/go-digest"
	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/scratch"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Reader is an open bundle whose head has been read and checked.
type Reader struct {
	Name     string
	Record   *record.Record
	Contents []byte
	Key      string  // the fingerprint that a signed bundle claims
	Entries  []Entry // the manifests, then the blobs
	Size     int64   // that it should have
	// Short is set if the file ends early. What comes before the end can be read.
	Short error
	// BadVolumes names each volume that is missing or is plainly not the right one.
	BadVolumes error

	signature []byte
	head      []Entry
	byDigest  map[digest.Digest]int // the place in Entries
	manifests sync.Map              // those that have been parsed, by digest
	volumes   *volumes              // nil for a stream
	stream    *stream               // nil for files
	tap       *frameTap             // nil for files
	trusted   bool                  // CheckSignature has passed
	repacked  bool                  // the offsets come from the tar's headers, and not from the plan
	closer    io.Closer

	kept      sync.Map // of keptBlob, by digest
	scratch   scratch.Space
	isSpooled bool
}

// Close closes the files that Open opened.
func (r *Reader) Close() error {
	r.kept.Clear()
	r.scratch.Close()
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Seekable reports whether Open can give any blob at any time.
func (r *Reader) Seekable() bool { return r.stream == nil || r.isSpooled }

func (r *Reader) isSplit() bool { return r.volumes != nil && r.volumes.isSplit() }

// Volumes returns the names of a split bundle's volumes.
func (r *Reader) Volumes() []string {
	if !r.isSplit() {
		return nil
	}
	var names []string
	for i := range r.volumeCount() {
		names = append(names, r.volumes.name(i))
	}
	return names
}

// volumeCount returns how many volumes there should be.
func (r *Reader) volumeCount() int { return min(r.volumes.count(r.Size), MaxVolumes) }

// Entry returns what the table of contents says of a manifest or a blob.
func (r *Reader) Entry(d digest.Digest) (Entry, bool) {
	if kept, isKept := r.keptBlob(d); isKept {
		return Entry{Kind: Blob, Digest: d, Size: kept.size, Offset: keptOffset}, true
	}
	i, ok := r.byDigest[d]
	if !ok {
		return Entry{}, false
	}
	return r.Entries[i], true
}

// Manifest returns a manifest, checked against its digest.
func (r *Reader) Manifest(d digest.Digest) (*oci.Manifest, error) {
	if parsed, ok := r.manifests.Load(d); ok {
		return parsed.(*oci.Manifest), nil
	}
	raw, err := r.RawManifest(d)
	if err != nil {
		return nil, err
	}
	manifest, err := oci.Parse(raw, d)
	if err != nil {
		return nil, err
	}
	r.manifests.Store(d, manifest)
	return manifest, nil
}

// RawManifests returns each manifest that can be read.
func (r *Reader) RawManifests() map[digest.Digest][]byte {
	all := map[digest.Digest][]byte{}
	for _, entry := range r.Entries {
		if entry.Kind != Manifest {
			continue
		}
		if raw, err := r.RawManifest(entry.Digest); err == nil {
			all[entry.Digest] = raw
		}
	}
	return all
}

// RawManifest is Manifest without the parsing, and keeps nothing in memory.
func (r *Reader) RawManifest(d digest.Digest) ([]byte, error) {
	if r.stream != nil {
		if err := r.stream.loadManifests(); err != nil {
			return nil, err
		}
	}
	if entry, ok := r.Entry(d); !ok || entry.Kind != Manifest {
		return nil, r.lost(d)
	}
	content, err := r.Open(d)
	if err != nil {
		return nil, err
	}
	raw := make([]byte, content.Size)
	if _, err := content.ReadAt(raw, 0); err != nil {
		return nil, err
	}
	return raw, nil
}

// Open returns a manifest or a blob. Of a stream, it can return only manifests.
func (r *Reader) Open(d digest.Digest) (*Content, error) {
	entry, ok := r.Entry(d)
	if !ok {
		return nil, r.lost(d)
	}
	if kept, isKept := r.keptBlob(d); isKept {
		if kept.damage != nil {
			return nil, kept.damage
		}
		return r.content(entry, bytes.NewReader(kept.data)), nil
	}
	if entry.Data != nil {
		return r.content(entry, bytes.NewReader(entry.Data)), nil
	}
	if entry.Offset == 0 || r.stream != nil {
		return nil, r.lost(d)
	}
	return r.content(entry, io.NewSectionReader(r.volumes, entry.Offset, entry.Size)), nil
}

func (r *Reader) content(entry Entry, raw io.ReaderAt) *Content {
	return NewContent(entry.Digest, entry.Size, raw, r.Name)
}

func (r *Reader) lost(d digest.Digest) error {
	return &Damage{Digest: d, Bundle: r.Name, How: "is missing or cut off"}
}

// Visitor is given an entry with either its content or its damage.
type Visitor func(ctx context.Context, entry Entry, content *Content, damage error) error

// Each calls visit for the wanted entries, largest blobs first, up to jobs at a time. An error from visit ends it.
// A stream can be gone through once.
func (r *Reader) Each(ctx context.Context, jobs int, want func(Entry) bool, visit Visitor) error {
	if !r.Seekable() {
		return r.stream.each(ctx, jobs, want, visit)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for _, entry := range r.AllEntries() {
		if want(entry) && groupCtx.Err() == nil {
			group.Go(func() error { return r.openAndVisit(groupCtx, entry, visit) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *Reader) openAndVisit(ctx context.Context, entry Entry, visit Visitor) error {
	content, damage := r.Open(entry.Digest)
	return visit(ctx, entry, content, damage)
}

// Matches reports whether the bundle has the given layout and is split in the given way. It hashes no blob.
func (r *Reader) Matches(layout *Layout, split int64) bool {
	if !r.followsPlan() || r.Size != layout.Size {
		return false
	}
	sameHead := bytes.Equal(r.Contents, layout.Contents) && bytes.Equal(r.signature, layout.signature())
	if !sameHead || r.CheckFrame() != nil {
		return false
	}
	if split == 0 {
		return !r.isSplit()
	}
	return r.isSplit() && r.volumes.isCompleteSet(layout.Size, split)
}
