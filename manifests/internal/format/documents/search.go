package documents

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Searcher parses files for a fields.Finder.
type Searcher struct{ finder *fields.Finder }

// NewSearcher returns a Searcher, which is safe for concurrent use.
func NewSearcher(finder *fields.Finder) Searcher { return Searcher{finder} }

// Search finds the images in a file that must be YAML or JSON.
func (s Searcher) Search(file *source.File, out *source.Found) {
	if fault := s.search(file, out); fault != nil {
		reportInvalid(file, fault, out)
	}
}

// searchPromised is Search for a file that has only promised to be YAML or JSON. In a folder, it may turn out
// to be a template, or another program's settings. It reports whether the file is an input.
func (s Searcher) searchPromised(file *source.File, out *source.Found) bool {
	fault := s.search(file, out)
	switch {
	case fault == nil:
		return true
	case file.Given || fault.Limit:
		reportInvalid(file, fault, out)
	case file.DecodedFrom != nil:
		s.searchUnparsed(file, fault, out)
	case isTemplate(file):
		return reportTemplate(file, out)
	case file.Ext() == ".json" && !mayCallForImage(file):
		return false // compilers and editors allow a comma too many
	default:
		reportInvalid(file, fault, out)
	}
	return true
}

// searchUnparsed is for a file within another, which is often filled in on the machine before anything parses it.
func (s Searcher) searchUnparsed(file *source.File, fault *yamldoc.Error, out *source.Found) {
	s.SearchText(file, out)
	if manifestLine.MatchString(file.Text) && mayCallForImage(file) {
		out.Gapf(record.GapUnreadFile, file.Origin(fault.Line, "", ""),
			"the manifest here is a template or is not valid YAML, so its images may not all be listed").
			WithFix("name what it renders to as an input, and accept this gap")
	}
}

func reportInvalid(file *source.File, fault *yamldoc.Error, out *source.Found) {
	out.Errorf("%s: not valid YAML or JSON: %s", file.At(fault.Line), fault.Message).
		WithFix("%s", fixFor(file, fault))
}

func (s Searcher) search(file *source.File, out *source.Found) *yamldoc.Error {
	var found source.Found // a file with a fault gives nothing
	for roots, err := range parse(file) {
		if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
			return fault
		}
		found.Merge(s.searchPart(file, roots))
	}
	out.Merge(&found)
	return nil
}

// searchPart searches some documents of a file, and keeps only those of their nodes that the results hold.
func (s Searcher) searchPart(file *source.File, roots []*yamldoc.Node) *source.Found {
	found := &source.Found{}
	s.finder.Search(file, roots, found)
	for _, root := range roots {
		root.Fold()
	}
	return found
}

func parse(file *source.File) iter.Seq2[[]*yamldoc.Node, error] {
	if !isJSONObject(file) {
		return yamldoc.ParseInParts(file.ValidUTF8())
	}
	// JSON with a comma missing is often valid YAML that means something else.
	return func(yield func([]*yamldoc.Node, error) bool) { yield(yamldoc.ParseJSON(file.ValidUTF8())) }
}

func isJSONObject(file *source.File) bool {
	return file.Ext() == ".json" && !file.Rendered() && strings.HasPrefix(strings.TrimSpace(file.Text), "{")
}

func fixFor(file *source.File, fault *yamldoc.Error) string {
	if file.Rendered() {
		return "check the template and the values that it is given"
	}
	fix := likeliestFix(file, fault)
	if file.Given {
		return fix
	}
	return fmt.Sprintf("%s, or leave it out with --skip '%s'", fix, file.Name)
}

// likeliestFix knows the usual ways in which a file comes to be invalid.
func likeliestFix(file *source.File, fault *yamldoc.Error) string {
	switch {
	case fault.Limit:
		return "simplify the file"
	case strings.HasPrefix(file.Text, "```"):
		return "remove the Markdown fence around it"
	case strings.Contains(file.Text, ":\u00a0"):
		return "replace the no-break spaces, which web pages leave in copied text, with ordinary ones"
	case strings.Contains(file.Text, "\n\t") && file.Ext() != ".json":
		return "indent with spaces, since YAML allows no tabs there"
	case isTemplate(file):
		return "this looks like a template: name its chart, or render it first"
	}
	return "correct the file"
}
