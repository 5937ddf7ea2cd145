package fields

// This file puts an image together around a value that is its name, or the last part of its name.

import (
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// assembly is an image that is being put together around a candidate.
type assembly struct {
	*candidate
	// image is the name so far. It has a tag only if the candidate's own value has.
	image []piece
	// version is the tag and digest that other values give, each after its separator.
	version []piece
	// hasTagField is set when there is a place for a tag, even if that is empty or holds no valid one.
	hasTagField bool
}

func (a *assembly) spelling() string { return spell(a.image) }

// prepend puts a value and a slash before the name.
func (a *assembly) prepend(prefix piece) {
	a.image = joinPath([]piece{prefix}, a.image)
	a.prefixed = true
}

// hasGrown reports whether anything has been put before the candidate's value.
func (a *assembly) hasGrown() bool { return len(a.image) > len(a.pieces) }

// startsShared reports whether the name starts with a value that other images use too.
func (a *assembly) startsShared() bool { return a.image[0].shared }

// hasVersionOnly reports whether the tag comes from a "version", which many things besides images have.
func (a *assembly) hasVersionOnly() bool { return a.version[len(a.version)-1].noDigest }

func (a *assembly) listName()        { a.list(a.image) }
func (a *assembly) listWithVersion() { a.list(slices.Concat(a.image, a.version)) }
func (a *assembly) reportNoTag()     { a.gapNoTag(a.piece, a.spelling()) }

func assembleAroundName(c *candidate) {
	a := &assembly{candidate: c, image: c.pieces}
	if !hasHost(c.value) {
		if prefix := findPart(prefixRules, a); prefix != nil {
			a.prepend(*prefix)
		}
		a.addRegistry()
	}
	if !source.HasVersion(c.value) {
		a.findVersion()
	}
	applyFirst(nameResultRules, a)
}

// prefixRules find the path that stands before a name with no host. The first to find one decides.
var prefixRules = []partRule{
	{
		name:   "own-repository",
		reason: "Beside an image, a repository is the path before it, unless it ends in that name already.",
		find:   (*assembly).ownRepository,
		example: example{
			input: `{repository: quay.io/acme, image: redis, version: "7.2"}`,
			image: "quay.io/acme/redis:7.2",
		},
	},
	{
		name:   "shared-repository",
		reason: "One repository serves all the images beside it that are a single word.",
		find:   (*assembly).sharedRepository,
		example: example{
			input: `{DOCKER_REPO: quay.io/acme, PROXY_IMAGE: proxy, PROXY_TAG: "1.2"}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
}

func (a *assembly) ownRepository() *piece {
	repository := a.companion(repositoryRole)
	if repository == nil || isForeign(repository.name) {
		return nil
	}
	name := a.value
	if end := strings.IndexAny(name, ":@"); end >= 0 {
		name = name[:end]
	}
	if path.Base(repository.text) == name || !canPrefix(repository.text, a.value) {
		return nil
	}
	return &repository.piece
}

func (a *assembly) sharedRepository() *piece {
	if a.likelihood != bareWord || a.hasCompanion(repositoryRole) {
		return nil
	}
	repository := a.sharedPart(repositoryRole)
	if repository == nil || !isPrefix(repository.text) {
		return nil
	}
	return repository
}

// nameResultRules decide what becomes of an image that was put together around a name. The first that applies decides.
var nameResultRules = []searchRule[*assembly]{
	{
		name:    "own-tag",
		reason:  "A name that has its tag or digest is complete, whatever its key.",
		when:    func(a *assembly) bool { return source.HasVersion(a.value) },
		then:    (*assembly).listName,
		example: example{input: `baseImage: "acme/db:1.2"`, image: "docker.io/acme/db:1.2"},
	},
	{
		name:    "tag-beside",
		reason:  "A tag confirms even a single word as an image. A version does not: disks and programs have one too.",
		when:    (*assembly).isConfirmedWithVersion,
		then:    (*assembly).listWithVersion,
		example: example{input: `{image: shop, tag: blue}`, image: "docker.io/library/shop:blue"},
	},
	{
		name:    "tags-beside",
		reason:  "A list of images to mirror may give several tags for one name.",
		when:    func(a *assembly) bool { return a.hasListOfTags() && a.keyOf(a.parentName()).plural },
		then:    (*assembly).listWithEachTag,
		example: example{input: `images: [{name: acme/shop, tags: [blue]}]`, image: "docker.io/acme/shop:blue"},
	},
	{
		name:   "repository-left-out",
		reason: "Where the components around it give a repository, a word with none is the end of a name.",
		when:   (*assembly).lacksRepository,
		then:   (*assembly).reportLackOfRepository,
		example: example{
			input: `{agent: {image: agent, imagePullPolicy: Always}, proxy: {repository: "", image: ""}}`,
			gap:   `"agent" has no repository`,
		},
	},
	{
		name:    "unconfirmed-word",
		reason:  "A single word may be a machine image or a picture. It is not listed, and the user is told.",
		when:    func(a *assembly) bool { return !a.isCredible() && a.promisesOneImage() },
		then:    func(a *assembly) { a.gapUnconfirmedWord(a.piece, a.value) },
		example: example{input: `image: shop`, gap: "nothing shows that it is a container image"},
	},
	{
		name:    "other-word",
		reason:  "A switch, the name of a Ceph disk or a word in free text is not worth a warning.",
		when:    func(a *assembly) bool { return !a.isCredible() },
		then:    ignore[*assembly],
		example: example{input: `rbd: {image: shop-data}`},
	},
	{
		name:    "empty-tag",
		reason:  "A chart fills an empty tag with its own version, so latest would be wrong.",
		when:    func(a *assembly) bool { return a.hasTagField },
		then:    (*assembly).reportNoTag,
		example: example{input: `{image: acme/shop, tag: ""}`, gap: "acme/shop has no tag here"},
	},
	{
		name:    "base-image",
		reason:  "An operator adds the tag to a base image in its resource, or in a flag that sets its default.",
		when:    (*assembly).isOperatorsBaseImage,
		then:    (*assembly).reportNoTag,
		example: example{input: `baseImage: acme/db`, gap: "acme/db has no tag here"},
	},
	{
		name:   "shared-start",
		reason: "Whatever puts a shared registry before the name also puts a tag after it.",
		when:   func(a *assembly) bool { return a.startsShared() && a.hasGrown() },
		then:   (*assembly).reportNoTag,
		example: example{
			input: `{hub: quay.io/acme, proxy: {image: proxy}}`,
			gap:   "quay.io/acme/proxy has no tag here",
		},
	},
	{
		name:    "implied-latest",
		reason:  "With no sign of a tag elsewhere, the name is pulled as it stands.",
		when:    always[*assembly],
		then:    (*assembly).listName,
		example: example{input: `image: acme/shop`, image: "docker.io/acme/shop:latest"},
	},
}

// isCredible reports whether anything besides the key shows that the name is a container image.
func (a *assembly) isCredible() bool {
	return a.hasGrown() || a.likelihood > bareWord || a.isContainerImage()
}

func (a *assembly) lacksRepository() bool {
	if a.hasGrown() || a.likelihood != bareWord || len(a.path) == 0 {
		return false
	}
	for _, component := range a.path[len(a.path)-1].parent.Entries() {
		if component.Get("repository") != nil && component.Get("image") != nil {
			return true
		}
	}
	return false
}

func (a *assembly) reportLackOfRepository() {
	if a.mapNode.Text("enabled") != "false" {
		a.gapEndOfName(a.piece, a.value)
	}
}

func (a *assembly) isConfirmedWithVersion() bool {
	if a.version == nil {
		return false
	}
	return a.isCredible() || !a.hasVersionOnly()
}

func (a *assembly) promisesOneImage() bool {
	isImageKey := a.role == imageRole && !a.plural
	isCephDisk := a.parentName() == "rbd"
	meansSomethingElse := a.kind == textEntry || isCephDisk || switchValues[a.value]
	return isImageKey && !meansSomethingElse
}

func (a *assembly) isOperatorsBaseImage() bool {
	if !a.base {
		return false
	}
	return a.mapNode != nil || strings.Contains(strings.ToLower(a.name), "default")
}
