package store

// This file makes layers out of patches and their bases. The bundles then hold them like any other blob.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/scratch"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/delta"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Patch is one of a bundle's.
type Patch struct {
	record.Patch
	Bundle *archive.Reader
}

// PatchFor returns the newest patch that makes a layer.
func (s Set) PatchFor(layer digest.Digest) (Patch, bool) {
	for _, bundle := range slices.Backward(s) {
		for _, patch := range bundle.Record.Patches {
			if patch.Layer == layer.String() {
				return Patch{patch, bundle}, true
			}
		}
	}
	return Patch{}, false
}

// Opener gives the whole of a blob.
type Opener func(context.Context) (io.ReadCloser, error)

// FindBase looks for a base outside the bundles. It returns nil if it is not there.
type FindBase func(ctx context.Context, places []record.Omitted) (Opener, error)

// Rebuild is the plan for making some layers. Nothing is read for it but the records.
type Rebuild struct {
	// Missing gives the base that is nowhere, for each layer that cannot be made.
	Missing map[digest.Digest]digest.Digest

	bundles Set
	omitted map[digest.Digest][]record.Omitted
	find    FindBase
	// rounds are in order, since a layer may be the base of another. round gives that of each layer, from 1.
	rounds [][]rebuildStep
	round  map[digest.Digest]int
}

type rebuildStep struct {
	Patch
	openBase Opener
}

// PlanRebuild takes any blobs, and passes over those that are at hand or have no patch. find may be nil.
func (s Set) PlanRebuild(ctx context.Context, blobs []digest.Digest, find FindBase) (*Rebuild, error) {
	r := &Rebuild{
		Missing: map[digest.Digest]digest.Digest{},
		bundles: s,
		omitted: s.Omitted(),
		find:    find,
		round:   map[digest.Digest]int{},
	}
	for _, blob := range blobs {
		if err := r.add(ctx, blob); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Rebuild) add(ctx context.Context, layer digest.Digest) (err error) {
	patch, isPatched := r.bundles.PatchFor(layer)
	if !isPatched || r.bundles.BundleWith(layer) != nil || r.round[layer] > 0 || r.Missing[layer] != "" {
		return nil
	}
	base := digest.Digest(patch.Base)
	r.Missing[layer] = base // until it is found, which also ends a circle of patches
	step := rebuildStep{Patch: patch}
	isAtHand := r.bundles.BundleWith(base) != nil
	if !isAtHand && r.find != nil {
		if step.openBase, err = r.find(ctx, r.omitted[base]); err != nil {
			return err
		}
	}
	if step.openBase == nil {
		if err := r.add(ctx, base); err != nil || !isAtHand && r.round[base] == 0 {
			return err
		}
		step.openBase = func(context.Context) (io.ReadCloser, error) { return r.bundles.OpenChecked(base) }
	}
	delete(r.Missing, layer)
	if r.round[layer] = r.round[base] + 1; r.round[layer] > len(r.rounds) {
		r.rounds = append(r.rounds, nil)
	}
	r.rounds[r.round[base]] = append(r.rounds[r.round[base]], step)
	return nil
}

// Run makes the layers. One that fails is damaged for whoever opens it.
func (r *Rebuild) Run(ctx context.Context) error {
	if len(r.rounds) == 0 {
		return nil
	}
	for _, bundle := range r.bundles {
		if err := bundle.Spool(ctx); err != nil {
			return err
		}
	}
	workers := delta.Workers(delta.ApplyMemory)
	for _, steps := range r.rounds {
		slices.SortStableFunc(steps, func(a, b rebuildStep) int { return cmp.Compare(b.LayerSize, a.LayerSize) })
		err := parallel.Each(ctx, workers, steps, func(ctx context.Context, step rebuildStep) error {
			write := func(out io.Writer) error { return step.apply(ctx, out) }
			return step.Bundle.Keep(digest.Digest(step.Layer), step.LayerSize, write)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Set) patchedLayers() []digest.Digest {
	var layers []digest.Digest
	for _, bundle := range s {
		for _, patch := range bundle.Record.Patches {
			layers = append(layers, digest.Digest(patch.Layer))
		}
	}
	return layers
}

// RebuildAll makes every layer whose base the bundles have.
func (s Set) RebuildAll(ctx context.Context) error { return s.Rebuild(ctx, s.patchedLayers()...) }

// Rebuild makes those of some blobs that have a patch, and whose base the bundles have.
func (s Set) Rebuild(ctx context.Context, blobs ...digest.Digest) error {
	plan, err := s.PlanRebuild(ctx, blobs, nil)
	if err != nil {
		return err
	}
	return plan.Run(ctx)
}

func (s rebuildStep) apply(ctx context.Context, out io.Writer) error {
	var space scratch.Space
	defer space.Close()
	patch, err := KeepChecked(ctx, &space, digest.Digest(s.Digest), func(context.Context) (io.ReadCloser, error) {
		return Set{s.Bundle}.OpenChecked(digest.Digest(s.Digest))
	})
	if err != nil {
		return err
	}
	base, err := KeepChecked(ctx, &space, digest.Digest(s.Base), s.openBase)
	if err != nil {
		return hint.Errorf("cannot read %s, which a patch is made against: %w", oci.Short(s.Base), err)
	}
	err = ApplyChecked(ctx, out, base, patch, v1.Descriptor{Digest: digest.Digest(s.Layer), Size: s.LayerSize})
	if errors.Is(err, delta.ErrDamaged) {
		const how = "does not come out of its patch"
		return &archive.Damage{Digest: digest.Digest(s.Layer), Bundle: s.Bundle.Name, How: how}
	}
	return err
}

// ApplyChecked writes the layer that a patch makes. Its error matches delta.ErrDamaged if that is another.
func ApplyChecked(ctx context.Context, out io.Writer, base, patch []byte, layer v1.Descriptor) error {
	verifier := layer.Digest.Verifier()
	err := delta.Apply(ctx, io.MultiWriter(out, verifier), base, patch, int(layer.Size))
	if err == nil && !verifier.Verified() {
		return delta.ErrDamaged
	}
	return err
}

// KeepChecked returns the bytes of a blob, if they have its digest.
func KeepChecked(ctx context.Context, space *scratch.Space, blob digest.Digest, open Opener) ([]byte, error) {
	body, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	verifier := blob.Verifier()
	data, err := space.Keep(func(out io.Writer) error {
		_, err := io.Copy(io.MultiWriter(out, verifier), body)
		return err
	})
	if err == nil && !verifier.Verified() {
		return nil, errors.New("it does not match its digest")
	}
	return data, err
}
