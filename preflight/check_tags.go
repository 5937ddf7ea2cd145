package preflight

// This file compares what a name holds in the registry with what the bundles have for it.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// compareTag fails a pull whose tag holds something else than a load would leave there.
func (c *checker) compareTag(ctx context.Context, p *pull, held *oci.Manifest) error {
	wanted := p.expected.Digest
	if wanted == "" || wanted == held.Digest.String() {
		return nil
	}
	fix := c.loadFix() + "; if the registry's is newer, give that bundle too"
	if mayHoldAnother(p.expected) {
		bundled, err := c.bundledManifest(ctx, p)
		switch {
		case errors.Is(err, mirror.ErrNotFound):
			fix = "give the bundle's file and not its JSON, which does not show whether that will do; or " + fix
		case err != nil:
			return err
		case standsFor(held, bundled, p.expected):
			return nil
		}
	}
	message := fmt.Sprintf("%s is %s in the registry, and %s in the bundle", p.title(), held.Digest, wanted)
	p.fail(ImageMissing, message, fix)
	return nil
}

// mayHoldAnother reports whether a load can leave a tag with another digest than the bundle's. A signature's tag
// may have the site's own signatures too, and a registry that refuses a sparse index gets a trimmed one.
func mayHoldAnother(expected mirror.Expected) bool {
	isSparse := expected.Image != nil && len(expected.Image.Sparse) > 0
	return isSparse || expected.Attachment != nil
}

// bundledManifest reads the manifest that a pull expects. With no bundle at hand, the registry may still have it.
func (c *checker) bundledManifest(ctx context.Context, p *pull) (*oci.Manifest, error) {
	for _, bundle := range slices.Concat(c.Opened, c.Verify) {
		if manifest, err := bundle.Manifest(p.expected.Digest); err == nil {
			return oci.Parse(manifest.Bytes, "")
		}
	}
	return c.registryManifest(ctx, ref.Ref{Host: p.name.Host, Path: p.name.Path, Digest: p.expected.Digest})
}

func standsFor(held, bundled *oci.Manifest, expected mirror.Expected) bool {
	if expected.Attachment != nil {
		return held.HasLayersOf(bundled)
	}
	return isTrimmed(held, bundled, expected.Image)
}

// isTrimmed reports whether an index lists just the entries that an image has carried of a sparse one.
func isTrimmed(held, sparse *oci.Manifest, image *record.Image) bool {
	carried := slices.DeleteFunc(slices.Clone(sparse.Children), func(entry v1.Descriptor) bool {
		return leavesOut(image, entry)
	})
	sameEntry := func(a, b v1.Descriptor) bool { return a.Digest == b.Digest }
	return held.Index && slices.EqualFunc(held.Children, carried, sameEntry)
}

func leavesOut(image *record.Image, entry v1.Descriptor) bool {
	return slices.ContainsFunc(image.Sparse, func(child record.Sparse) bool {
		return child.Digest == entry.Digest.String()
	})
}

// confirmReferrer fails an attachment that has no tag, if nothing leads to it from its image.
func (c *checker) confirmReferrer(ctx context.Context, p *pull) error {
	attachment := p.expected.Attachment
	if attachment == nil || attachment.Tag != "" {
		return nil
	}
	listed, err := c.Client.ListsReferrer(ctx, attachment.Subject, p.name)
	if err != nil || listed {
		return err
	}
	message := fmt.Sprintf("the registry does not list %s among the referrers of %s", p.title(), attachment.Subject)
	p.fail(ImageMissing, message, c.loadFix())
	return nil
}
