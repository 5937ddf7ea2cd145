package fields

import (
	"slices"
	"strings"
)

// role is the part of a reference that a key says its value is.
type role uint8

const (
	noRole role = iota
	imageRole
	repositoryRole
	registryRole
	tagRole
	versionRole
	digestRole
	nameRole
	// These two are parts of a name only in an image's own map, or after the word "image".
	ownerRole
	prefixRole
)

var roles = map[string]role{
	"image": imageRole, "images": imageRole, "img": imageRole,
	"repository": repositoryRole, "repo": repositoryRole,
	"registry": registryRole, "hub": registryRole, "remote": registryRole,
	"tag":     tagRole,
	"version": versionRole,
	"digest":  digestRole, "sha": digestRole, "sha256": digestRole, "shasum": digestRole,
	"name": nameRole,
	"org":  ownerRole, "organization": ownerRole, "namespace": ownerRole, "project": ownerRole,
	"prefix": prefixRole,
}

var (
	// After "image", these words leave the value a whole reference.
	wholeReferenceWords = newWordSet(`name names ref refs reference url uri spec pullspec override overrides list
		location path`)
	// After "image", these words make the value something else.
	aboutImageWords = newWordSet(`policy secret secrets stream streams id ids size format dir directory gc type os
		family project checksum cache timeout interval enabled suffix pattern regex selector label labels annotation
		class key user username password token credential credentials auth file volume mount pool features owner`)
	// After "registry", these words leave the value a registry.
	addressWords = newWordSet("url host address name")
	// These words show that a key has to do with images, and do not say with which.
	qualifierWords = newWordSet("image images img base docker container")
)

// key is what the name of a field, variable, flag or parameter says about its value.
type key struct {
	role role
	// stem is the rest of the name. PROXY_IMAGE and proxyImageTag share one, so they belong together.
	stem string
	// mentionsImage is set when "image" is among the words.
	mentionsImage bool
	// aboutImage is set when the words go on to something that is no reference, as in imagePullPolicy.
	aboutImage bool
	// pattern is set when the value is matched against names, and so is not pulled.
	pattern bool
	// plural is set for "images", and base for "base image".
	plural, base bool
	// qualified is set when the name says what it is the tag or registry of: IMAGE_TAG or DOCKER_REPO, not TAG.
	qualified bool
}

// speaksOfReference reports whether the key mentions an image, and not as the subject of some other setting.
func (k key) speaksOfReference() bool { return k.mentionsImage && !k.aboutImage }

// keyName is a name that is being read as a key.
type keyName struct {
	key
	text  string
	words []string
	// These are the words on each side of the last "image". Both are empty if there is none.
	beforeImage, afterImage []string
}

// keyRules give a key its role and its stem. The first that applies decides.
var keyRules = []searchRule[*keyName]{
	{
		name:    "pattern",
		reason:  "A search, a condition, a block list or a signature's identity is compared with names.",
		when:    (*keyName).isPattern,
		then:    func(n *keyName) { n.pattern = true },
		example: example{input: `blockedImages: ["quay.io/acme/shop:1.2"]`},
	},
	{
		name:   "related-image",
		reason: "OLM's convention is that every RELATED_IMAGE_ variable is an image, whatever words follow.",
		when:   func(n *keyName) bool { return lastWord(n.beforeImage) == "related" },
		then: func(n *keyName) {
			n.role = imageRole
			n.stem = strings.Join(n.afterImage, " ")
		},
		example: example{input: `RELATED_IMAGE_CACHE: acme/cache`, image: "docker.io/acme/cache:latest"},
	},
	{
		name:    "about-image",
		reason:  "A word such as policy, secret or stream after image makes the value a setting, not a reference.",
		when:    func(n *keyName) bool { return aboutImageWords.hasAny(n.afterImage) },
		then:    func(n *keyName) { n.aboutImage = true },
		example: example{input: `imagePullSecret: shop/login`},
	},
	{
		name:    "whole-reference",
		reason:  "imageName, image_url and IMAGE_PULL_SPEC all mean the image itself.",
		when:    func(n *keyName) bool { return len(n.afterImage) == 1 && wholeReferenceWords[n.afterImage[0]] },
		then:    func(n *keyName) { n.assign(imageRole, n.beforeImage) },
		example: example{input: `proxyImageName: acme/proxy`, image: "docker.io/acme/proxy:latest"},
	},
	{
		name:   "address-of-part",
		reason: "registryURL is a registry, and IMAGE_REPO_NAME a repository.",
		when:   (*keyName).endsInAddressOfPart,
		then:   func(n *keyName) { n.assignRoleOfWord(len(n.words) - 2) },
		example: example{
			input: `{registryURL: quay.io, image: acme/shop, tag: "1.2"}`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:    "last-word",
		reason:  "As in English, the last word says what the thing is: an imageTag is a tag.",
		when:    func(n *keyName) bool { return roles[lastWord(n.words)] != noRole },
		then:    func(n *keyName) { n.assignRoleOfWord(len(n.words) - 1) },
		example: example{input: `{proxyImage: acme/proxy, proxyImageTag: "1.2"}`, image: "docker.io/acme/proxy:1.2"},
	},
	{
		name:   "stem-only",
		reason: "A key with no role still has a stem, by which its tag finds it.",
		when:   always[*keyName],
		then:   func(n *keyName) { n.assign(noRole, n.words) },
		example: example{
			input: `{IMAGE_PROXY: acme/proxy, IMAGE_PROXY_TAG: "1.2"}`,
			image: "docker.io/acme/proxy:1.2",
		},
	},
}

func readKey(name string) key {
	n := &keyName{text: name, words: splitWords(name)}
	n.qualified = qualifierWords.hasAny(n.words)
	for i, word := range slices.Backward(n.words) {
		if roles[word] == imageRole {
			n.splitAtImage(i)
			break
		}
	}
	applyFirst(keyRules, n)
	return n.key
}

// splitAtImage notes that the word at index i is the last "image".
func (n *keyName) splitAtImage(i int) {
	n.beforeImage = n.words[:i]
	n.afterImage = n.words[i+1:]
	// A "pull spec" is one thing, which "spec" can stand for.
	if len(n.afterImage) > 1 && slices.Equal(n.afterImage[:2], []string{"pull", "spec"}) {
		n.afterImage = n.afterImage[1:]
	}
	n.mentionsImage = true
	n.plural = n.words[i] == "images"
	n.base = lastWord(n.beforeImage) == "base"
}

func (n *keyName) endsInAddressOfPart() bool {
	if !addressWords[lastWord(n.words)] {
		return false
	}
	part := roles[lastWord(n.words[:len(n.words)-1])]
	// A plain repoURL is a Git or Helm repository.
	isImageRepository := part == repositoryRole && n.mentionsImage
	return part == registryRole || isImageRepository
}

// assignRoleOfWord takes the role from the word at index i, and the stem from those before it.
func (n *keyName) assignRoleOfWord(i int) { n.assign(roles[n.words[i]], n.words[:i]) }

// assign sets the role, and makes the stem of those words that tell one image from another.
func (n *keyName) assign(r role, words []string) {
	n.role = r
	var stem []string
	for _, word := range words {
		if !qualifierWords[word] && word != "default" {
			stem = append(stem, word)
		}
	}
	n.stem = strings.Join(stem, " ")
}

func lastWord(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
