// Package list reads plain lists of references, one a line, such as scan prints.
package list

import (
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/format/documents"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format reads the files that are lists, and the references given with --image.
func Format(images []string) source.Format {
	return source.Format{File: read, Finish: func(all *source.Found) {
		flag := &source.File{Input: source.Input{Path: "--image", Name: "--image"}}
		for _, image := range images {
			if finding := parse(flag, item{text: strings.TrimPrefix(image, "docker://")}, all); finding != nil {
				finding.Origin.Rule, finding.Place = "flag", nil
			}
		}
	}}
}

// sampleSize is how many lines tell a list from any other file.
const sampleSize = 50

var listEndings = map[string]bool{"": true, ".txt": true, ".list": true, ".lst": true}

type item struct {
	text        string
	start, line int
}

func read(file *source.File, out *source.Found) bool {
	if !file.MayBeInput() || !isList(file, split(file.Text, sampleSize)) {
		return false
	}
	for _, it := range split(file.Text, len(file.Text)) {
		parse(file, it, out)
	}
	return true
}

func parse(file *source.File, it item, out *source.Found) *source.Finding {
	r, err := ref.Parse(it.text)
	if err != nil {
		out.Errorf("%s: %w\n  hint: give one image, such as quay.io/acme/api:v3, on each line or to each --image", file.At(it.line), err)
		return nil
	}
	finding := &source.Finding{
		Ref: r, Spelling: it.text, Origin: file.Origin(it.line, "list", ""),
		Place: &source.Span{File: file, Start: it.start, End: it.start + len(it.text)},
	}
	out.Add(finding)
	return finding
}

// split returns the first lines that are not empty, without comments, white space, quotes and "docker://".
func split(s string, most int) []item {
	var items []item
	for start, number := 0, 1; start < len(s) && len(items) < most; number++ {
		length := strings.IndexAny(s[start:], "\r\n")
		if length < 0 {
			length = len(s) - start
		}
		line, _, _ := strings.Cut(s[start:start+length], "#")
		name := strings.TrimPrefix(strings.Trim(line, " \t\u00a0\u200b\x1a\"',;"), "docker://")
		if name != "" {
			items = append(items, item{name, start + strings.LastIndex(line, name), number})
		}
		if start += length + 1; strings.HasPrefix(s[start-1:], "\r\n") {
			start++
		}
	}
	return items
}

// isList reports whether a file is meant as a list, so that a bad line in it is an error rather than a reason to skip it.
func isList(file *source.File, items []item) bool {
	images, words, yaml := 0, 0, 0
	for _, it := range items {
		switch {
		case strings.Contains(it.text, ": ") || strings.HasSuffix(it.text, ":") || strings.ContainsAny(it.text[:1], "-{["):
			yaml++
		case fields.LooksLikeImage(it.text):
			images, words = images+1, words+1
		case !strings.ContainsAny(it.text, " \t="):
			words++
		}
	}
	// One line of YAML among images is a slip, such as a space after the colon. A YAML file may hold a list in a string.
	if len(items) == 0 || yaml > 1 || yaml == 1 && (images == 0 || documents.IsNamedAsDocument(file.Path) || strings.ContainsAny(items[0].text, "[|>")) {
		return false
	}
	named := file.Given || strings.Contains(strings.ToLower(filepath.Base(file.Path)), "image") && listEndings[file.Ext()]
	return 2*images >= len(items) || words == len(items) && named || images > 0 && (named || words == len(items))
}
