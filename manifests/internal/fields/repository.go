package fields

// This file puts an image together around a value such as Helm's image.repository.

import (
	"path"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func classifyRepository(c *candidate) { applyFirst(repositoryRules, c) }

// repositoryRules decide whether a value under a key such as "repository" starts an image.
// The first that applies decides, and a value that none fits is no image.
var repositoryRules = []searchRule[*candidate]{
	{
		name:   "prefix-of-image",
		reason: "Beside an image, the repository is only the start of that image's name.",
		when:   (*candidate).hasImageCompanion,
		then:   ignore[*candidate],
		example: example{
			input: `{repository: quay.io/acme, image: shop, tag: "1.2"}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:   "prefix-of-several",
		reason: "DOCKER_REPO beside PROXY_IMAGE=proxy is the start of that image's name.",
		when:   (*candidate).servesNamedImages,
		then:   ignore[*candidate],
		example: example{
			input: `{DOCKER_REPO: quay.io/acme, PROXY_IMAGE: proxy, TAG: "1.2"}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:    "foreign-repository",
		reason:  "Git, Helm and Maven have repositories and tags too.",
		when:    (*candidate).isForeignRepository,
		then:    ignore[*candidate],
		example: example{input: `git: {repository: acme/shop, tag: v1.2}`},
	},
	{
		name:    "global-repository",
		reason:  "A chart's global.repository is a prefix for its images.",
		when:    func(c *candidate) bool { return c.parentName() == "global" && c.stem == "" },
		then:    ignore[*candidate],
		example: example{input: `global: {repository: quay.io/acme, tag: "1.2"}`},
	},
	{
		name:   "repository-and-name",
		reason: "In an image's own map, or after only a host or an owner, the name is the rest of the path.",
		when:   (*candidate).isCompletedByName,
		then: func(c *candidate) {
			name := c.companion(nameRole).piece
			assembleAroundRepository(c, joinPath(c.pieces, []piece{name}))
		},
		example: example{
			input: `image: {repository: quay.io/acme, name: shop, tag: "1.2"}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:    "whole-repository",
		reason:  "Most often the repository is the image's whole name.",
		when:    func(c *candidate) bool { return c.likelihood > noImage },
		then:    func(c *candidate) { assembleAroundRepository(c, c.pieces) },
		example: example{input: `image: {repository: acme/shop, tag: "1.2"}`, image: "docker.io/acme/shop:1.2"},
	},
}

// isImageRepository reports whether the keys around a repository show that it is an image's.
func (c *candidate) isImageRepository() bool {
	return c.nearImageWord() || hasAnyField(c.mapNode, "pullPolicy", "imagePullPolicy")
}

func (c *candidate) hasImageCompanion() bool {
	image := c.companion(imageRole)
	return image != nil && imageLikelihood(image.text) > noImage
}

func (c *candidate) servesNamedImages() bool {
	if c.stem != "" || c.underImage {
		return false
	}
	return c.hasNeighbour(needsPrefix)
}

// needsPrefix reports whether an entry is one image among several, and only a word.
func needsPrefix(e *entry) bool {
	return e.isNamedImage() && imageLikelihood(e.text) == bareWord && !switchValues[e.text]
}

func (c *candidate) isForeignRepository() bool {
	if c.isImageRepository() {
		return false
	}
	return isForeign(c.name) || isForeign(c.parentName())
}

func (c *candidate) isCompletedByName() bool {
	name := c.companion(nameRole)
	if name == nil || !c.isImageRepository() {
		return false
	}
	canJoin := isPrefix(c.value) && imageLikelihood(name.text) > noImage
	return canJoin && c.lacksLastPart(name.text)
}

// lacksLastPart reports whether a "name" is the last part of a repository's path rather than a label for it.
func (c *candidate) lacksLastPart(name string) bool {
	repository := withoutMirror(c.value)
	switch {
	case path.Base(repository) == name, wellKnown[strings.TrimPrefix(repository, "docker.io/library/")]:
		return false
	case c.inOwnMap(), !hasSlash(repository):
		return true
	}
	// Kubernetes' own registries keep images directly under the host.
	isHostAndOwner := strings.Count(repository, "/") == 1 && hasHost(repository)
	return isHostAndOwner && !strings.Contains(repository, "k8s.")
}

// inOwnMap reports whether the map describes one image and nothing else, so that its name labels no component.
func (c *candidate) inOwnMap() bool {
	parent := c.keyOf(c.parentName())
	return parent.role == imageRole && !parent.plural
}

// withoutMirror returns a name from its last host on, so that a rewritten file is read as it was before.
func withoutMirror(repository string) string {
	for i := len(repository) - 1; i >= 0; i-- {
		if repository[i] == '/' && hasHost(repository[i+1:]) {
			return repository[i+1:]
		}
	}
	return repository
}

func assembleAroundRepository(c *candidate, name []piece) {
	a := &assembly{candidate: c, image: name}
	a.addRegistry()
	a.findVersion()
	applyFirst(repositoryResultRules, a)
}

// repositoryResultRules decide what becomes of an image that was put together around a repository.
// The first that applies decides, and a repository that none fits is no image.
var repositoryResultRules = []searchRule[*assembly]{
	{
		name:    "repository-with-own-tag",
		reason:  "People write a whole reference where only the repository was asked for.",
		when:    (*assembly).isWholeReference,
		then:    (*assembly).listName,
		example: example{input: `image: {repository: "shop:blue"}`, image: "docker.io/library/shop:blue"},
	},
	{
		name:   "owner-without-name",
		reason: "Some registries keep no image directly under the host, so the program adds names to this one.",
		when:   func(a *assembly) bool { return a.isImageRepository() && isOwnerOnly(a.spelling()) },
		then:   func(a *assembly) { a.gapStartOfName(a.piece, a.spelling()) },
		example: example{
			input: `args: [--image-registry=gcr.io, --agents-image-repository=acme, --agents-tag=1.2]`,
			gap:   "gcr.io/acme is only the start of",
		},
	},
	{
		name:    "repository-and-tag",
		reason:  "The two make an image, if the keys, the host or the shape of the name agree.",
		when:    (*assembly).isRepositoryWithVersion,
		then:    (*assembly).listWithVersion,
		example: example{input: `{repository: quay.io/acme/shop, version: "1.2"}`, image: "quay.io/acme/shop:1.2"},
	},
	{
		name:    "repository-and-tags",
		reason:  "A list of images to mirror may give several tags for one repository.",
		when:    func(a *assembly) bool { return a.hasListOfTags() && a.isImageRepository() },
		then:    (*assembly).listWithEachTag,
		example: example{input: `images: [{repository: acme/shop, tags: [blue]}]`, image: "docker.io/acme/shop:blue"},
	},
	{
		name:   "placeholder-registry",
		reason: "An unknown name matters more than its missing tag. Listing it reports the placeholder.",
		when:   (*assembly).isUntaggedPlaceholder,
		then:   (*assembly).listName,
		example: example{
			input: `image: {registry: "${REGISTRY}", repository: acme/shop}`,
			gap:   `"${REGISTRY}/acme/shop" is a placeholder`,
		},
	},
	{
		name:    "repository-without-tag",
		reason:  "A chart gives a repository with no tag its own version, so latest would be wrong.",
		when:    (*assembly).isUntaggedRepository,
		then:    (*assembly).reportNoTag,
		example: example{input: `image: {repository: acme/shop}`, gap: "acme/shop has no tag here"},
	},
}

func (a *assembly) isWholeReference() bool {
	name := a.spelling()
	if !source.HasVersion(name) {
		return false
	}
	return a.isImageRepository() || imageLikelihood(name) == unmistakable
}

func (a *assembly) isRepositoryWithVersion() bool {
	name := a.spelling()
	if source.HasVersion(name) || a.version == nil {
		return false
	}
	if a.isImageRepository() || onRegistry(name) {
		return true
	}
	// Beside "version" rather than "tag", it is as often a source repository, except in a Kubernetes object.
	mayBeSourceCode := a.hasVersionOnly() && a.object == nil
	isConvincing := imageLikelihood(name) > bareWord && !mayBeSourceCode
	return isConvincing || isPlaceholder(name)
}

func (a *assembly) hasNoVersionAtAll() bool {
	return a.version == nil && !source.HasVersion(a.spelling())
}

func (a *assembly) isUntaggedPlaceholder() bool {
	return a.hasNoVersionAtAll() && a.isImageRepository() && isPlaceholder(a.spelling())
}

func (a *assembly) isUntaggedRepository() bool {
	name := a.spelling()
	if !a.hasNoVersionAtAll() || imageLikelihood(name) <= bareWord {
		return false
	}
	awaitsTag := a.hasTagField && onRegistry(name)
	return awaitsTag || a.isImageRepository()
}
