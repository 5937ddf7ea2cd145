package pack

// This file has the gaps that only an image's own content shows.

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// readLabels reads one config of an index that the scan knows nothing about, which may be a catalog under any name.
// The download then need not, and reports any failure.
func (r *resolution) readLabels(ctx context.Context) {
	if r.err != nil || len(r.Roles) > 0 || !oci.IsIndex(r.MediaType) || len(r.leaves) == 0 {
		return
	}
	first := r.leaves[0]
	if first.platform.OS != "linux" || len(first.blobs) == 0 {
		return
	}
	if config, err := oci.ReadConfig(ctx, r.repository, first.blobs[0]); err == nil {
		r.noteConfig(config)
	}
}

func (r *resolution) noteConfig(config []byte) {
	if len(config) <= maxKeptConfig {
		r.config = config
	}
	var stated struct {
		Config struct{ Labels map[string]string }
	}
	_ = json.Unmarshal(config, &stated) // no runtime would start it
	labels := stated.Config.Labels
	r.isCatalog = labels[record.CatalogLabel] != "" || labels[record.SQLiteCatalogLabel] != ""
}

// catalogGaps are for the catalogs that were named as any other image is.
func (p *packer) catalogGaps() record.Gaps {
	var gaps record.Gaps
	for _, image := range p.images {
		if image.isCatalog && len(image.Roles) == 0 {
			message := fmt.Sprintf("%s is a catalog of operators, and none of them is chosen", image.Ref)
			const fix = "name it under mirror.operators in an ImageSetConfiguration, " +
				"or add its CatalogSource and your Subscriptions to the inputs"
			gaps = append(gaps, record.NewGap(record.GapOperatorImages, firstOrigin(image.Need), message, fix))
		}
	}
	return gaps
}

// signatureGaps has one gap for each release with images that its nodes would refuse.
func (p *packer) signatureGaps() record.Gaps {
	unsigned := map[string][]*resolution{}
	for _, image := range p.images {
		if release := image.SignedFor(); release != "" && !image.HasSignatureTag() {
			unsigned[release] = append(unsigned[release], image)
		}
	}
	fix := "bundle from a registry that has the sha256-DIGEST.sig tags, as quay.io does"
	if p.opts.NoSignatures {
		fix = "bundle without --no-signatures"
	}
	var gaps record.Gaps
	for _, release := range slices.Sorted(maps.Keys(unsigned)) {
		images := unsigned[release]
		message := fmt.Sprintf("the nodes of release %s refuse %s, which lacks its sigstore signature",
			release, images[0].Ref)
		if len(images) > 1 {
			message += fmt.Sprintf(", and %d more of its images", len(images)-1)
		}
		gaps = append(gaps, record.NewGap(record.GapUnsigned, firstOrigin(images[0].Need), message, fix))
	}
	return gaps
}
