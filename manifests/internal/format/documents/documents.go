// Package documents decides which files are YAML, JSON or settings, and has them searched.
package documents

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format reads YAML and JSON under any name, and TOML and environment files that mention an image.
func Format(finder *fields.Finder) source.Format {
	return source.Format{File: func(file *source.File, out *source.Found) bool { return read(finder, file, out) }}
}

var (
	objectLine    = regexp.MustCompile(`(?m)^(?:- |[ \t]*\{?[ \t]*")?(?:apiVersion|kind)"?[ \t]*:`)
	imageLine     = regexp.MustCompile(`(?mi)^[ \t{"-]*[\w./-]*(?:images?|repository)"?:(?:\s|")`)
	mentionsImage = regexp.MustCompile(`(?i)image|repository`)
	jsonComment   = regexp.MustCompile(`(?m)^\s*(?://|/\*)`)
	setting       = regexp.MustCompile(`(?mi)^[ \t]*(?:export +)?[\w."-]*image[\w."-]*[ \t]*=`)
)

// IsNamedAsDocument reports whether a file's name promises YAML or JSON.
func IsNamedAsDocument(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func read(finder *fields.Finder, file *source.File, out *source.Found) bool {
	named := IsNamedAsDocument(file.Path)
	if !file.MayBeInput() {
		return false
	}
	// An editor's or compiler's settings, in JSON with comments, are not what they are named.
	if file.Ext() == ".json" && !file.Given && jsonComment.MatchString(file.Text) {
		named = false
	}
	if named || objectLine.MatchString(file.Text) {
		Search(finder, file, out)
		return true
	}
	if !file.Given && !mentionsImage.MatchString(file.Text) {
		return false
	}
	if roots, err := yamldoc.Parse(readable(file.Text)); err == nil && !slices.ContainsFunc(roots, isScalar) {
		finder.Search(file, roots, out)
		return true
	}
	switch settings := slices.Contains([]string{".toml", ".env", ".properties", ".ini"}, file.Ext()); {
	case !settings && imageLine.MatchString(file.Text) && !strings.EqualFold(filepath.Base(file.Path), "Makefile"):
		Search(finder, file, out) // for the error
	case !settings && !file.Given || !setting.MatchString(file.Text):
		return false
	default:
		if _, err := tomldoc.Parse(file.Text); err != nil && file.Ext() == ".toml" {
			out.Errorf("%s: %w\n  hint: correct the TOML", file.Label(), err)
		} else {
			SearchText(finder, file, out)
		}
	}
	return true
}

func isScalar(n *yamldoc.Node) bool { return n.Kind == yamldoc.Scalar }

// Search finds the images in a file that must be YAML or JSON.
func Search(finder *fields.Finder, file *source.File, out *source.Found) {
	parse := yamldoc.Parse
	// JSON with a comma missing is often valid YAML that means something else.
	if file.Ext() == ".json" && !file.Rendered && strings.HasPrefix(strings.TrimSpace(file.Text), "{") {
		parse = yamldoc.ParseJSON
	}
	roots, err := parse(readable(file.Text))
	var fault *yamldoc.Error
	if !errors.As(err, &fault) {
		finder.Search(file, roots, out)
		return
	}
	hint := "correct the file"
	switch {
	case file.Rendered:
		hint = "check the template and the values that it is given"
	case fault.Limit:
		hint = "simplify the file"
	case strings.HasPrefix(file.Text, "```"):
		hint = "remove the Markdown fence around it"
	case strings.Contains(file.Text, ":\u00a0"):
		hint = "replace the no-break spaces, which web pages leave in copied text, with ordinary ones"
	case strings.Contains(file.Text, "\n\t") && file.Ext() != ".json":
		hint = "indent with spaces, since YAML allows no tabs there"
	case strings.Contains(file.Text, "{{") || strings.Contains(file.Text, "{%"):
		hint = "this looks like a template: name its chart, or render it first"
	}
	if !file.Given && !file.Rendered {
		hint += ", or leave it out with --skip '" + file.Name + "'"
	}
	out.Errorf("%s: not valid YAML or JSON: %s\n  hint: %s", file.At(fault.Line), fault.Message, hint)
}

// SearchText finds the images in a file of settings.
func SearchText(finder *fields.Finder, file *source.File, out *source.Found) {
	finder.Search(file, []*yamldoc.Node{yamldoc.Raw(file.Text)}, out)
}

// readable replaces the bytes that are not UTF-8, such as a Latin-1 letter in a comment, one for one,
// so that the file parses and every offset holds.
func readable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	out := []byte(s)
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			out[i] = '_'
		}
	}
	return string(out)
}
