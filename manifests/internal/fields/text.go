package fields

// This file searches values that are more than one word: scripts, settings, lists and Dockerfiles.

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// textSearch is the search of one text, a line at a time.
type textSearch struct {
	*walker
	// outer is the entry whose value is the text.
	outer entry
	line  piece
	// entries are the words of the lines so far, each under the name that comes before it.
	entries []entry
	// stages are the names that a Dockerfile's FROM can use without pulling anything.
	stages wordSet
	// hasMirrorRules is set for a text in the form of registries.conf.
	hasMirrorRules bool
}

// lineRules read one line of a text. The first that applies decides, and a line that none fits holds no image.
var lineRules = []searchRule[*textSearch]{
	{
		name:   "dockerfile",
		reason: "A build in the cluster pulls the image after FROM, unless that is an earlier stage.",
		when:   (*textSearch).isFromLine,
		then:   (*textSearch).readFromLine,
		example: example{
			input: `dockerfile: "FROM golang AS build\nFROM build"`,
			image: "docker.io/library/golang:latest",
		},
	},
	{
		name:    "mirror-rule",
		reason:  "In registries.conf, a prefix is compared with names, and a location takes its place.",
		when:    (*textSearch).isMirrorRule,
		then:    ignore[*textSearch],
		example: example{input: `rules: "[[registry]]\nprefix = 'quay.io/acme/shop:1.2'"`},
	},
	{
		name:   "search-expression",
		reason: "What sed or grep looks for is not pulled. What sed puts in its place may be.",
		when:   (*textSearch).hasSearchExpression,
		then:   (*textSearch).readAroundSearches,
		example: example{
			input: `script: "sed -i 's|quay.io/acme/shop:1.1|quay.io/acme/shop:1.2|' pod.yaml"`,
			image: "quay.io/acme/shop:1.2",
		},
	},
	{
		name:    "words",
		reason:  "Scripts and settings of every syntax put a name before a value, so valueRules can judge each word.",
		when:    (*textSearch).mayNameImage,
		then:    func(t *textSearch) { t.readWordsOf(t.line) },
		example: example{input: `config: "[proxy]\nimage = 'acme/proxy'"`, image: "docker.io/acme/proxy:latest"},
	},
}

// searchText searches an entry as a document if it is one, and else line by line.
func (w *walker) searchText(e entry) {
	mayHoldImage := e.mentionsImage || hasSlash(e.text) || speaksOfImage(e.text)
	if !mayHoldImage || w.searchNested(e) {
		return
	}
	t := &textSearch{walker: w, outer: e, stages: wordSet{"scratch": true}}
	t.hasMirrorRules = strings.Contains(e.text, "[[registry")
	at := 0
	for line := range strings.Lines(e.text) {
		t.line = e.slice(at, at+len(line))
		applyFirst(lineRules, t)
		at += len(line)
	}
	words := &scope{walker: w, entries: t.entries}
	for i := range words.entries {
		words.readEntry(i)
	}
}

// speaksOfImage looks for image, Image, IMAGE and FROM, without the cost of a copy in lower case.
func speaksOfImage(s string) bool {
	return strings.Contains(s, "mage") || strings.Contains(s, "MAGE") || strings.Contains(s, "FROM ")
}

// fromLine has two groups: the image, and the name of the stage.
var fromLine = regexp.MustCompile(`^\s*FROM\s+(?:--platform=\S+\s+)?([a-z0-9]\S*)(?:\s+(?i:as)\s+(\S+))?\s*$`)

func (t *textSearch) isFromLine() bool {
	return strings.Contains(t.line.text, "FROM") && fromLine.MatchString(t.line.text)
}

func (t *textSearch) readFromLine() {
	match := fromLine.FindStringSubmatchIndex(t.line.text)
	image := t.line.slice(match[2], match[3])
	// One unknown word after FROM is more often an SQL table than an image.
	if !t.stages[image.text] && imageLikelihood(image.text) > bareWord {
		// This cannot fail, since only what parses has a likelihood.
		_, _ = t.addFinding(&reference{pieces: []piece{image}}, origin{at: image, rule: "dockerfile"})
	}
	if namesStage := match[4] >= 0; namesStage {
		stage := t.line.text[match[4]:match[5]]
		t.stages[stage] = true
	}
}

var (
	// A word runs to white space or punctuation, but takes in whole any ${…}, $(…) or {{…}} that it touches.
	wordPattern = regexp.MustCompile(`(?:` +
		`\$\{[^}]*\}|\$\([\w.-]*\)|\{\{.*?\}\}|` +
		`[^\s"'\x60,;()\[\]{}<>|&\\]` + // \x60 is the backtick
		`)+`)
	commentStart = regexp.MustCompile(`(?:^|\s)#|^\s*(?://|;)`)
)

func withoutComment(line piece) piece {
	if !strings.ContainsAny(line.text, "#;") && !strings.Contains(line.text, "//") {
		return line // which spares most lines the pattern
	}
	comment := commentStart.FindStringIndex(line.text)
	if comment == nil {
		return line
	}
	return line.slice(0, comment[0])
}

func (t *textSearch) mayNameImage() bool {
	return strings.ContainsAny(t.line.text, ":=/@") || speaksOfImage(t.line.text)
}

// readWordsOf adds the words of a line to the entries, each under the name that comes before it.
func (t *textSearch) readWordsOf(line piece) {
	line = withoutComment(line)
	var name, previous string
	for _, at := range wordPattern.FindAllStringIndex(line.text, -1) {
		word := line.slice(at[0], at[1])
		// In NAME = VALUE and "NAME":VALUE, the sign is apart from the name.
		if strings.IndexAny(word.text, ":=") == 0 {
			name = previous
			word = word.from(1)
		}
		if word.text == "" {
			continue
		}
		previous = word.text
		switch code := line.text[at[1]-len(word.text):]; {
		case functionCall.MatchString(code):
			name = ""
		case !stringPrefix.MatchString(code):
			name = t.readWord(word, name)
		}
	}
}

// A program's text has words that are no values, as in image = lookup("key") and image = f"{name}:{tag}".
var (
	functionCall = regexp.MustCompile(`^(?:\w+=)?[A-Za-z_][\w.]*\(`)
	stringPrefix = regexp.MustCompile(`^[fr]["']`)
)

// readWord reads a word that stands after a name, and returns the name for the word after it.
func (t *textSearch) readWord(word piece, name string) (nextName string) {
	if label, ok := strings.CutSuffix(word.text, ":"); ok {
		return label
	}
	read := t.readArgument(word, name)
	e := read.entry
	// This is a flag, or a name whose value is in quotes and so is the next word.
	if e.text == "" {
		return cmp.Or(read.nextFlag, e.name)
	}
	// In a list such as "3.8=quay.io/acme/broker:3.8", the name outside says what the values are.
	nameSaysNothing := !e.mentionsImage && e.role == noRole
	if t.outer.speaksOfReference() && nameSaysNothing && source.HasVersion(e.text) {
		e.name = t.outer.name
		e.key = key{mentionsImage: true}
	}
	e.kind = textEntry
	if t.outer.kind == envEntry && e.name == t.outer.name {
		e.kind = envEntry
	}
	t.entries = append(t.entries, e)
	return ""
}
