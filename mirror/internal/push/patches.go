package push

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// planRebuild finds the base of each layer that the registry lacks and that a patch makes. Such an upload gets the
// patch's bundle, which will hold the layer. One whose base is nowhere counts as left to the delta's base.
func (p *pusher) planRebuild(ctx context.Context, uploads map[digest.Digest]*blobUpload) (*store.Rebuild, error) {
	isAtHand := func(blob digest.Digest) bool { return uploads[blob].isAvailable() }
	lacking := slices.DeleteFunc(slices.Sorted(maps.Keys(uploads)), isAtHand)
	rebuild, err := p.bundles.PlanRebuild(ctx, lacking, p.findBase)
	if err != nil {
		return nil, err
	}
	for _, layer := range lacking {
		uploads[layer].missingBase = rebuild.Missing[layer]
		if patch, isPatched := p.bundles.PatchFor(layer); isPatched && rebuild.Missing[layer] == "" {
			uploads[layer].bundle = patch.Bundle
		}
	}
	return rebuild, nil
}

// findBase is a store.FindBase.
func (p *pusher) findBase(ctx context.Context, places []record.Omitted) (store.Opener, error) {
	if len(places) == 0 {
		return nil, nil //nolint:nilnil // it is not there
	}
	blob := v1.Descriptor{Digest: digest.Digest(places[0].Digest), Size: places[0].Size}
	base := &blobUpload{blob: blob, omitted: places}
	if err := p.findElsewhere(ctx, base, ""); err != nil || base.from == "" {
		return nil, err
	}
	return func(ctx context.Context) (io.ReadCloser, error) {
		return p.readable(base.from).Open(ctx, blob, 0, blob.Size)
	}, nil
}
