package fields

// This file asks what, besides its shape, shows that a value is an image. A model, a package or a password may
// have that shape too.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

var (
	// modelHost serves language models under names that look like an image's.
	modelHost = anyOf(`^(?:hf|huggingface)\.co/`, `^(?:registry\.)?ollama\.(?:ai|com)/`)
	// pullCommand captures the arguments so far of a command that pulls an image.
	pullCommand = regexp.MustCompile(`\b(?:docker|podman|nerdctl|crictl|ctr|buildah|skopeo|crane|regctl)\b` +
		`[^;&|]*?\s(?:pull|run|create|from|copy|cp)\s([^;&|]*)$`)

	secretWords = newWordSet(`password passwords passwd passphrase pass pwd secret secrets token tokens key keys
		credential credentials creds auth`)
	// A component of a product may be called one of these, and its key then holds its image.
	componentWords = newWordSet("auth authorization credential credentials")
)

// maxCommand bounds how far before a value its command is looked for, in bytes.
const maxCommand = 2000

// dottedWord is a first part with a dot that is no host: a word with a version, or a reversed domain as in Maven.
var dottedWord = regexp.MustCompile(`^(?:[a-z][\w.-]*\.\d[\w-]*|(?:com|org|net|io)\.[\w.-]+)/`)

// isConfirmed reports whether the key, the host or a command shows that the candidate, spelt so, is an image.
func (c *candidate) isConfirmed(spelling string) bool {
	hostConfirms := hasHost(spelling) && !modelHost.MatchString(spelling) && !dottedWord.MatchString(spelling)
	return hostConfirms || c.keyConfirms() || c.isPulled()
}

func (c *candidate) keyConfirms() bool {
	isPartOfName := c.role == repositoryRole || c.role == nameRole && c.hasCompanion(tagRole)
	if c.nearImageWord() || isPartOfName || c.kind == urlEntry {
		return true
	}
	isContainer := containerWords[lastWord(splitWords(c.name))]
	return isContainer || c.keyOf(c.parentName()).speaksOfReference() || c.followsImageWord()
}

// followsImageWord recognises the keys of syntaxes that have no sign after one, as XML's <image> and Groovy's image.
func (c *candidate) followsImageWord() bool {
	return c.kind == textEntry && c.name == "" && roles[lastWord(splitWords(c.commandBefore()))] == imageRole
}

// isPulled reports whether the value is the first image in a command that pulls one. Later words are the container's.
func (c *candidate) isPulled() bool {
	command := pullCommand.FindStringSubmatch(c.commandBefore())
	if command == nil || strings.HasSuffix(strings.TrimRight(command[1], `"'`), "=") {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(command[1]), func(word string) bool {
		return imageLikelihood(strings.Trim(word, `"'`)) == unmistakable
	})
}

// commandBefore returns what stands before the value in its line of a script, or in its list of arguments.
func (c *candidate) commandBefore() string {
	before := c.node.Value[max(0, c.start-maxCommand):c.start]
	before = strings.ReplaceAll(before, "\\\n", " ")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if c.kind == textEntry || c.mapNode != nil || len(c.path) == 0 {
		return before
	}
	var words []string
	if field := c.path[len(c.path)-1]; field.name == "args" {
		for _, word := range field.parent.Get("command").Items() {
			words = append(words, word.Value)
		}
	}
	for _, e := range c.entries[max(0, c.index-reachInList):c.index] {
		words = append(words, e.node.Value)
	}
	return strings.Join(append(words, before), " ")
}

// isNamedSecret reports whether the key says that the value is a password or a token.
func (c *candidate) isNamedSecret() bool {
	if !redact.IsSecretName(c.name) {
		return false
	}
	isAmongImages := c.underImage && c.keyOf(c.parentName()).plural
	isComponent := componentWords[lastWord(splitWords(c.name))] && (c.underImage || onRegistry(c.value))
	return !c.speaksOfReference() && !isAmongImages && !isComponent
}

// mayBeSecret reports whether the candidate stands where secrets do, and only its shape speaks for an image.
func (c *candidate) mayBeSecret(spelling string) bool {
	if c.keyConfirms() || onRegistry(spelling) {
		return false
	}
	if c.object != nil && c.object.Node.Text("kind") == "Secret" {
		return !c.isPulled()
	}
	if hasHost(spelling) {
		return false
	}
	keySuggests := secretWords.hasAny(splitWords(c.name)) || secretWords[lastWord(splitWords(c.parentName()))]
	return keySuggests || !strings.Contains(redact.Text(c.commandBefore()+spelling), spelling)
}
