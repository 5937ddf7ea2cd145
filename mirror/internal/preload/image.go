package preload

import (
	"context"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (p *Plan) add(ctx context.Context, item *store.Item) error {
	if err := item.Read(ctx); err != nil {
		return store.Damaged(item.Name, err)
	}
	platforms := item.Image.Platforms
	if len(platforms) > 1 && p.choice.Platform == (record.Platform{}) {
		const format = "%s is bundled for %s, and a Docker archive takes one"
		return hint.Errorf(format, item.Name, record.JoinPlatforms(platforms)).
			WithFix("name that of the nodes, as in --platform %s", platforms[0])
	}
	runnable := p.runnableOf(item)
	if runnable == nil {
		p.Skipped = append(p.Skipped, item.Source)
		return nil
	}

	// An importer may insist on all of an index, so that stays only where it is whole, or is asked for by its digest.
	image := local.Image{Names: p.namesOf(item), Root: runnable, Runnable: runnable}
	manifests := []*oci.Manifest{runnable}
	if isWhole := len(platforms) == 1 && len(item.LeftOut) == 0; isWhole || item.Source.Digest != "" {
		image.Root = item.Root()
		manifests = item.Manifests
	}
	p.Taken = append(p.Taken, item.Source)
	p.images = append(p.images, image)
	return p.addContent(item, manifests)
}

func (p *Plan) addContent(item *store.Item, manifests []*oci.Manifest) error {
	for _, manifest := range manifests {
		p.manifests[manifest.Digest] = manifest
		for _, blob := range manifest.Blobs {
			if p.bundles.BundleWith(blob.Digest) == nil {
				return hint.Errorf("%s is not all in these bundles: a delta leaves out what its base has", item.Name).
					WithFix("give the base bundle too")
			}
			p.blobs[blob.Digest] = item.Source
		}
	}
	return nil
}

// runnableOf returns the manifest that a node would run, or nil. Of several, a runtime takes the newest variant.
func (p *Plan) runnableOf(item *store.Item) *oci.Manifest {
	var best *oci.Manifest
	var bestPlatform record.Platform
	platforms := platformsOf(item)
	for _, manifest := range item.Manifests {
		platform := platforms[manifest.Digest]
		if !manifest.Runnable() || !p.runs(platform) {
			continue
		}
		if best == nil || platform.Variant > bestPlatform.Variant || platform.Build() > bestPlatform.Build() {
			best = manifest
			bestPlatform = platform
		}
	}
	return best
}

func (p *Plan) runs(image record.Platform) bool {
	var none record.Platform
	return image != none && (p.choice.Platform == none || p.choice.Platform.Runs(image))
}

// platformsOf returns the platform of each manifest that has one.
func platformsOf(item *store.Item) map[digest.Digest]record.Platform {
	platforms := map[digest.Digest]record.Platform{}
	if !item.Root().Index && len(item.Image.Platforms) > 0 {
		platforms[item.Digest] = item.Image.Platforms[0]
	}
	for _, manifest := range item.Manifests {
		for _, child := range manifest.Children {
			platforms[child.Digest] = oci.PlatformOf(child)
		}
	}
	return platforms
}

// namesOf returns the names that a runtime looks an image up by. It drops the tag beside a digest.
func (p *Plan) namesOf(item *store.Item) []ref.Ref {
	names := []ref.Ref{item.Source}
	if p.choice.Mapping != nil {
		target, _ := p.choice.Mapping.Target(item.Source) // New checks that each has one
		names = append(names, target)
	}
	if item.Source.Digest != "" {
		for i := range names {
			names[i].Tag = ""
			names[i].Digest = item.Digest.String()
		}
	}
	return slices.Compact(names)
}
