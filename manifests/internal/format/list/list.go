// Package list reads lists of images as people keep them: one a line, with headings, bullets and counts, several
// on a line, or as a column of a table.
package list

import (
	"math"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const writeOneALine = "give one image, such as quay.io/acme/api:v3, on each line or to each --image"

// Format reads the files that are lists, and the references given with --image.
func Format(images []string) source.Format {
	addFlags := func(out *source.Found) {
		for _, image := range images {
			name := strings.TrimPrefix(image, source.Transport)
			add(&source.Finding{Spelling: name, Origin: source.Flag("--image").Origin(0, "flag", "")}, out)
		}
	}
	return source.Format{
		File:     read,
		Requests: []source.Request{source.Task{Name: "--image", At: source.Implied, Run: addFlags}},
	}
}

func read(file *source.File, out *source.Found) bool {
	if isGarbled(file) {
		out.Gapf(record.GapUnreadFile, file.Whole(), "this list is not text in one encoding, so it is not read").
			WithFix("save it again as UTF-8; PowerShell's >> adds UTF-16 to any file")
		return true
	}
	// A file within another may be a token or a key, which no message must quote.
	if file.Binary || file.DecodedFrom != nil && !file.NamedAsImageList() {
		return false
	}
	if !isList(file) {
		return reportOtherForm(file, out)
	}
	lines := splitLines(file.Text, math.MaxInt)
	r := &reader{file: file, out: out, lines: lines, table: guessTable(lines)}
	for i := range lines {
		r.readLine(i)
	}
	if isKubesprays(file) {
		out.LeaveAlone()
	}
	return true
}

// isKubesprays recognises the list of sources that kubespray generates, by the other one beside it.
func isKubesprays(file *source.File) bool {
	return file.Base() == "images.list" && source.Exists(file.Parent().Child("files.list").Path)
}

func isGarbled(file *source.File) bool {
	return file.NamedAsImageList() && (file.Binary || strings.Contains(file.Text, "\x00"))
}

// reportOtherForm takes a text file that is about images and is no list, such as one of commands or of mappings.
// One that the user named is left to be read as settings, or refused.
func reportOtherForm(file *source.File, out *source.Found) bool {
	mayBeOne := file.Ext() == ".txt" || file.NamedAsImageList() && file.Ext() != ".md"
	if file.Given || !mayBeOne || !isMostlyImages(file) {
		return false
	}
	if _, isDocument := file.Documents(); isDocument {
		return false
	}
	out.Gapf(record.GapUnreadFile, file.Whole(), "this file names images, in a form that airgap does not read").
		WithFix("write one image on each line, or leave the file out with --skip")
	return true
}

// add completes a finding from its spelling.
func add(finding *source.Finding, out *source.Found) {
	image, err := ref.Parse(finding.Spelling)
	if err != nil {
		out.Errorf("%s: %w", finding.Origin, err).WithFix(writeOneALine)
		return
	}
	finding.Ref = image
	out.Add(finding)
}

// reader goes through the lines of one list.
type reader struct {
	file  *source.File
	out   *source.Found
	lines []line
	table *table // nil outside one
}

func (r *reader) readLine(i int) {
	current := r.lines[i]
	if header := readHeader(current); header != nil {
		r.table = header
		return
	}
	if r.table != nil && r.table.hasRow(current) {
		r.readRow(current)
		return
	}
	if r.isHeading(i) || total.MatchString(current.text) {
		return
	}
	names, isClear := current.names()
	if !isClear {
		r.failUnclear(current)
		return
	}
	for _, name := range names {
		r.addWord(current, name)
	}
}

var (
	// total is a line that counts the others.
	total = regexp.MustCompile(`(?i)^(?:(?:total|count|sum)\b[a-z :=]*\d+(?: images?)?|\d+ images?\b[a-z .:]*)$`)
	// titleWord is a word that a title has, and that no one would list as an image.
	titleWord = regexp.MustCompile(`\b(?:images?|list|containers|for|of|the|to|in)\b`)
)

// isHeading reports whether a line is a title for people. It says so where the words could be names too.
func (r *reader) isHeading(i int) bool {
	current := r.lines[i]
	if current.countImages() > 0 || strings.Contains(current.text, "/") && len(current.words) <= 2 {
		return false
	}
	if current.isMarkedAsHeading() {
		return true
	}
	if current.isBullet || !current.startsParagraph {
		return false
	}
	if !current.couldBeNames() {
		return true
	}
	// A phrase in lower case is a title on top of the list, and a doubt further down.
	isPhrase := len(current.words) > 1 && titleWord.MatchString(current.text)
	isTitle := isPhrase && i == 0 && len(r.lines) > 1
	if isTitle {
		r.out.Notef(source.Info, "%s: %q is taken for a title", r.file.At(current.number), current.text)
	}
	return isTitle
}

func (r *reader) failUnclear(current line) {
	if _, err := ref.Parse(current.text); err != nil && current.countImages() == 0 {
		r.out.Errorf("%s: %w", r.file.At(current.number), err).
			WithFix("%s; start any other line with #", writeOneALine)
		return
	}
	r.out.Errorf("%s: cannot tell which words of %q are images", r.file.At(current.number), current.text).
		WithFix("%s; put # before a remark", writeOneALine)
}

func (r *reader) addWord(in line, name word) {
	add(&source.Finding{
		Spelling: name.text,
		Origin:   r.file.Origin(in.number, "list", ""),
		Place:    &source.Span{File: r.file, Start: name.start, End: name.start + len(name.text)},
	}, r.out)
}
