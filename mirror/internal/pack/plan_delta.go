package pack

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/mirror/record"
)

// This file takes out of a plan what the site has already.

func (p *plan) omitBlobsOf(base *Base) {
	p.record.Delta = true
	for _, blob := range slices.Sorted(maps.Keys(p.blobs)) {
		if place, ok := base.find(p.blobs[blob]); ok && !p.blobs[blob].isProof() {
			p.omit(place)
			delete(p.blobs, blob)
		}
	}
}

// omit records that the site must have a blob.
func (p *plan) omit(place record.Omitted) {
	byDigest := func(a, b record.Omitted) int { return cmp.Compare(a.Digest, b.Digest) }
	if at, isListed := slices.BinarySearchFunc(p.record.Omitted, place, byDigest); !isListed {
		p.record.Omitted = slices.Insert(p.record.Omitted, at, place)
	}
}

// makeDelta leaves out what the base has, if there is one.
func (p *packer) makeDelta(ctx context.Context, plan *plan) (err error) {
	if p.opts.Base == nil {
		return nil
	}
	plan.omitBlobsOf(p.opts.Base)
	if p.patcher != nil {
		err = p.patcher.replaceLayers(ctx, plan)
	}
	if err == nil && p.opts.Follows != nil {
		plan.record.Follows, err = p.opts.Follows(plan.record)
	}
	return err
}
