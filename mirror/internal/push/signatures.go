package push

// Cosign keeps all of an image's signatures under one tag, a layer each, and its attestations under another.
// The site may have added its own there, so a load adds to such a tag and takes nothing from it.

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// isSharedTag reports whether the job is for a tag that many signers add to. That of an SBOM holds just one.
func (j *job) isSharedTag() bool {
	if j.Attachment == nil || j.IsReferrer() {
		return false
	}
	kind := j.Attachment.Kind()
	return kind == record.KindSignature || kind == record.KindAttestation
}

// isAttachmentWithin reports whether the job is an attachment whose every layer is in the given manifest.
func (j *job) isAttachmentWithin(old *oci.Manifest) bool {
	return j.Attachment != nil && old.HasLayersOf(j.Root())
}

// putBesideSitesOwn puts a shared tag that the site has already. It reads the tag again, since someone may have
// signed while the blobs were on their way.
func (p *pusher) putBesideSitesOwn(ctx context.Context, j *job) error {
	old, err := j.site.Manifest(ctx, j.Attachment.Tag)
	if err != nil {
		return err
	}
	if len(j.Root().MissingLayers(old)) == 0 {
		return p.putAll(ctx, j, j.Manifests)
	}

	layers := slices.Concat(old.Layers(), old.MissingLayers(j.Root()))
	config := signaturesConfig(layers)
	if err := pushBytes(ctx, j.site, config.Digest, config.Data); err != nil {
		return err
	}
	config.Data = nil
	merged, err := oci.NewArtifact(config, layers...)
	if err != nil {
		return err
	}
	return p.putInstead(ctx, j, []*oci.Manifest{merged})
}

// signaturesConfig returns the config that cosign's manifests have: an image's, which lists the layers.
func signaturesConfig(layers []v1.Descriptor) v1.Descriptor {
	config := v1.Image{RootFS: v1.RootFS{Type: "layers"}}
	for _, layer := range layers {
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, layer.Digest) // they are not compressed
	}
	data, _ := json.Marshal(config) // plain data
	return v1.Descriptor{
		MediaType: v1.MediaTypeImageConfig,
		Digest:    digest.FromBytes(data),
		Size:      int64(len(data)),
		Data:      data,
	}
}
