package manifests

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/format/installconfig"
	"github.com/airgap-tools/airgap/manifests/internal/source"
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
}

// Site is what OpenShift's installer must know of the site's registry.
type Site = installconfig.Site

// Mirror says where a source repository is in the site's registry.
type Mirror = installconfig.Mirror

// Repointed is the outcome of a Plan. Nothing has been written.
type Repointed struct {
	// Files are all the input files, changed or not, and any that are to be added.
	Files []File
	Moves []Move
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
}

// Repoint works out the new content of the inputs. It changes only the bytes that it must, then scans
// the result and fails unless that names the images that were asked for.
func (r *Result) Repoint(ctx context.Context, plan Plan) (*Repointed, error) {
	var moves []*source.Move
	for _, f := range r.Findings {
		to, planned := plan.Targets[f]
		if !planned || !f.Editable {
			to = f.Ref
		}
		moves = append(moves, &source.Move{Finding: f.inner, To: to})
	}
	edits := &source.Edits{}
	errs := source.Repoint(moves, edits)
	for _, c := range source.Facts[installconfig.Config](r.found) {
		if plan.Site != nil {
			errs = append(errs, c.Repoint(*plan.Site, edits))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for _, pod := range r.Pods {
		labels := plan.NodeSelectors[pod]
		for _, label := range slices.Sorted(maps.Keys(labels)) {
			if pod.Editable {
				edits.YAML(pod.inner.File).Put(pod.inner.Spec, labels[label], "nodeSelector", label)
			}
		}
	}
	texts, err := edits.Texts()
	if err == nil && len(texts) > 0 {
		err = r.confirm(ctx, moves, texts, edits)
	}
	if err != nil {
		return nil, err
	}

	out := &Repointed{Notes: slices.Concat(notes(r.found, true), notes(&edits.Found, false))}
	for i, m := range moves {
		if !m.Stays() {
			out.Moves = append(out.Moves, Move{r.Findings[i], m.To})
		}
	}
	out.Files = r.files(texts, edits.Created)
	return out, nil
}

func (r *Result) files(texts map[*source.File]string, created []source.Created) []File {
	var files []File
	sensitive := source.Facts[source.Sensitive](r.found)
	seen := map[string]bool{}
	for _, c := range created {
		old, _ := os.ReadFile(c.Path) // nil if no earlier rewrite wrote it
		files, seen[c.Path] = append(files, File{Path: c.Path, Out: c.Out, Old: old, New: []byte(c.Text)}), true
	}
	for _, file := range r.found.Read {
		if seen[file.Path] {
			continue
		}
		seen[file.Path] = true
		old := file.Encoding.Encode(file.Text)
		next := File{Path: file.Path, Out: file.Out, Old: old, New: old, Sensitive: slices.Contains(sensitive, source.Sensitive{File: file})}
		if content, changed := texts[file]; changed {
			next.New = file.Encoding.Encode(content)
		}
		files = append(files, next)
	}
	return files
}

// confirm scans the new texts. Every moved image must be found under its new name, and no name may appear
// that stands for none of the images before.
func (r *Result) confirm(ctx context.Context, moves []*source.Move, texts map[*source.File]string, edits *source.Edits) error {
	again := &scan{Options: r.scan.Options, env: r.scan.env}
	again.env.Context, again.env.Files, again.env.Rereading = ctx, r.scan.env.Files.With(texts), true
	expected, sources := map[ref.Ref]bool{}, r.scan.Bundles.Refs()
	for _, f := range r.found.Findings {
		if !expected[f.Source] {
			sources = append(sources, f.Source)
		}
		expected[f.Ref], expected[f.Source] = true, true
	}
	for _, m := range moves {
		expected[m.To] = true
	}
	again.know(sources)
	after, err := again.run()
	if err != nil {
		return fmt.Errorf("the rewritten files would not be valid, so nothing is written: %w", err)
	}
	const hint = "\n  hint: leave that image out with --exclude, and edit it by hand"
	var errs []error
	present := map[ref.Ref]bool{}
	for _, f := range after.Findings {
		present[f.Ref] = true
		if !expected[f.Ref] && !expected[f.Source] && len(f.Roles) == 0 {
			errs = append(errs, fmt.Errorf("%s: the rewrite would leave this place naming %s, so nothing is written"+hint, f.Origin, f.Ref))
		} else if !expected[f.Ref] && len(f.Roles) == 0 {
			edits.Notef(source.Warning, "%s: %s moves as well, since it shares a value with images that do\n  hint: if the site pulls it, put it in the bundle", f.Origin, f.Source)
		}
	}
	for _, m := range moves {
		if _, proven := m.Place.(source.Proven); !m.Stays() && !present[m.To] && !m.Likely && !proven {
			errs = append(errs, fmt.Errorf("%s: the rewrite would not turn %s into %s, so nothing is written"+hint, m.Origin, m.Ref, m.To))
		}
	}
	return errors.Join(errs...)
}
