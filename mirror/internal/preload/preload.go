// Package preload takes images out of bundles for a node to import, with no registry between them.
package preload

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Choice says which images to take. Each field may be zero.
type Choice struct {
	Only     []string
	Platform record.Platform
	Mapping  *ref.Mapping
}

// Plan is an archive that has still to be written.
type Plan struct {
	// Taken and Skipped are source names. A node of the platform cannot run the skipped ones.
	Taken, Skipped []ref.Ref

	choice    Choice
	bundles   store.Set
	images    []local.Image
	manifests map[digest.Digest]*oci.Manifest
	blobs     map[digest.Digest]ref.Ref // with an image that needs it
}

// New reads only manifests, so the bundles may be pipes.
func New(ctx context.Context, bundles store.Set, choice Choice) (*Plan, error) {
	items, err := choose(bundles, choice.Only)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		choice:    choice,
		bundles:   bundles,
		manifests: map[digest.Digest]*oci.Manifest{},
		blobs:     map[digest.Digest]ref.Ref{},
	}
	for _, item := range items {
		if err := p.add(ctx, item); err != nil {
			return nil, err
		}
	}
	if len(p.Taken) == 0 {
		return nil, hint.Errorf("there is no image that such a node can run").
			WithFix("'airgap inspect' lists the images and their platforms")
	}
	if choice.Mapping != nil {
		return p, choice.Mapping.Check(p.Taken)
	}
	return p, nil
}

// choose returns the newest image of each name that matches, sorted. Each pattern must match one.
func choose(bundles store.Set, only []string) ([]*store.Item, error) {
	if len(only) == 0 {
		only = []string{"*"}
	}
	chosen := map[ref.Ref]*store.Item{}
	for _, pattern := range only {
		matching := matchingItems(bundles, glob.New(pattern))
		if len(matching) == 0 {
			return nil, hint.Errorf("no bundled image matches %q", pattern).
				WithFix("write the full source name, as 'airgap inspect' lists it; * stands for any text")
		}
		maps.Copy(chosen, matching)
	}
	var items []*store.Item
	for _, name := range slices.SortedFunc(maps.Keys(chosen), ref.Compare) {
		items = append(items, chosen[name])
	}
	return items, checkNoneAbsent(bundles.Records(), glob.New(only...))
}

func matches(patterns glob.Set, name ref.Ref) bool {
	return patterns.Match(name.String(), name.Repository())
}

func matchingItems(bundles store.Set, patterns glob.Set) map[ref.Ref]*store.Item {
	items := map[ref.Ref]*store.Item{}
	for _, bundle := range bundles {
		for _, item := range store.Items(bundle) {
			if item.Image != nil && matches(patterns, item.Source) {
				items[item.Source] = item
			}
		}
	}
	return items
}

func checkNoneAbsent(records record.Set, patterns glob.Set) error {
	for _, rec := range records {
		for _, wanted := range rec.Absent {
			absent, isAbsent := records.Absent(wanted.Ref)
			if isAbsent && !absent.Likely && matches(patterns, absent.Ref) {
				return hint.Errorf("the bundle was made without %s: %s", absent.Ref, absent.Reason).
					WithFix("bundle it, or choose the others with --only")
			}
		}
	}
	return nil
}

// Write passes through the bundles once.
func (p *Plan) Write(ctx context.Context, out io.Writer) error {
	writer, err := local.NewWriter(out, p.images)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.manifests)) {
		if err := writer.AddManifest(p.manifests[name]); err != nil {
			return err
		}
	}
	isWanted := func(blob digest.Digest) bool { return p.blobs[blob] != ref.Ref{} }
	visit := func(ctx context.Context, blob digest.Digest, content *archive.Content, err error) error {
		if err == nil {
			err = copyBlob(ctx, writer, blob, content)
		}
		if _, isDamaged := errors.AsType[*archive.Damage](err); isDamaged {
			return store.Damaged(p.blobs[blob].String(), err)
		}
		return err
	}
	if err := p.bundles.EachBlob(ctx, 1, isWanted, visit); err != nil {
		return err
	}
	return writer.Close()
}

func copyBlob(ctx context.Context, writer *local.Writer, blob digest.Digest, content *archive.Content) error {
	out, err := writer.StartBlob(blob, content.Size)
	if err != nil {
		return err
	}
	return content.CopyTo(ctx, out)
}
