package pack

// This file has what the user should know of the images as a whole, and what could be done about it.

import (
	"cmp"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// commonPlatforms are those that most sites have alone.
var commonPlatforms = []record.Platform{
	{OS: "linux", Architecture: "amd64"},
	{OS: "linux", Architecture: "arm64"},
}

// savings returns the bytes that each of the common platforms would save, if it were the only one asked for.
func (p *plan) savings(images []*resolution) map[string]int64 {
	savings := map[string]int64{}
	for _, only := range commonPlatforms {
		needed, possible := blobsNeededOn(only, images)
		if !possible {
			continue
		}
		for _, blob := range p.blobs {
			if len(blob.images) > 0 && !needed[blob.digest] && !needed[blob.patchOf] {
				savings[only.String()] += blob.size
			}
		}
	}
	return savings
}

// blobsNeededOn returns the blobs of a bundle for one platform. It reports false if an image is not built for it.
func blobsNeededOn(only record.Platform, images []*resolution) (map[digest.Digest]bool, bool) {
	needed := map[digest.Digest]bool{}
	for _, image := range images {
		if image.lacksPlatform(only) {
			return nil, false
		}
		for _, leaf := range image.leaves {
			if !leaf.isNeededOn(only) && !store.KeepsDigest(image.Need) {
				continue
			}
			for _, blob := range leaf.blobs {
				needed[blob.Digest] = true
			}
		}
	}
	return needed, true
}

func (l leaf) isNeededOn(node record.Platform) bool {
	return l.platform == record.Platform{} || node.Runs(l.platform)
}

func (p *packer) warnOfImages() {
	for _, image := range p.images {
		for _, warning := range image.warnings {
			p.warn(warning)
		}
	}
	p.warnOfLackingPlatforms()
	p.warnOfSparseIndexes()
}

func (p *packer) warnOfLackingPlatforms() {
	platforms := slices.Clone(p.opts.Platforms)
	slices.SortFunc(platforms, func(a, b record.Platform) int { return cmp.Compare(a.String(), b.String()) })
	for _, platform := range slices.Compact(platforms) {
		var names []string
		for _, image := range p.images {
			if image.lacksPlatform(platform) {
				names = append(names, image.Ref.String())
			}
		}
		if len(names) > 0 {
			p.warn(hint.Format("these images are not built for "+platform.String()+":", "", names...))
		}
	}
}

func (p *packer) warnOfSparseIndexes() {
	isForeign := func(child record.Sparse) bool { return child.Foreign }
	var byChoice, byForeignLayers []string
	for _, image := range p.images {
		if slices.ContainsFunc(image.Sparse, isForeign) {
			byForeignLayers = append(byForeignLayers, image.Ref.String())
		} else if len(image.Sparse) > 0 {
			byChoice = append(byChoice, image.Ref.String())
		}
	}

	const needs = "need a registry that accepts sparse indexes, or 'airgap serve'; " +
		"elsewhere a tag gets a trimmed index and a pin fails:"
	if len(byChoice) > 0 {
		p.warn(hint.Format("these images "+needs, "", failure.FirstFew(byChoice)...))
	}
	if len(byForeignLayers) > 0 {
		p.warn(hint.Format(
			"these images cross without their Windows platforms, which have foreign layers, and "+needs,
			"for Windows nodes, give --platform windows/amd64 as well as the Linux platforms",
			failure.FirstFew(byForeignLayers)...,
		))
	}
}
