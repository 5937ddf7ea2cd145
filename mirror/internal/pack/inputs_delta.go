package pack

// A delta that is an input without its base stays a delta of that base.

import (
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// leaveToBases leaves out or patches each blob that no input holds, as the inputs do.
func (in inputBundles) leaveToBases(plan *plan) error {
	if len(in.bundles) == 0 {
		return nil
	}
	omitted := in.bundles.Omitted()
	for _, name := range slices.Sorted(maps.Keys(plan.blobs)) {
		blob := plan.blobs[name]
		if blob.data != nil || in.bundles.BundleWith(name) != nil {
			continue
		}
		if patch, isPatched := in.bundles.PatchFor(name); isPatched {
			if err := in.keepPatch(plan, blob, patch, omitted[digest.Digest(patch.Base)]); err != nil {
				return err
			}
		} else if places := omitted[name]; places != nil && in.isOnlyUser(blob) {
			delete(plan.blobs, name)
			plan.omit(places[0])
		}
	}
	in.keepPredecessors(plan.record)
	return nil
}

// isOnlyUser is false for a blob that an image of the other inputs can fetch.
func (in inputBundles) isOnlyUser(blob *plannedBlob) bool {
	return !slices.ContainsFunc(blob.images, func(image *resolution) bool {
		_, isHeld := image.repository.(heldRepository)
		return !isHeld
	})
}

func (in inputBundles) keepPatch(plan *plan, layer *plannedBlob, patch store.Patch, basePlaces []record.Omitted) error {
	if _, isPatchedToo := in.bundles.PatchFor(digest.Digest(patch.Base)); isPatchedToo || len(basePlaces) == 0 {
		return hint.Errorf("%s has a patch of %s, which another delta patches in its turn",
			patch.Bundle.Name, oci.Short(patch.Base)).WithFix("give the bundle that they start from too")
	}
	blob := v1.Descriptor{Digest: digest.Digest(patch.Digest), Size: patch.Size}
	plan.putPatch(layer, blob, sourceIn(in.bundles.Contents(), blob.Digest), basePlaces[0])
	return nil
}

// keepPredecessors has the record follow whatever the inputs follow, but for each other.
func (in inputBundles) keepPredecessors(rec *record.Record) {
	records := in.bundles.Records()
	hasNoWholeInput := !slices.ContainsFunc(records, func(input *record.Record) bool { return !input.IsDelta() })
	if len(records) == 0 || len(rec.Omitted) == 0 && !hasNoWholeInput {
		return
	}
	rec.Delta = true
	for _, input := range records {
		rec.Follows = append(rec.Follows, input.Follows...)
	}
	for _, input := range records {
		id := input.ID()
		rec.Follows = slices.DeleteFunc(rec.Follows, func(followed string) bool { return followed == id })
	}
	slices.Sort(rec.Follows)
	rec.Follows = slices.Compact(rec.Follows)
}
