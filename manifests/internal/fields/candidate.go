package fields

import (
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// candidate is an entry that may be an image or start one, with all that the rules ask about it.
type candidate struct {
	*scope
	entry
	// index is the entry's place in the scope.
	index int

	// pieces are the entry's text with its parameters filled in, and value is what they spell.
	pieces     []piece
	value      string
	likelihood likelihood
	// scheme is dockerScheme or ociScheme for a value that starts with one.
	scheme string
	// unfilled is set when the text uses a parameter that has no default.
	unfilled bool
	// severalWords is set for a script, a list, a document or a template with spaces in it.
	severalWords bool
	// prefixed is set once another value has been put before it.
	prefixed bool
}

const (
	dockerScheme = "docker://"
	ociScheme    = "oci://"
)

func (s *scope) newCandidate(i int) *candidate {
	c := &candidate{scope: s, entry: s.entries[i], index: i}
	c.pieces = []piece{c.piece}
	c.scheme = schemeOf(c.text)
	if c.mayUseParameters() {
		pieces, filled := s.fillParameters(c.piece)
		c.pieces = pieces
		c.unfilled = !filled
	}
	c.value = spell(c.pieces)
	c.likelihood = imageLikelihood(c.value)
	if c.scheme == "" && isText(c.text) {
		c.severalWords = c.unfilled || isText(c.value)
	}
	return c
}

func schemeOf(text string) string {
	for _, scheme := range []string{dockerScheme, ociScheme} {
		if strings.HasPrefix(text, scheme) && !strings.ContainsAny(text, " \n") {
			return scheme
		}
	}
	return ""
}

func (c *candidate) mayUseParameters() bool {
	if c.scheme != "" || strings.Contains(c.text, "\n") {
		return false
	}
	return c.expectsImage() || c.mentionsImage || strings.HasPrefix(c.text, "${")
}

// nearImageWord reports whether the entry's own key mentions an image, or the key above it is one.
func (c *candidate) nearImageWord() bool { return c.mentionsImage || c.underImage }

// expectsImage reports whether the keys say outright that the value is an image, or an image's repository.
func (c *candidate) expectsImage() bool {
	isImageRepository := c.role == repositoryRole && c.nearImageWord()
	return c.role == imageRole || isImageRepository
}

// isTemplatedImage tells one image that is written as "{{ .Values.image }}" from a script or a list.
func (c *candidate) isTemplatedImage() bool {
	expectsOneImage := c.expectsImage() && !c.plural
	isOneTemplate := isPlaceholder(c.text) && !strings.ContainsAny(c.text, "\n\"")
	return expectsOneImage && isOneTemplate
}

// awaitsFilling reports whether something else has yet to fill in the value.
func (c *candidate) awaitsFilling() bool {
	if c.unfilled || c.severalWords {
		return true
	}
	return c.likelihood == noImage && isPlaceholder(c.value)
}

// handsParameterOn reports whether a placeholder only passes a value along, in a script or to another parameter.
func (c *candidate) handsParameterOn() bool {
	if c.kind == parameterEntry {
		return parameterUse.FindString(c.text) == c.text
	}
	return c.kind == textEntry
}

// isBuildOutput reports whether the entry names where a build's result goes.
func (c *candidate) isBuildOutput() bool {
	if c.grandparentName() == "build" && isOutput(c.parentName()) {
		return true
	}
	// A field or a variable with such a name belongs to a program that need not build anything.
	isSetting := c.kind == fieldEntry || c.kind == envEntry
	return !isSetting && isOutput(c.name)
}

// afterScheme returns the entry's text without docker:// or oci://.
func (c *candidate) afterScheme() piece { return c.from(len(c.scheme)) }

func (c *candidate) isImageURL() bool {
	name := c.afterScheme().text
	if c.scheme == "" || imageLikelihood(name) == noImage {
		return false
	}
	if c.scheme == dockerScheme {
		return true
	}
	return source.HasVersion(name) && !isForeign(c.name)
}

// parseError returns why the value is no reference, or nil.
func (c *candidate) parseError() error {
	_, err := ref.Parse(c.value)
	return err
}

func (c *candidate) isMistypedImage() bool {
	// In free text, the word after "image:" may be anything.
	if c.role != imageRole || c.kind == textEntry {
		return false
	}
	return meantAsImage(c.value) && c.parseError() != nil
}

// isPlainField reports whether the entry is a map's field with this role and no other word, as "tag" is.
func (c *candidate) isPlainField(r role) bool {
	return c.role == r && c.stem == "" && c.mapNode != nil
}

func (c *candidate) isTagWithoutRepository() bool {
	if !c.isPlainField(tagRole) || c.likelihood == unmistakable {
		return false
	}
	return c.keyOf(c.parentName()).role == imageRole && !c.hasNeighbour(mayBeName)
}

// mayBeName reports whether an entry could be an image's name, by its key or by its shape.
func mayBeName(e *entry) bool {
	switch e.role {
	case imageRole, repositoryRole, nameRole:
		return true
	}
	return imageLikelihood(e.text) > bareWord
}

// isStartOfName reports whether the key makes the value something that stands before a name.
func (c *candidate) isStartOfName() bool {
	if c.role == prefixRole {
		return c.nearImageWord()
	}
	isOwner := c.role == ownerRole && c.likelihood != unmistakable
	return c.role == registryRole || isOwner
}

// isNameInImageMap reports whether a "name" is the main part of an image that its map describes.
func (c *candidate) isNameInImageMap() bool {
	if !c.isPlainField(nameRole) || source.HasVersion(c.value) {
		return false
	}
	if c.hasCompanion(repositoryRole) || c.hasCompanion(imageRole) {
		return false
	}
	if c.hasCompanion(tagRole) {
		return c.underImage || c.hasCompanion(registryRole)
	}
	return c.underImage && c.likelihood > bareWord
}

func (c *candidate) isTagOrVersion() bool { return c.role == tagRole || c.role == versionRole }

// isUnmistakable reports whether the shape is enough. A tag's key outweighs it, unless the value has a path.
func (c *candidate) isUnmistakable() bool {
	mayBeTag := c.isTagOrVersion() && !hasSlash(c.value)
	return c.likelihood == unmistakable && !mayBeTag
}

// isTaggedName reports whether the value has a tag, after a path or an official image's name.
func (c *candidate) isTaggedName() bool {
	if c.likelihood != plausible || !source.HasVersion(c.value) {
		return false
	}
	isName := hasSlash(c.value) || wellKnown[source.Repository(c.value)]
	return isName && !isAddress(c.value)
}

func (c *candidate) hasTagOrRegistry() bool {
	return c.likelihood == plausible && (source.HasVersion(c.value) || onRegistry(c.value))
}

// isHubNameAmongImages reports whether a name such as acme/shop is one of several images, each under a name of its own.
func (c *candidate) isHubNameAmongImages() bool {
	if c.likelihood != twoParts || c.role != noRole {
		return false
	}
	underImages := c.underImage && c.keyOf(c.parentName()).plural
	return c.mentionsImage || underImages
}

// isUntaggedOnRegistry reports whether the value is such as quay.io/acme/shop, under a key that has no role.
func (c *candidate) isUntaggedOnRegistry() bool {
	if c.name == "" || c.role != noRole {
		return false
	}
	isUntagged := c.likelihood == plausible && !source.HasVersion(c.value)
	// HOST/OWNER alone is more often a prefix.
	hasOwnerAndName := strings.Count(c.value, "/") > 1
	return isUntagged && hasOwnerAndName && onRegistry(c.value)
}

var (
	containerFields = strings.Fields("command args script env imagePullPolicy volumeMounts securityContext")
	containerWords  = newWordSet("container containers sidecar sidecars step steps script")
)

// isContainerImage reports whether the entry is the image of something shaped like a container.
func (c *candidate) isContainerImage() bool {
	isSetting := switchValues[c.text] || c.text == injectedImage
	if c.name != "image" || isSetting {
		return false
	}
	return hasAnyField(c.mapNode, containerFields...) || containerWords.hasAny(splitWords(c.parentName()))
}
