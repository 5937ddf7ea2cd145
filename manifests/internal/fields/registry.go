package fields

// This file finds the registry of an image whose name is split over several values.

import (
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// The places above an image in which charts keep a registry for it.
var (
	overridingRegistries = keyPaths("global.imageRegistry")
	defaultRegistries    = keyPaths(
		"imageRegistry", "global.image.registry", "global.registry",
		"global.registry.address", "global.registry.url", "defaults.registry",
	)
	hubs          = keyPaths("hub", "global.hub", "global.repository")
	loosePrefixes = keyPaths("registry", "imagePrefix", "imageBase", "base")
)

// registryRules find the registry for a name with no host. The first to find one decides.
var registryRules = []partRule{
	{
		name:   "global-override",
		reason: "By the charts' convention, global.imageRegistry wins over each image's own.",
		find:   func(a *assembly) *piece { return a.inheritedRegistry(overridingRegistries) },
		example: example{
			input: `{global: {imageRegistry: quay.io}, image: {registry: ghcr.io, repository: acme/shop, tag: "1.2"}}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:   "image-prefix",
		reason: "An image's prefix is its registry, if it starts with a host and does not end in a dash.",
		find:   (*assembly).imagePrefix,
		example: example{
			input: `{imagePrefix: quay.io/acme/, image: shop, tag: "1.2"}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:   "own-registry",
		reason: "The registry beside an image is its own, unless other images stand there too.",
		find:   (*assembly).ownRegistry,
		example: example{
			input: `{proxyRegistry: quay.io, proxyImage: "acme/proxy:1.2"}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:   "registry-of-parent",
		reason: "The registry of a component serves the images of its parts, where those are only a word.",
		find:   (*assembly).registryOfParent,
		example: example{
			input: `{SHOP_REGISTRY: quay.io/acme, SHOP_PROXY_IMAGE_NAME: proxy, SHOP_PROXY_IMAGE_TAG: "1.2"}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:   "shared-registry",
		reason: "One registry serves all the images beside it, but for named ones that are whole with their tag.",
		find:   (*assembly).sharedRegistry,
		example: example{
			input: `{registry: quay.io, proxyImage: acme/proxy, proxyTag: "1.2"}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:   "default-registry",
		reason: "A chart may keep one registry, further up, for the images that have none.",
		find:   func(a *assembly) *piece { return a.inheritedRegistry(defaultRegistries) },
		example: example{
			input: `{global: {registry: quay.io}, image: {repository: acme/shop, tag: "1.2"}}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:   "hub",
		reason: "Istio's hub is a registry with an owner, so it serves only names of one part.",
		find:   (*assembly).hub,
		example: example{
			input: `{hub: quay.io/acme, proxy: {image: proxy, tag: "1.2"}}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:   "host-further-up",
		reason: "Docker Hub has no official image of this name, so a host further up is the better guess.",
		find:   (*assembly).hostFurtherUp,
		example: example{
			input: `{registry: quay.io/acme, proxy: {image: proxy, tag: "1.2"}}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
}

// addRegistry puts before a name with no host the registry that stands beside it or, failing that, above it.
func (a *assembly) addRegistry() {
	name := a.spelling()
	if hasHost(name) {
		return
	}
	registry := findPart(registryRules, a)
	if registry == nil {
		a.addOwnerOnHub()
		return
	}
	// A placeholder goes into the name, where it is reported.
	if isPlaceholder(registry.text) {
		a.prepend(*registry)
		return
	}
	if !canPrefix(registry.text, name) {
		return
	}
	if owner := a.owner(); owner != nil {
		a.prepend(owner.piece)
	}
	a.prepend(*registry)
}

// owner returns the organisation or project that goes between a registry and the name, or nil.
func (a *assembly) owner() *entry {
	owner := a.imageCompanion(ownerRole)
	if owner == nil || !isPrefix(owner.text) || strings.HasPrefix(a.spelling(), owner.text+"/") {
		return nil
	}
	if owner.mayBeKubernetesNamespace() && hasSlash(a.spelling()) {
		return nil
	}
	return owner
}

// addOwnerOnHub serves a name of one part that has no registry.
func (a *assembly) addOwnerOnHub() {
	owner := a.owner()
	if owner != nil && !owner.mayBeKubernetesNamespace() && !hasSlash(a.spelling()) {
		a.prepend(owner.piece)
	}
}

func (e *entry) mayBeKubernetesNamespace() bool { return lastWord(splitWords(e.name)) == "namespace" }

// imageCompanion is companion for a role that many things have, so that the word "image" must vouch for it.
func (a *assembly) imageCompanion(wanted role) *entry {
	found := a.companion(wanted)
	if found == nil || !a.isOfImage(found) {
		return nil
	}
	return found
}

func (a *assembly) isOfImage(e *entry) bool { return e.mentionsImage || a.underImage }

func (a *assembly) imagePrefix() *piece {
	prefix := a.imageCompanion(prefixRole)
	if prefix == nil {
		return nil
	}
	if !isHostPrefix(prefix.text) || strings.HasSuffix(prefix.text, "-") {
		return nil
	}
	return &prefix.piece
}

func (a *assembly) ownRegistry() *piece {
	registry := a.companion(registryRole)
	if registry == nil {
		return nil
	}
	if registry.stem == "" && a.hasNeighbour((*entry).isNamedImage) {
		return nil
	}
	return &registry.piece
}

// registryOfParent returns the registry whose stem is the longest start of the image's.
func (a *assembly) registryOfParent() *piece {
	if imageLikelihood(a.spelling()) != bareWord {
		return nil
	}
	words := strings.Fields(a.stem)
	for n := len(words) - 1; n > 0; n-- {
		stem := strings.Join(words[:n], " ")
		registry := a.nearest(func(e *entry) bool { return e.gives(registryRole, stem) })
		if registry != nil && isHostPrefix(registry.text) {
			return registry.asShared()
		}
	}
	return nil
}

func (a *assembly) sharedRegistry() *piece {
	if source.HasVersion(a.spelling()) && !a.hasCompanion(registryRole) {
		return nil
	}
	return a.sharedPart(registryRole)
}

// inheritedRegistry looks above a map that splits its image. A name with its own tag is meant as it stands.
func (a *assembly) inheritedRegistry(paths []keyPath) *piece {
	if a.mapNode == nil || source.HasVersion(a.spelling()) {
		return nil
	}
	return a.inherited(paths)
}

func (a *assembly) hub() *piece {
	if hasSlash(a.spelling()) {
		return nil
	}
	return a.inheritedRegistry(hubs)
}

func (a *assembly) hostFurtherUp() *piece {
	if !a.hasCompanion(tagRole) || imageLikelihood(a.spelling()) != bareWord {
		return nil
	}
	prefix := a.inheritedRegistry(loosePrefixes)
	if prefix == nil || !isHostPrefix(prefix.text) {
		return nil
	}
	// Under such a key, the prefix may have been taken for an image itself.
	a.parts[prefix.node] = true
	return prefix
}
