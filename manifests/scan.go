// Package manifests finds the images that an install needs, in manifests, charts, kubeadm and runtime
// configs and release payloads, and knows how to point each place at another registry.
package manifests

import (
	"context"
	"errors"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/format/documents"
	"github.com/airgap-tools/airgap/manifests/internal/format/list"
	"github.com/airgap-tools/airgap/manifests/internal/format/script"
	"github.com/airgap-tools/airgap/manifests/internal/format/unread"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/request/operator"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Scan reads the inputs. It reports all the faults in them together, and with them a result that
// holds only the notes.
func Scan(ctx context.Context, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return &Result{}, err
	}
	return newScan(o, source.NewFiles(o.Stdin), o.Bundles.Refs(), formats).result(ctx)
}

// scan is one reading of the inputs.
type scan struct {
	Options
	env         *source.Env
	listFormats formatLister
	formats     []source.Format
	found       *source.Found
	// inputNames are those of the Paths, as a bundle records them.
	inputNames []string
}

type formatLister func(*source.Env, Options) []source.Format

// newScan prepares a scan. known are the images that names under the site's registry may stand for.
func newScan(o Options, files *source.Files, known []ref.Ref, listFormats formatLister) *scan {
	if o.Withheld == nil {
		o.Withheld = withheld.New(withheld.Files{}).Reason
	}
	found := &source.Found{}
	env := &source.Env{
		Files:    files,
		Remote:   o.Remote,
		Fetcher:  o.newFetcher(),
		SoFar:    found,
		Mapping:  o.Mapping,
		Bundles:  o.Bundles,
		Source:   newTracer(o.Mapping, o.Bundles, known).source,
		Withheld: o.Withheld,
		Optional: o.Optional,
		ChartFlags: source.ChartFlags{
			Values:      o.Values,
			Set:         o.Set,
			SetString:   o.SetString,
			APIVersions: o.APIVersions,
			Namespace:   o.Namespace,
			Spare:       o.SpareValues,
		},
	}
	return &scan{Options: o, env: env, listFormats: listFormats, found: found}
}

func (s *scan) result(ctx context.Context) (*Result, error) {
	if err := s.run(ctx); err != nil {
		_ = s.env.Fetcher.Close() // a later run removes what is left
		return &Result{Notes: scanNotes(s.found)}, err
	}
	return newResult(s), nil
}

// run fills s.found.
func (s *scan) run(ctx context.Context) error {
	if err := s.prepareFormats(); err != nil {
		return err
	}
	work := newQueue(s.env, s.formats)
	s.env.Survey = s.survey
	s.env.Peek = work.peek
	arguments := &source.Found{}
	inputs := s.gather(arguments)
	if err := work.run(ctx, inputs, arguments); err != nil {
		return err
	}
	s.applyFilters()
	for _, finding := range s.found.Findings {
		if finding.Source == (ref.Ref{}) {
			finding.Source = s.env.Source(finding.Ref)
		}
	}
	return errors.Join(distinct(s.found.Errors)...)
}

// prepareFormats joins the formats to the search of documents, which shows them each object that it meets.
func (s *scan) prepareFormats() error {
	catalogue, err := operators.Load()
	if err != nil {
		return err
	}
	finder, err := s.newFinder(catalogue.Rules())
	if err != nil {
		return err
	}
	finder.Object = s.offerObject
	implied := operator.New(s.env, catalogue, finder.Users)
	finder.Halves = implied.Halves()
	s.env.Implied = implied.Implied
	searcher := documents.NewSearcher(finder)
	s.env.Search = searcher.Search
	s.env.SearchText = searcher.SearchText
	s.formats = append(s.listFormats(s.env, s.Options), implied.Format())
	s.formats = append(s.formats, unread.Format(), script.Format(s.siteDomains()))
	s.formats = append(s.formats, list.Format(s.Images), searcher.Format())
	return nil
}

func (s *scan) newFinder(ofOperators fields.Rules) (*fields.Finder, error) {
	var rules []*source.File
	for _, path := range s.Rules {
		file, err := s.env.Files.Read(source.Input{Path: path, Given: true})
		if err != nil {
			return nil, err
		}
		rules = append(rules, file)
	}
	return fields.New(ofOperators, rules...)
}

func (s *scan) offerObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	for _, format := range s.formats {
		if format.Object != nil && format.Object(file, object, out) {
			return true
		}
	}
	return false
}

// applyFilters drops the findings that some input rules out.
func (s *scan) applyFilters() {
	for _, keeps := range s.found.Filters {
		var kept []*source.Finding
		for _, finding := range s.found.Findings {
			if keeps(finding, s.found) {
				kept = append(kept, finding)
			}
		}
		s.found.Findings = kept
	}
}

// distinct returns each error once. A file that several kustomizations use fails each of them alike.
func distinct(errs []error) []error {
	var once []error
	seen := map[string]bool{}
	for _, err := range errs {
		text := hint.Text(err)
		if !seen[text] {
			seen[text] = true
			once = append(once, err)
		}
	}
	return once
}
