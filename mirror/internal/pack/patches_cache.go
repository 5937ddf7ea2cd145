package pack

import (
	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/cache"
)

// layerCache keeps the layers that were patched, since they are the bases of the next update and no bundle holds them.
// It keeps the patches too, so that a run which was interrupted goes on where it stopped.
type layerCache struct{ layers, patches cache.Dir }

func newLayerCache(dir cache.Dir) layerCache {
	return layerCache{layers: dir.Sub("layers"), patches: dir.Sub("patches-1")}
}

func (c layerCache) keep(layer digest.Digest, data []byte) {
	if !c.layers.Use(layer.Encoded()) {
		c.layers.Write(layer.Encoded(), data)
	}
}

// sourcesOf returns the layer's file, if there is one.
func (c layerCache) sourcesOf(layer digest.Digest) []blobSource {
	if !c.layers.Use(layer.Encoded()) {
		return nil
	}
	return []blobSource{fileSource{path: c.layers.Path(layer.Encoded())}}
}

// readable returns a blob that is looked for in the cache before its sources.
func (c layerCache) readable(blob digest.Digest, size int64, sources []blobSource) readable {
	return readable{digest: blob, size: size, sources: append(c.sourcesOf(blob), sources...)}
}

func patchName(base, layer digest.Digest) string { return base.Encoded() + "-" + layer.Encoded() }

// keepPatch takes one that has been checked. Its hash goes beside it.
func (c layerCache) keepPatch(base, layer digest.Digest, patch []byte) {
	c.patches.Write(patchName(base, layer), patch)
	c.patches.Write(patchName(base, layer)+".digest", []byte(digest.FromBytes(patch)))
}

// patch returns nil if there is none that is whole.
func (c layerCache) patch(base, layer digest.Digest) []byte {
	patch := c.patches.Read(patchName(base, layer))
	if string(c.patches.Read(patchName(base, layer)+".digest")) != digest.FromBytes(patch).String() {
		return nil
	}
	return patch
}
