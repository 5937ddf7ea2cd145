// Package list reads plain lists of references, one a line, such as scan prints.
package list

import (
	"math"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format reads the files that are lists, and the references given with --image.
func Format(images []string) source.Format {
	addFlags := func(out *source.Found) {
		for _, image := range images {
			name := strings.TrimPrefix(image, source.Transport)
			add(source.Flag("--image"), item{text: name}, "flag", nil, out)
		}
	}
	return source.Format{
		File:     read,
		Requests: []source.Request{source.Task{Name: "--image", At: source.Implied, Run: addFlags}},
	}
}

func read(file *source.File, out *source.Found) bool {
	if !file.MayBeInput() || !isList(file) {
		return false
	}
	for _, item := range split(file.Text, math.MaxInt) {
		place := &source.Span{File: file, Start: item.start, End: item.start + len(item.text)}
		add(file, item, "list", place, out)
	}
	return true
}

func add(file *source.File, item item, rule string, place source.Place, out *source.Found) {
	image, err := ref.Parse(item.text)
	if err != nil {
		out.Errorf("%s: %w", file.At(item.line), err).
			WithFix("give one image, such as quay.io/acme/api:v3, on each line or to each --image")
		return
	}
	out.Add(&source.Finding{Ref: image, Spelling: item.text, Origin: file.Origin(item.line, rule, ""), Place: place})
}

// item is what a line holds, without its comment, white space, quotes and transport.
type item struct {
	text  string
	start int // the offset of text in the file
	line  int
}

// padding is what editors, web pages and spreadsheets leave around a name.
const padding = " \t\u00a0\u200b\x1a\"',;"

// split returns the items of the first lines that have one.
func split(content string, most int) []item {
	var items []item
	start := 0
	for number := 1; start < len(content) && len(items) < most; number++ {
		line, length := firstLine(content[start:])
		line, _, _ = strings.Cut(line, "#")
		name := strings.TrimPrefix(strings.Trim(line, padding), source.Transport)
		if name != "" {
			items = append(items, item{text: name, start: start + strings.LastIndex(line, name), line: number})
		}
		start += length
	}
	return items
}

// firstLine returns a line, and its length with the line end, which may be of any kind.
func firstLine(content string) (line string, length int) {
	end := strings.IndexAny(content, "\r\n")
	if end < 0 {
		return content, len(content)
	}
	if strings.HasPrefix(content[end:], "\r\n") {
		return content[:end], end + 2
	}
	return content[:end], end + 1
}
