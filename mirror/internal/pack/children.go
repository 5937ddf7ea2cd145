package pack

// This file decides how much of each child of an index goes into the bundle.

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// maxAttestationChain ends a circle of attestations, whose members then cross as any artifact does.
const maxAttestationChain = 8

// inclusion is how much of a child goes into the bundle, from most to least.
type inclusion int

const (
	whole               inclusion = iota
	manifestOnly                  // it stays in the index, without its blobs
	foreignManifestOnly           // the same, because of its foreign layers
	dropped                       // the index no longer lists it
)

// child is an entry of an index, and what becomes of it.
type child struct {
	v1.Descriptor
	platform  record.Platform // an attestation has that of its subject
	asked     bool            // a selected platform needs it, or there is no selection
	inclusion inclusion
	manifest  *oci.Manifest // nil if it is dropped, or if the source lacks it too
}

func (c *child) isAttestation() bool { return oci.Attests(c.Descriptor) != "" }

func (c *child) isWholeAndForeign() bool {
	isFetchedWhole := c.inclusion == whole && c.manifest != nil
	return isFetchedWhole && c.manifest.Foreign()
}

// selectChildren decides on each child of an index, and fetches the manifests of those that stay.
func (r *resolver) selectChildren(ctx context.Context, index *oci.Manifest) ([]*child, error) {
	r.seen += len(index.Children)
	if err := oci.CheckShape(0, r.seen); err != nil {
		return nil, err
	}
	var children []*child
	for _, entry := range index.Children {
		platform := oci.PlatformOf(entry)
		children = append(children, &child{Descriptor: entry, platform: platform})
		r.offered = oci.AddPlatform(r.offered, platform)
	}

	r.selectByPlatform(children)
	followSubjects(children)
	// On a slow link, fetching them side by side is what keeps resolving short.
	if err := parallel.Each(ctx, parallel.PerImage, children, r.fetchChild); err != nil {
		return nil, err
	}
	r.selectByForeignLayers(children)
	followSubjects(children)
	return children, nil
}

func (r *resolver) selectByPlatform(children []*child) {
	unasked := dropped
	if r.selection.Sparse {
		unasked = manifestOnly
	} else if store.KeepsDigest(r.image.Need) {
		unasked = whole
	}
	for _, c := range children {
		c.asked = r.isAsked(c, children)
		if !c.asked {
			c.inclusion = unasked
		}
	}
}

func (r *resolver) isAsked(c *child, siblings []*child) bool {
	if len(r.selection.Platforms) == 0 || c.platform == (record.Platform{}) {
		return true
	}
	for _, node := range r.selection.Platforms {
		if wouldPull(node, c, siblings) {
			return true
		}
	}
	return false
}

// wouldPull reports whether a node would pull a child. Of the variants and the Windows builds that it can
// run, its runtime takes the newest.
func wouldPull(node record.Platform, c *child, siblings []*child) bool {
	if !node.Runs(c.platform) {
		return false
	}
	for _, sibling := range siblings {
		if isNewerFor(node, sibling.platform, c.platform) && node.Runs(sibling.platform) {
			return false
		}
	}
	return true
}

// isNewerFor compares builds only for a node that states its own. Any other stands for nodes of every build.
func isNewerFor(node, platform, other record.Platform) bool {
	comparesBuilds := node.OSVersion != "" && other.OSVersion != ""
	return platform.Variant > other.Variant || comparesBuilds && platform.Build() > other.Build()
}

// selectByForeignLayers leaves out the blobs of the children that have foreign layers, unless a platform asks
// for them by name. Carrying those changes the digest.
func (r *resolver) selectByForeignLayers(children []*child) {
	var unnamed []*child
	digestChanges := false
	for _, c := range children {
		if !c.isWholeAndForeign() {
			continue
		}
		if c.asked && len(r.selection.Platforms) > 0 {
			digestChanges = true
		} else {
			unnamed = append(unnamed, c)
		}
	}
	for _, c := range unnamed {
		c.inclusion = foreignManifestOnly
		// Once the digest changes, nothing is gained by keeping an entry that registries may refuse.
		if digestChanges {
			c.inclusion = dropped
		}
	}
}

// followSubjects treats each attestation as the image that it is about is treated.
func followSubjects(children []*child) {
	for _, c := range children {
		subject := subjectOf(c, children)
		if subject == nil {
			continue
		}
		c.platform = subject.platform
		c.inclusion = subject.inclusion
		// Making foreign layers ordinary leaves it about a digest that is gone.
		if subject.isWholeAndForeign() {
			c.inclusion = dropped
		}
	}
}

// subjectOf returns the sibling that a child attests, through any chain of attestations, or nil.
func subjectOf(c *child, siblings []*child) *child {
	var subject *child
	for range maxAttestationChain {
		next := attestedBy(c, siblings)
		if next == nil {
			return subject
		}
		subject, c = next, next
	}
	return nil
}

func attestedBy(c *child, siblings []*child) *child {
	if !c.isAttestation() {
		return nil
	}
	for _, sibling := range siblings {
		if sibling.Digest == oci.Attests(c.Descriptor) {
			return sibling
		}
	}
	return nil
}

func (r *resolver) fetchChild(ctx context.Context, c *child) error {
	if c.inclusion == dropped {
		return nil
	}
	manifest, err := r.image.repository.Manifest(ctx, c.Digest.String())
	if errors.Is(err, oci.ErrNotFound) {
		return c.explainMissing(err)
	}
	if err != nil {
		return failure.Fetching("manifest", c.Digest, err)
	}
	if manifest.Size() != c.Size {
		const format = "its index gives the manifest %s %d bytes, and it has %d"
		return fmt.Errorf(format, oci.Short(c.Digest), c.Size, manifest.Size())
	}
	c.manifest = manifest
	return nil
}

// explainMissing returns the error for a child that the source lacks, or nil if the bundle can do without it.
func (c *child) explainMissing(err error) error {
	if c.inclusion == manifestOnly {
		return nil // the source is sparse too
	}
	if c.platform == (record.Platform{}) {
		return failure.Fetching("manifest", c.Digest, err)
	}
	return hint.Wrap(failure.Fetching(c.platform.String()+" manifest", c.Digest, err)).
		WithDefaultFix("if no node needs that platform, leave it out with --platform " +
			"(and --sparse, to keep the digest)")
}
