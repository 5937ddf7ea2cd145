package fields

import (
	"slices"
	"strings"
	"unicode"
)

// wordSet is a set of words.
type wordSet map[string]bool

// newWordSet returns the set of the words in a text, which white space separates.
func newWordSet(text string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

func (set wordSet) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// splitWords returns the words of a name in lower case. It knows the usual styles: sidecarImage, SIDECAR_IMAGE,
// --sidecar-image and sidecar.image.
func splitWords(name string) []string {
	var words []string
	for run := range strings.FieldsFuncSeq(name, isSeparator) {
		start := 0
		for i, r := range run {
			if i > 0 && unicode.IsUpper(r) && capitalStartsWord(run, i) {
				words = appendWord(words, run[start:i])
				start = i
			}
		}
		words = appendWord(words, run[start:])
	}
	return words
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// capitalStartsWord reports whether the capital at index i starts a word. In CSIImage, the second I does.
func capitalStartsWord(run string, i int) bool {
	afterCapital := isUpper(run[i-1])
	beforeLowerCase := i+1 < len(run) && isLower(run[i+1])
	return !afterCapital || beforeLowerCase
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// appendWord adds a word in lower case. People run "image" into its neighbour, as in baseimage and imagetag,
// so those count as two.
func appendWord(words []string, word string) []string {
	word = strings.ToLower(word)
	for _, ending := range []string{"images", "image"} {
		if before, ok := strings.CutSuffix(word, ending); ok && before != "" {
			return append(words, before, ending)
		}
	}
	if after, ok := strings.CutPrefix(word, "image"); ok && mayFollowImage(after) {
		return append(words, "image", after)
	}
	return append(words, word)
}

func mayFollowImage(word string) bool { return roles[word] != noRole || wholeReferenceWords[word] }

// What is under a key with one of these words is pushed rather than pulled, or is no container image at all.
var foreignWords = newWordSet("git github gitlab chart helm maven npm rbd output destination dest push")

func isForeign(name string) bool { return foreignWords.hasAny(splitWords(name)) }

// isOutput reports whether a name says where a build's result goes, as "output" and --destination-image do.
func isOutput(name string) bool {
	words := splitWords(name)
	if len(words) == 0 || len(words) > 2 {
		return false
	}
	return words[0] == "output" || words[0] == "destination"
}

// Values that switch something on or off, also under a key such as "image".
var switchValues = newWordSet("true false yes no on off none default enabled disabled")
