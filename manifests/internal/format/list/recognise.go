package list

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// So many lines tell a list from any other file. The bytes are bounded too, since JSON may be all on one line.
const (
	sampleSize  = 50
	sampleBytes = 64 << 10
)

func firstLines(file *source.File, count int) []line {
	return splitLines(file.Text[:min(len(file.Text), sampleBytes)], count)
}

// sample counts the kinds of line at the start of a file. Headings are left out.
type sample struct {
	lines  int
	code   int // lines of YAML, JSON or settings
	images int // lines with an image, and rows of a table of them
	words  int // lines of one word
}

var codeLine = regexp.MustCompile(`^[{\[]|^(?:export )?[^ ,;]+ *=|^[^ ]+: `)

func takeSample(lines []line) sample {
	var s sample
	var header *table
	for _, current := range lines {
		if found := readHeader(current); found != nil {
			header = found
			continue
		}
		if current.isMarkedAsHeading() || total.MatchString(current.text) {
			continue
		}
		s.lines++
		switch {
		case codeLine.MatchString(current.text):
			s.code++
		case holdsImages(current), header != nil && header.hasRow(current):
			s.images++
		case len(current.words) == 1:
			s.words++
		}
	}
	return s
}

// holdsImages tells a line of a list from a sentence or a command that mentions an image.
func holdsImages(current line) bool {
	_, isClear := current.names()
	isRow := separatorIn(current) != noSeparator
	return current.countImages() > 0 && (isClear || isRow)
}

// isList reports whether a file is meant as a list, so that a bad line in it is an error rather than
// a reason to skip it.
func isList(file *source.File) bool {
	// Most files are manifests, and their first line shows it.
	if file.NamedAsDocument() && slices.ContainsFunc(firstLines(file, 1), line.couldBeYAML) {
		return false
	}
	lines := firstLines(file, sampleSize)
	s := takeSample(lines)
	if s.lines == 0 || isDocument(file, s, lines) {
		return false
	}
	onlyNames := s.images+s.words == s.lines
	if 2*s.images >= s.lines || onlyNames && s.images > 0 {
		return true
	}
	// A page of documentation about images is a list only if it is little else.
	isProse := file.Ext() == ".md" && !file.Given
	if isProse || !file.Given && !file.NamedAsImageList() {
		return false
	}
	return onlyNames || mentionsImage(lines)
}

// isMostlyImages reports whether most of a file's first lines have a full name somewhere in them.
func isMostlyImages(file *source.File) bool {
	lines := firstLines(file, sampleSize)
	images := 0
	for _, current := range lines {
		if source.MentionsFullName(current.text) {
			images++
		}
	}
	return images > 0 && 2*images >= len(lines)
}

func mentionsImage(lines []line) bool {
	for _, current := range lines {
		if current.countImages() > 0 {
			return true
		}
	}
	return false
}

// isDocument allows one line of code among images, which is a slip such as a space after the colon.
func isDocument(file *source.File, s sample, lines []line) bool {
	if s.code > 1 || s.code == 1 && s.images == 0 {
		return true
	}
	if file.NamedAsDocument() && slices.ContainsFunc(lines, line.couldBeYAML) {
		return true
	}
	// Nothing but its content says what a pipe holds.
	if file.Ext() == "" && !file.NamedAsImageList() && hasOtherSequence(lines) {
		return true
	}
	// A YAML file may hold a list in a string.
	return s.code == 1 && strings.ContainsAny(lines[0].text, "[|>")
}

func (l line) couldBeYAML() bool {
	return l.isBullet || l.isMarkedAsHeading() || codeLine.MatchString(l.text)
}

// hasOtherSequence reports whether the lines are YAML with a sequence of other things than images, such as arguments.
func hasOtherSequence(lines []line) bool {
	hasKey := false
	for _, current := range lines {
		hasKey = hasKey || strings.HasSuffix(current.text, ":")
		if hasKey && current.isBullet && !current.couldBeNames() {
			return true
		}
	}
	return false
}
