package features

// This file finds the lines of text that name an image.

import (
	"regexp"
	"strings"
)

var (
	// imageLine matches a key, a flag or a variable that is named for an image, or the source of an installer.
	imageLine = regexp.MustCompile(`(?i)(?:images?(?:[_-]?(?:name|ref|repository))?|image_\w+|repoURL)["']?(?:[:=]|$)`)
	// spelledImage matches a reference that has a path and a tag or a digest.
	spelledImage = regexp.MustCompile(`(?:^|[\s"'=])[a-z][\w.-]*(?:/[\w.-]+)+[:@]\w`)
	nameLine     = regexp.MustCompile(`^\s*(?:- )?name: "?([\w-]+)`)
)

func (f *siteFinder) visitText(text string, g *guard) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "name: ") {
			f.noteName(line)
		}
		if f.line == nil && mayNameImage(line) {
			f.line = &Site{Template: f.template, owner: f.lastName}
		}
		if f.line != nil {
			words := strings.FieldsFunc(line, isSeparator)
			f.line.words = append(f.line.words, words...)
			f.addGoal(f.line, g, namesAmong(words))
		}
		if strings.HasSuffix(line, "\n") {
			f.line = nil
		}
	}
}

// namesAmong returns those of a line's words that are an image, or the start of one.
func namesAmong(words []string) []string {
	var names []string
	for i, word := range words {
		followsKey := i > 0 && words[i-1] == "image:"
		if spelledImage.MatchString(word) || followsKey && plainName.MatchString(word) {
			names = append(names, word)
		}
	}
	return names
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=,{}", r) }

func (f *siteFinder) noteName(line string) {
	if match := nameLine.FindStringSubmatch(line); match != nil {
		f.lastName = match[1]
	}
}

// mayNameImage spares most lines the patterns, since the CRDs among templates can have megabytes.
func mayNameImage(line string) bool {
	line = strings.TrimLeft(line, " ")
	if strings.HasPrefix(line, "#") || strings.HasSuffix(line, ":\n") {
		return false
	}
	for _, sign := range []string{"mage", "MAGE", "repoURL"} {
		if strings.Contains(line, sign) && imageLine.MatchString(line) {
			return true
		}
	}
	isInstaller := strings.HasPrefix(line, "kind: Helm")
	return isInstaller || strings.Contains(line, "/") && spelledImage.MatchString(line)
}

// startsLine reports whether a term may begin with a line's end. It looks only at what comes first.
func startsLine(t term) bool {
	switch t := t.(type) {
	case *constant:
		text, _ := t.value.(string)
		return strings.HasPrefix(strings.TrimLeft(text, " \t\r"), "\n")
	case *sequence:
		return len(t.parts) > 0 && startsLine(t.parts[0])
	case *branch:
		if t.then == nothing {
			return startsLine(t.otherwise)
		}
		return startsLine(t.then)
	default:
		return false
	}
}
