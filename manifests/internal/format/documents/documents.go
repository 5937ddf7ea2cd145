// Package documents takes the files that no other format does: YAML and JSON under any name, and TOML and
// environment files that mention an image. It has package fields search them.
package documents

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var (
	objectLine    = regexp.MustCompile(`(?m)^(?:- |[ \t]*\{?[ \t]*")?(?:apiVersion|kind)"?[ \t]*:`)
	manifestLine  = regexp.MustCompile(`(?m)^(?:- |\{?[ \t]{0,4}")?apiVersion"?[ \t]*:`)
	imageLine     = regexp.MustCompile(`(?mi)^[ \t{"-]*[\w./-]*(?:images?|repository)"?:(?:\s|")`)
	imageSetting  = regexp.MustCompile(`(?mi)^[ \t]*(?:export +)?[\w."-]*image[\w."-]*[ \t]*=`)
	mentionsImage = regexp.MustCompile(`(?i)image|repository`)
	jsonComment   = regexp.MustCompile(`(?m)^\s*(?://|/\*)`)

	buildFiles = glob.New("*makefile*", "*justfile", "*.just", "jenkinsfile*",
		"tiltfile", "earthfile", "vagrantfile")
	settingsEndings = []string{".toml", ".env", ".properties", ".ini"}
)

// Format returns the format that goes after all the others.
func (s Searcher) Format() source.Format { return source.Format{File: s.read} }

func (s Searcher) read(file *source.File, out *source.Found) bool {
	if file.Binary || isChartsOwn(file) {
		return false
	}
	if mustBeDocument(file) {
		return s.searchPromised(file, out)
	}
	if !file.Given && !file.NamedAsImageList() && !mentionsImage.MatchString(file.Text) {
		return false
	}
	if roots, ok := file.Documents(); ok {
		out.Merge(s.searchPart(file, roots))
		return true
	}
	if isBrokenDocument(file) {
		return s.searchPromised(file, out)
	}
	return s.readSettings(file, out)
}

// isChartsOwn reports whether a file beside a chart is no manifest. Such values and tests name images that
// the install does not use.
func isChartsOwn(file *source.File) bool {
	return file.InChart && !file.Given && !manifestLine.MatchString(file.Text)
}

// mustBeDocument reports whether the name or a line promises YAML or JSON, so that anything else is an error.
func mustBeDocument(file *source.File) bool {
	if file.NamedAsDocument() && !isEditorSettings(file) {
		return true
	}
	return (file.Given || !isProgram(file)) && objectLine.MatchString(file.Text)
}

// isProgram is for a script or a Makefile, whose targets "kind" and "image" look like keys.
func isProgram(file *source.File) bool {
	return strings.HasPrefix(file.Text, "#!") || buildFiles.Match(strings.ToLower(file.Base()))
}

// isEditorSettings recognises the JSON with comments that editors and compilers keep.
func isEditorSettings(file *source.File) bool {
	return file.Ext() == ".json" && !file.Given && jsonComment.MatchString(file.Text)
}

// isBrokenDocument reports whether a file that does not parse names an image as YAML would.
func isBrokenDocument(file *source.File) bool {
	return !isProgram(file) && !isNamedAsSettings(file) && imageLine.MatchString(file.Text)
}

func isNamedAsSettings(file *source.File) bool { return slices.Contains(settingsEndings, file.Ext()) }

func (s Searcher) readSettings(file *source.File, out *source.Found) bool {
	mayBeSettings := file.Given || isNamedAsSettings(file)
	if !mayBeSettings || !imageSetting.MatchString(file.Text) {
		return false
	}
	if file.Ext() == ".toml" {
		if _, err := tomldoc.Parse(file.Text); err != nil {
			out.Errorf("%s: %w", file.Label(), err).WithFix("correct the TOML")
			return true
		}
	}
	s.SearchText(file, out)
	return true
}

// SearchText finds the images in a file of settings.
func (s Searcher) SearchText(file *source.File, out *source.Found) {
	s.finder.Search(file, []*yamldoc.Node{yamldoc.Raw(file.Text)}, out)
}
