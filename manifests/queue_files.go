package manifests

// This file has the queue read files.

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// readFiles reads the files that are waiting, on every core.
func (q *queue) readFiles(ctx context.Context) {
	files := slices.DeleteFunc(q.files, (*work).isWithdrawn)
	q.files = nil
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, w := range files {
		readers.Go(func() error {
			if ctx.Err() == nil {
				q.read(w)
			}
			return nil
		})
	}
	_ = readers.Wait() // faults are among the results
	for _, w := range files {
		if w.derived != nil && w.derived.IsOnlyListed() {
			w.found.LeaveAlone()
		}
		if w.derived != nil && w.derived.Rendered() {
			handToOwner(&w.found, w.derived)
		}
		q.accept(w)
	}
}

func handToOwner(found *source.Found, file *source.File) {
	for _, finding := range found.Findings {
		if finding.Editable() {
			finding.Owner = file.Owner
		}
	}
	file.Owner.Adopt(file, found)
}

func (q *queue) read(w *work) {
	switch {
	case w.derived == nil:
		q.readInput(w.input, &w.found)
	case w.derived.Rendered():
		q.env.Search(w.derived, &w.found)
	case !q.offerFile(w.derived, &w.found):
		q.env.SearchText(w.derived, &w.found)
		if !w.derived.Editable() {
			q.giveUpPlaces(&w.found)
		}
	}
}

func (q *queue) readInput(in source.Input, out *source.Found) {
	file, err := q.env.Files.Read(in)
	if err != nil {
		out.Fail(err)
		return
	}
	if q.offerFile(file, out) {
		// A chart is one input, and is not rewritten file by file.
		isChart := file.Binary || file.Base() == "Chart.yaml"
		if !isChart && !file.Outside {
			out.Read = append(out.Read, file)
		}
		if file.Outside {
			out.Consult(in)
		}
		return
	}
	isDamaged := file.Binary && in.NamedAsDocument()
	if in.Given || isDamaged {
		out.Errorf("%s is not a kind of input that airgap knows", in.Label()).
			WithFix("inputs are YAML or JSON, charts, image lists, runtime configs or flag files, " +
				"and archives of images that are files and no pipes; give a bundle with --bundle")
		return
	}
	out.Notef(source.Detail, "skipped %s: not a kind of input", in.Label())
}

func (q *queue) peek(in source.Input) *source.Found {
	found := &source.Found{}
	q.readInput(in, found)
	return found
}

func (q *queue) offerFile(file *source.File, out *source.Found) bool {
	for _, format := range q.formats {
		if format.File == nil || !format.File(file, out) {
			continue
		}
		if !file.Editable() {
			q.giveUpPlaces(out)
		}
		return true
	}
	return false
}

// giveUpPlaces is for what was found in a file that a rewrite cannot change.
func (q *queue) giveUpPlaces(found *source.Found) {
	for _, finding := range found.Findings {
		hadPlace := finding.Editable()
		finding.Place = nil
		if !hadPlace || q.env.IsInSite(finding.Ref) {
			continue
		}
		gap := found.Gapf(record.GapNotRepointed, finding.Origin,
			"%s is named in a file that rewrite cannot change", finding.Ref).
			WithFix("if the file is yours and is not encrypted, name it as an input; if not, change it by hand, " +
				"or point the nodes at the mirror with 'airgap config', and accept this gap")
		gap.Node = finding.Node
	}
}

// inputRequest reads a file on disk that an installer applies as it is.
type inputRequest struct {
	queue *queue
	input source.Input
}

func (r inputRequest) Key() string { return "input " + source.Identity(r.input.Path) }

func (r inputRequest) Stage() source.Stage { return source.Builds }

func (r inputRequest) Resolve(_ context.Context, _ *source.Env, out *source.Found) error {
	if !r.queue.tentative.confirm(r.input.Path) {
		r.queue.readInput(r.input, out)
	}
	return nil
}
