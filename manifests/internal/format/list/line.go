package list

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// line is one that says something, without its comment, its bullet and the space around it.
type line struct {
	text   string
	start  int    // the offset of text in the file
	indent string // what stands before text, if it has no bullet
	number int
	words  []word

	isBullet        bool
	isUnderlined    bool
	startsParagraph bool
}

// word is a piece of a line, without its quotes and transport.
type word struct {
	text  string
	start int // the offset of text in the file
}

const (
	// blanks has what editors and web pages leave in copied text, and the mark of a second file that was joined on.
	blanks = " \t\r\n\u00a0\u200b\ufeff\x1a"
	quotes = "\"'`*"
)

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n|$`)
	// Rules under a heading and in a table, and the fences of Markdown.
	decoration = regexp.MustCompile("^(?:[-=_*~|:+ ]{3,}|```\\w*)$")
	bullet     = regexp.MustCompile(`^(?:[-*+•–]|\d+[.)])[ \t]+(?:\[[ xX]\][ \t]+)?`)
	// A word, or a remark in brackets.
	wordOrRemark = regexp.MustCompile(`\([^)]*\)|[^,;|` + blanks + `]+`)
	// A count, as 'uniq -c' puts before a name or people after one.
	count = regexp.MustCompile(`^(?:[x×]?\d+|\d+[x×])$`)
)

// splitLines returns the first lines that say something.
func splitLines(content string, most int) []line {
	var lines []line
	startsParagraph := true
	start := 0
	number := 1
	for start < len(content) && len(lines) < most {
		raw := content[start : start+rowLength(content[start:])]
		current := newLine(raw, start, number)
		start += len(raw) + len(lineEnd.FindString(content[start+len(raw):]))
		number += 1 + strings.Count(raw, "\n")
		if len(current.words) > 0 && !decoration.MatchString(current.text) {
			current.startsParagraph = startsParagraph
			startsParagraph = false
			lines = append(lines, current)
			continue
		}
		if !startsParagraph && strings.HasPrefix(current.text, "===") {
			lines[len(lines)-1].isUnderlined = true
		}
		startsParagraph = true
	}
	return lines
}

func newLine(raw string, start, number int) line {
	raw = withoutComment(raw)
	rest := strings.TrimLeft(raw, blanks)
	mark := bullet.FindString(rest)
	rest = rest[len(mark):]
	l := line{
		text:     strings.TrimRight(rest, blanks),
		start:    start + len(raw) - len(rest),
		number:   number,
		isBullet: mark != "",
	}
	if !l.isBullet {
		l.indent = raw[:len(raw)-len(rest)]
	}
	for _, span := range wordOrRemark.FindAllStringIndex(l.text, -1) {
		if found := l.wordAt(span[0], span[1]); found.text != "" && !strings.HasPrefix(found.text, "(") {
			l.words = append(l.words, found)
		}
	}
	return l
}

// beforeComment matches up to a # that is not in quotes.
var beforeComment = regexp.MustCompile(`^(?:"[^"]*"|[^#])*`)

func withoutComment(raw string) string {
	if !strings.Contains(raw, "#") {
		return raw
	}
	return beforeComment.FindString(raw)
}

func (l line) wordAt(start, end int) word {
	raw := l.text[start:end]
	text := strings.TrimPrefix(strings.Trim(raw, blanks+quotes), source.Transport)
	return word{text: text, start: l.start + start + strings.LastIndex(raw, text)}
}

var section = regexp.MustCompile(`^\[[\w .-]+\]$`)

func (l line) isMarkedAsHeading() bool {
	return l.isUnderlined || strings.HasSuffix(l.text, ":") || section.MatchString(l.text)
}

func (w word) isImage() bool { return fields.LooksLikeImage(w.text) }

func (w word) isValidName() bool {
	_, err := ref.Parse(w.text)
	return err == nil
}

func (l line) countImages() int {
	images := 0
	for _, w := range l.words {
		if w.isImage() {
			images++
		}
	}
	return images
}

// couldBeNames reports whether a runtime would take each word for an image.
func (l line) couldBeNames() bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return !w.isValidName() })
}

// names returns the words that are images. It reports false where other words leave that in doubt.
func (l line) names() ([]word, bool) {
	names := l.withoutCounts()
	if len(names) == 1 {
		return names, true
	}
	images := 0
	for _, name := range names {
		if name.isImage() {
			images++
		} else if !name.isValidName() || looksLikeTag.MatchString(name.text) {
			return nil, false
		}
	}
	// A bare "nginx" is believed in the company of names that are unmistakable.
	return names, 2*images >= len(names)
}

var looksLikeTag = regexp.MustCompile(`^(?:v?\d|latest$|stable$)`)

// withoutCounts leaves a number that follows a name with no tag, since it may be meant as the tag.
func (l line) withoutCounts() []word {
	var names []word
	for i, w := range l.words {
		mayBeCount := i == 0 || source.HasVersion(l.words[i-1].text)
		if len(l.words) == 1 || !mayBeCount || !count.MatchString(w.text) {
			names = append(names, w)
		}
	}
	return names
}
