package pack

// This file chooses the older layer that a patch is made against.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/delta"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// Layers are shortlisted by their names and sizes: so many of the same name, and so many of any other.
	maxNamesakes = 12
	maxStrangers = 4
	// minShare is how alike the start of a layer of another name must be.
	minShare = 0.1
	// namesakeLead is how many times as alike it must be, to beat one of the same name. Programs start with what their
	// compiler gives them all, so a stranger from the same compiler may start more alike than an older version.
	namesakeLead = 2
	// maxSizeRatio is how much larger than the other either layer may be.
	maxSizeRatio = 8
)

// readable is a blob, and the places to try for its bytes.
type readable struct {
	digest  digest.Digest
	size    int64
	sources []blobSource
}

// olderLayer is one that the site has.
type olderLayer struct {
	readable
	place record.Omitted
	// isNamesake is set if its repository's name ends as that of the new layer's does.
	isNamesake bool
}

type baseFinder struct {
	base     *Base
	source   oci.Source
	layers   layerCache
	sketches sync.Map // of functions that give a delta.Sketch, by digest
}

// best returns the older layer that starts most like a new one, or nil if none is worth a try.
func (f *baseFinder) best(ctx context.Context, layer *plannedBlob) (*olderLayer, error) {
	shortlist := f.shortlist(layer)
	if len(shortlist) == 0 {
		return nil, nil //nolint:nilnil // none is worth a try
	}
	sketch, err := f.sketch(ctx, f.layers.readable(layer.digest, layer.size, layer.sources))
	if sketch == nil {
		return nil, err
	}
	var best *olderLayer
	var bestShare float64
	var failure error
	for _, older := range shortlist {
		other, err := f.sketch(ctx, older.readable)
		if older.isNamesake && err != nil {
			failure = fmt.Errorf("cannot read the older layer %s: %w", oci.Short(older.digest), err)
		}
		share := sketch.ShareIn(other)
		isWorthATry := share >= minShare || older.isNamesake && other != nil
		if older.isNamesake {
			share *= namesakeLead
		}
		if isWorthATry && (best == nil || share > bestShare) {
			best = older
			bestShare = share
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, failure
}

// shortlist puts the namesakes first, and then those that are nearest in size.
func (f *baseFinder) shortlist(layer *plannedBlob) []*olderLayer {
	distance := func(older *olderLayer) float64 {
		return math.Abs(math.Log(float64(older.place.Size) / float64(layer.size)))
	}
	var namesakes, strangers []*olderLayer
	for _, place := range f.base.inRegistry {
		older := &olderLayer{place: place, isNamesake: isNamesake(place, layer)}
		switch {
		case distance(older) > math.Log(maxSizeRatio):
		case older.isNamesake:
			namesakes = append(namesakes, older)
		default:
			strangers = append(strangers, older)
		}
	}
	nearest := func(all []*olderLayer, count int) []*olderLayer {
		slices.SortFunc(all, func(a, b *olderLayer) int {
			return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a.place.Digest, b.place.Digest))
		})
		return all[:min(len(all), count)]
	}
	shortlist := slices.Concat(nearest(namesakes, maxNamesakes), nearest(strangers, maxStrangers))
	for _, older := range shortlist {
		sources := f.sourcesOf(older, layer)
		older.readable = f.layers.readable(digest.Digest(older.place.Digest), older.place.Size, sources)
	}
	return shortlist
}

// isNamesake allows for the flat layout, in which a site's path has dashes for slashes.
func isNamesake(place record.Omitted, layer *plannedBlob) bool {
	name := path.Base(cmp.Or(place.Source, place.Path))
	return slices.ContainsFunc(layer.images, func(image *resolution) bool {
		own := path.Base(image.Ref.Path)
		return name == own || place.Source == "" && strings.HasSuffix(name, "-"+own)
	})
}

// sourcesOf returns the base bundle that holds an older layer, and the repositories that may still have it.
func (f *baseFinder) sourcesOf(older *olderLayer, layer *plannedBlob) []blobSource {
	blob := digest.Digest(older.place.Digest)
	var sources []blobSource
	if bundle := f.base.Bundles.BundleWith(blob); bundle != nil {
		if content, err := bundle.Open(blob); err == nil {
			sources = append(sources, bundleSource{content: content.Raw})
		}
	}
	if name, isKnown := sourceOf(older.place); isKnown {
		if repository, err := f.source.Repository(name); err == nil {
			sources = append(sources, sourceIn(repository, blob))
		}
	} else if older.isNamesake {
		sources = append(sources, sourceIn(layer.images[0].repository, blob))
	}
	return sources
}

// sourceOf takes a path in an inventory to have its source's host in it, as the default layout gives.
func sourceOf(place record.Omitted) (ref.Ref, bool) {
	if place.Source != "" {
		name, err := ref.Parse(place.Source)
		return name, err == nil
	}
	return ref.Ref{Host: "site.invalid", Path: place.Path}.Unwrap()
}

func (f *baseFinder) sketch(ctx context.Context, blob readable) (delta.Sketch, error) {
	once, _ := f.sketches.LoadOrStore(blob.digest, sync.OnceValues(func() (delta.Sketch, error) {
		err := errors.New("no bundle, cache or source has it")
		for _, source := range blob.sources {
			var start []byte
			if start, err = readStart(ctx, source, blob.size); err == nil {
				return delta.NewSketch(start), nil
			}
		}
		return nil, err
	}))
	return once.(func() (delta.Sketch, error))()
}

func readStart(ctx context.Context, source blobSource, size int64) ([]byte, error) {
	start := make([]byte, min(size, delta.SketchSize))
	body, err := source.Open(ctx, 0, int64(len(start)), size)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	_, err = io.ReadFull(body, start)
	return start, err
}
