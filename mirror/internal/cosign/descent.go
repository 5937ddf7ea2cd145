package cosign

// A signature is of the digest that an image has at its source. This file ties a changed image to that digest.

import (
	"context"
	"reflect"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

func (s Subject) checkDescent(ctx context.Context) error {
	if s.Image.Digest == s.Image.SourceDigest || s.Vouched {
		return nil
	}
	carried, err := s.Repository.Manifest(ctx, s.Image.Digest)
	if err != nil {
		return err
	}
	source, err := oci.Parse(s.Image.SourceIndex, digest.Digest(s.Image.SourceDigest))
	if err == nil && IsTrimmed(carried, source) {
		return nil
	}
	return hint.Errorf("it was changed as it was bundled, and nothing but the bundle says from what").
		WithFix("bundle it from its source with the same --verify flags; " +
			"a catalog or an image with foreign layers also needs a signed bundle, and --key")
}

// IsTrimmed reports whether an index lists nothing but entries of another.
func IsTrimmed(index, source *oci.Manifest) bool {
	isAdded := func(child v1.Descriptor) bool {
		isSame := func(own v1.Descriptor) bool { return reflect.DeepEqual(own, child) }
		return !slices.ContainsFunc(source.Children, isSame)
	}
	return index.Index && source.Index && !slices.ContainsFunc(index.Children, isAdded)
}
