package pack

// This file puts a patch in the place of each layer that is much like one of the base's.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/scratch"
	"github.com/airgap-tools/airgap/mirror/internal/delta"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// minPatched is the size below which a blob is not worth a patch, and the site's need of another blob.
	minPatched = 16 << 10
	// maxPatchShare is the part of a layer's size above which the layer itself crosses.
	maxPatchShare = 0.8
)

// patcher makes the patches of one bundle, each once, although a plan may be made again.
type patcher struct {
	*packer
	bases  *baseFinder
	layers layerCache
	// space holds the patches.
	space scratch.Space

	mu   sync.Mutex
	made map[digest.Digest]*madePatch // by the layer; nil for one that crosses whole
}

type madePatch struct {
	base record.Omitted
	data []byte
}

func (p *packer) newPatcher() *patcher {
	layers := newLayerCache(p.opts.Cache)
	bases := &baseFinder{base: p.opts.Base, source: p.source, layers: layers}
	return &patcher{packer: p, bases: bases, layers: layers, made: map[digest.Digest]*madePatch{}}
}

// replaceLayers changes a plan that leaves out the blobs of the base already.
func (p *patcher) replaceLayers(ctx context.Context, plan *plan) error {
	var layers []*plannedBlob
	var total int64
	for _, blob := range plan.blobs {
		_, isDone := p.made[blob.digest]
		if !isDone && blob.size >= minPatched && len(blob.images) > 0 && blob.fileOrigin == "" && blob.data == nil {
			layers = append(layers, blob)
			total += blob.size
		}
	}
	slices.SortFunc(layers, func(a, b *plannedBlob) int { return cmp.Compare(b.size, a.size) })
	meter := progress.NewMeter(total, p.opts.Progress)
	meter.Add(0) // shows the total
	workers := delta.Workers(delta.MakeMemory)
	err := parallel.Each(ctx, workers, layers, func(ctx context.Context, layer *plannedBlob) error {
		defer meter.Add(layer.size)
		return p.patchOrLeave(ctx, layer)
	})
	for _, digest := range slices.Sorted(maps.Keys(plan.blobs)) {
		if patch := p.made[digest]; patch != nil {
			source := bundleSource{content: bytes.NewReader(patch.data)}
			plan.putPatch(plan.blobs[digest], describeBytes("", patch.data), source, patch.base)
		}
	}
	return err
}

// patchOrLeave returns only an error that must end the run. After any other, the layer crosses whole.
func (p *patcher) patchOrLeave(ctx context.Context, layer *plannedBlob) error {
	patch, err := p.patch(ctx, layer)
	if ctx.Err() != nil || errors.Is(err, scratch.ErrNoRoom) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		p.warn(fmt.Sprintf("the layer %s of %s crosses whole: %s", oci.Short(layer.digest), layer.images[0].Ref, err))
	}
	if patch == nil {
		layer.sources = append(p.layers.sourcesOf(layer.digest), layer.sources...)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.made[layer.digest] = patch
	return nil
}

// patch returns nil for a layer that is not worth one.
func (p *patcher) patch(ctx context.Context, layer *plannedBlob) (*madePatch, error) {
	base, err := p.bases.best(ctx, layer)
	if base == nil {
		return nil, err
	}
	data := p.layers.patch(base.digest, layer.digest)
	if data == nil {
		newer := p.layers.readable(layer.digest, layer.size, layer.sources)
		if data, err = p.makeChecked(ctx, base.readable, newer); err != nil {
			return nil, err
		}
		p.layers.keepPatch(base.digest, layer.digest, data)
	}
	if float64(len(data)) > maxPatchShare*float64(layer.size) {
		return nil, nil //nolint:nilnil // it is not worth one
	}
	return &madePatch{base: base.place, data: data}, nil
}

// makeChecked makes a patch, and sees that it gives the layer.
func (p *patcher) makeChecked(ctx context.Context, base, layer readable) ([]byte, error) {
	var space scratch.Space
	defer space.Close()
	old, err := p.fetchWhole(ctx, &space, base)
	if err != nil {
		return nil, fmt.Errorf("cannot read the older layer %s: %w", oci.Short(base.digest), err)
	}
	content, err := p.fetchWhole(ctx, &space, layer)
	if err != nil {
		return nil, err
	}
	p.layers.keep(layer.digest, content)
	patch, err := p.space.Keep(func(out io.Writer) error { return delta.Make(ctx, out, old, content) })
	if err != nil || float64(len(patch)) > maxPatchShare*float64(layer.size) {
		return patch, err
	}
	return patch, store.ApplyChecked(ctx, io.Discard, old, patch, v1.Descriptor{Digest: layer.digest, Size: layer.size})
}

// fetchWhole tries each source in turn.
func (p *patcher) fetchWhole(ctx context.Context, space *scratch.Space, blob readable) (data []byte, err error) {
	for _, source := range blob.sources {
		open := func(ctx context.Context) (io.ReadCloser, error) { return source.Open(ctx, 0, blob.size, blob.size) }
		if data, err = store.KeepChecked(ctx, space, blob.digest, open); err != nil {
			continue
		}
		if source.Host() != thisHost {
			p.fetched.Add(blob.size)
		}
		break
	}
	return data, err
}

// putPatch puts a patch in the place of a layer.
func (p *plan) putPatch(layer *plannedBlob, patch v1.Descriptor, source blobSource, base record.Omitted) {
	delete(p.blobs, layer.digest)
	blob := p.addBlob(patch.Digest, patch.Size)
	blob.sources = []blobSource{source}
	blob.images = layer.images
	blob.patchOf = layer.digest
	p.record.Patches = append(p.record.Patches, record.Patch{
		Digest:    blob.digest.String(),
		Size:      blob.size,
		Base:      base.Digest,
		Layer:     layer.digest.String(),
		LayerSize: layer.size,
	})
	p.omit(base)
	for i, image := range p.record.Images {
		if slices.ContainsFunc(layer.images, func(user *resolution) bool { return user.Ref == image.Ref }) {
			p.record.Images[i].Saved += layer.size - blob.size
		}
	}
}
