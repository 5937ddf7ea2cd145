package list

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// sampleSize is how many lines tell a list from any other file.
const sampleSize = 50

var listEndings = []string{"", ".txt", ".list", ".lst"}

// sample counts the kinds of line at the start of a file.
type sample struct {
	lines  int
	yaml   int
	images int
	words  int // lines of one word, the images among them
}

func takeSample(items []item) sample {
	s := sample{lines: len(items)}
	for _, item := range items {
		switch {
		case looksLikeYAML(item.text):
			s.yaml++
		case fields.LooksLikeImage(item.text):
			s.images++
			s.words++
		case !strings.ContainsAny(item.text, " \t="):
			s.words++
		}
	}
	return s
}

func looksLikeYAML(line string) bool {
	hasKey := strings.Contains(line, ": ") || strings.HasSuffix(line, ":")
	return hasKey || strings.ContainsAny(line[:1], "-{[")
}

// isList reports whether a file is meant as a list, so that a bad line in it is an error rather than
// a reason to skip it.
func isList(file *source.File) bool {
	items := split(file.Text, sampleSize)
	if len(items) == 0 {
		return false
	}
	s := takeSample(items)
	if isYAML(file, s, items[0].text) {
		return false
	}
	mostlyImages := 2*s.images >= s.lines
	onlyWords := s.words == s.lines
	if mostlyImages {
		return true
	}
	if file.Given || isNamedAsList(file) {
		return onlyWords || s.images > 0
	}
	return onlyWords && s.images > 0
}

// isYAML allows one line of YAML among images, which is a slip such as a space after the colon.
func isYAML(file *source.File, s sample, firstLine string) bool {
	if s.yaml != 1 {
		return s.yaml > 1
	}
	// A YAML file may hold a list in a string.
	opensString := strings.ContainsAny(firstLine, "[|>")
	return s.images == 0 || opensString || file.NamedAsDocument()
}

func isNamedAsList(file *source.File) bool {
	return strings.Contains(strings.ToLower(file.Base()), "image") && slices.Contains(listEndings, file.Ext())
}
