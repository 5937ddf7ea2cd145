package fields

// This file finds the tag and digest of an image whose name is split over several values.

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// The places above an image in which a tag is kept for it.
var (
	resourceVersions = keyPaths("version")
	globalTags       = keyPaths("global.tag", "global.imageTag", "global.image.tag")
	tagsBesideHub    = keyPaths("global.tag", "global.imageTag", "global.image.tag", "tag", "global.version")
)

// tagRules find the tag for a name that has none. The first to find one decides.
var tagRules = []partRule{
	{
		name:    "own-tag-field",
		reason:  "A tag with the same stem as the image is its own.",
		find:    (*assembly).ownTag,
		example: example{input: `{proxyImage: acme/proxy, proxyTag: blue}`, image: "docker.io/acme/proxy:blue"},
	},
	{
		name:    "own-version-field",
		reason:  "Operators use a version as the tag.",
		find:    (*assembly).ownVersion,
		example: example{input: `{image: acme/db, version: "1.2"}`, image: "docker.io/acme/db:1.2"},
	},
	{
		name:    "shared-tag",
		reason:  "One tag serves all the images beside it that have none of their own.",
		find:    func(a *assembly) *piece { return a.sharedPart(tagRole) },
		example: example{input: `{proxyImage: acme/proxy, imageTag: "1.2"}`, image: "docker.io/acme/proxy:1.2"},
	},
	{
		name:   "version-of-resource",
		reason: "An operator gives each component's base image the version of the whole resource.",
		find:   (*assembly).versionOfResource,
		example: example{
			input: `spec: {version: v1.2, store: {baseImage: acme/store}}`,
			image: "docker.io/acme/store:v1.2",
		},
	},
	{
		name:   "tag-beside-hub",
		reason: "An image that takes its registry from above takes its tag from there too.",
		find:   (*assembly).tagBesideHub,
		example: example{
			input: `{hub: quay.io/acme, tag: "1.2", proxy: {image: proxy}}`,
			image: "quay.io/acme/proxy:1.2",
		},
	},
	{
		name:   "global-tag",
		reason: "A chart fills an empty tag from its global one.",
		find:   (*assembly).globalTag,
		example: example{
			input: `{global: {tag: "1.2"}, image: {repository: acme/shop, tag: ""}}`,
			image: "docker.io/acme/shop:1.2",
		},
	},
}

// findVersion sets the assembly's version and hasTagField.
func (a *assembly) findVersion() {
	a.hasTagField = a.hasNeighbour(a.isOwnTagField)
	tag := findPart(tagRules, a)
	if tag == nil {
		a.addDigest()
		return
	}
	pieces, filled := a.fillParameters(*tag)
	text := spell(pieces)
	switch {
	case filled && isPrefixedDigest(text):
		a.version = afterSeparator("@", pieces...)
		a.hasTagField = true
	case filled && validTag.MatchString(text):
		a.version = afterSeparator(":", pieces...)
		a.addDigest()
	default:
		a.hasTagField = true
	}
}

func (a *assembly) hasListOfTags() bool {
	return len(a.mapNode.Get("tags").Items()) > 0 && a.version == nil && !source.HasVersion(a.spelling())
}

func (a *assembly) listWithEachTag() {
	for _, item := range a.mapNode.Get("tags").Items() {
		tag := wholeValue(item)
		tag.noDigest = true
		a.list(slices.Concat(a.image, afterSeparator(":", tag)))
	}
}

func isPrefixedDigest(s string) bool {
	return strings.HasPrefix(s, digestPrefix) && validDigest.MatchString(s)
}

// isOwnTagField reports whether an entry is the place for this image's tag, even if it is empty.
func (a *assembly) isOwnTagField(e *entry) bool {
	if e.stem != a.stem {
		return false
	}
	isImageVersion := e.role == versionRole && (a.isOfImage(e) || e.kind == schemaDefaultEntry)
	return e.role == tagRole || isImageVersion
}

// addDigest adds the digest that stands beside the image, unless the chart switches it off or the tag carries one.
func (a *assembly) addDigest() {
	digest := a.companion(digestRole)
	if digest == nil || !validDigest.MatchString(digest.text) {
		return
	}
	if a.mapNode.Text("useDigest") == "false" || strings.Contains(spell(a.version), "@") {
		return
	}
	separator := "@" + digestPrefix
	if strings.HasPrefix(digest.text, digestPrefix) {
		separator = "@"
	}
	a.version = append(a.version, afterSeparator(separator, digest.piece)...)
}

func (a *assembly) ownTag() *piece {
	tag := a.companion(tagRole)
	if tag == nil {
		return nil
	}
	return &tag.piece
}

func (a *assembly) ownVersion() *piece {
	version := a.companion(versionRole)
	if version == nil {
		return nil
	}
	// An operator may also read a version as a number.
	version.noDigest = true
	return &version.piece
}

func (a *assembly) versionOfResource() *piece {
	if !a.base {
		return nil
	}
	return a.inherited(resourceVersions)
}

func (a *assembly) tagBesideHub() *piece {
	if a.base || !a.startsShared() {
		return nil
	}
	return a.inherited(tagsBesideHub)
}

func (a *assembly) globalTag() *piece {
	if a.base || !a.hasTagField {
		return nil
	}
	return a.inherited(globalTags)
}
