package manifests

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Plan says what Repoint is to change.
type Plan struct {
	// Targets gives findings their new names. The others stay as they are.
	Targets map[*Finding]ref.Ref
	// NodeSelectors gives labels to add to the nodeSelector of editable pods.
	NodeSelectors map[*Pod]map[string]string
	// Site, if set, goes into each install-config.
	Site *Site
	// Sources, if set, are where installers are to get their charts and repositories. Give the scan the same
	// Mapping and GitServer.
	Sources *Sources
	// Gaps are what the plan has to leave. They join those of the result, and may be accepted like them.
	Gaps record.Gaps
}

// Site is what OpenShift's installer must know of the site's registry.
type Site = source.Site

// Sources say where installers find charts and repositories in the site.
type Sources = source.Sources

// Mirror says where a source repository is in the site's registry.
type Mirror = source.Mirror

// Repointed is the outcome of a Plan. Nothing has been written.
type Repointed struct {
	// Files are all the input files, changed or not, and any that are to be added.
	Files []File
	Moves []Move
	// Gaps are those of the scan, and what could not be repointed.
	Gaps  record.Gaps
	Notes []Note
}

// Move is a finding and its new name.
type Move struct {
	*Finding
	To ref.Ref
}

// File is the content of a file before and after.
type File struct {
	Path string // "-" for standard input
	// Out is where the file belongs below an output folder.
	Out string
	// Old is nil for a file that does not exist yet, such as the values written for a chart.
	Old, New []byte
	// Sensitive is set for a kind of file that holds passwords, which only the file itself may show.
	Sensitive bool
	// Generated is set for a file that is no input, and that each rewrite writes anew.
	Generated bool
	// CopiedFrom are the files whose values a generated one may repeat.
	CopiedFrom []string
	// Install is set for the values of a chart that is installed with helm.
	Install *Install
}

// Install is what 'helm install' needs besides the values that Repoint gives.
type Install = source.Install

// Repoint works out the new content of the inputs. It changes only the bytes that it must, then scans
// the result and fails unless that names the images that were asked for.
func (r *Result) Repoint(ctx context.Context, plan Plan) (*Repointed, error) {
	moves := r.moves(plan.Targets)
	edits := &source.Edits{}
	err := errors.Join(
		source.Repoint(ctx, moves, edits, r.scan.found.Settings...),
		r.setSite(plan.Site, edits),
		r.setLinks(plan.Sources, edits),
	)
	if err != nil {
		return nil, err
	}
	r.addNodeSelectors(plan.NodeSelectors, edits)
	if err := edits.EncodeChildren(); err != nil {
		return nil, err
	}
	texts, err := edits.Texts()
	if err != nil {
		return nil, err
	}
	after := r.scan
	if len(texts) > 0 {
		if after, err = r.scan.confirm(ctx, moves, texts, edits); err != nil {
			return nil, err
		}
	}
	after.reportUnmoved(moves, edits)
	after.reportOutsideSources(plan.Sources, edits)

	repointed := &Repointed{
		Files: r.files(texts, edits.Created),
		Gaps:  slices.Concat(r.Gaps, r.scan.rewriteGaps(plan.Gaps, edits)),
		Notes: slices.Concat(rewriteNotes(r.scan.found), scanNotes(&edits.Found)),
	}
	for i, move := range moves {
		if !move.Stays() {
			repointed.Moves = append(repointed.Moves, Move{Finding: r.Findings[i], To: move.To})
		}
	}
	return repointed, nil
}

// moves returns a move for every finding, in order. One that has no target stays.
func (r *Result) moves(targets map[*Finding]ref.Ref) []*source.Move {
	var moves []*source.Move
	for _, finding := range r.Findings {
		to, planned := targets[finding]
		if !planned || !finding.Editable {
			to = finding.Ref
		}
		moves = append(moves, &source.Move{Finding: finding.inner, To: to})
	}
	return moves
}

func (r *Result) setSite(site *Site, edits *source.Edits) error {
	if site == nil {
		return nil
	}
	var errs []error
	for _, place := range r.scan.found.Sites {
		errs = append(errs, place.SetSite(*site, edits))
	}
	return errors.Join(errs...)
}

func (r *Result) setLinks(to *Sources, edits *source.Edits) error {
	if to == nil {
		return nil
	}
	if r.scan.Mapping == nil && len(r.scan.found.Links) > 0 {
		return errors.New("the installers' sources can be repointed only after a scan with Options.Mapping")
	}
	var errs []error
	for _, link := range r.scan.found.Links {
		errs = append(errs, link.Repoint(*to, edits))
	}
	return errors.Join(distinct(slices.DeleteFunc(errs, func(err error) bool { return err == nil }))...)
}

func (r *Result) addNodeSelectors(selectors map[*Pod]map[string]string, edits *source.Edits) {
	for _, pod := range r.Pods {
		if !pod.Editable {
			continue
		}
		labels := selectors[pod]
		for _, label := range slices.Sorted(maps.Keys(labels)) {
			edits.YAML(pod.inner.File).Put(pod.inner.Spec, labels[label], "nodeSelector", label)
		}
	}
}

// files returns the files that are created, and then each input once.
func (r *Result) files(texts map[*source.File]string, created []source.Created) []File {
	var files []File
	seen := map[string]bool{}
	for _, file := range created {
		if seen[file.Path] {
			continue
		}
		seen[file.Path] = true
		old, _ := os.ReadFile(file.Path) // nil if no earlier rewrite wrote it
		files = append(files, File{
			Path:       file.Path,
			Out:        file.Out,
			Old:        old,
			New:        []byte(file.Text),
			Generated:  true,
			CopiedFrom: file.CopiedFrom,
			Install:    file.Install,
		})
	}
	for _, file := range r.scan.found.Read {
		if !seen[file.Path] {
			seen[file.Path] = true
			files = append(files, r.beforeAndAfter(file, texts))
		}
	}
	return files
}

func (r *Result) beforeAndAfter(input *source.File, texts map[*source.File]string) File {
	old := input.Encoding.Encode(input.Text)
	file := File{
		Path:      input.Path,
		Out:       input.Out,
		Old:       old,
		New:       old,
		Sensitive: slices.Contains(r.scan.found.Sensitive, input),
	}
	if content, changed := texts[input]; changed {
		file.New = input.Encoding.Encode(content)
	}
	return file
}
