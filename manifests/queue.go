package manifests

import (
	"context"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxDepth bounds how often a file may come out of another. A chart that installs charts, in a repository
// that a kustomization names, has a depth of four; a chart that renders a request for itself has no end.
const maxDepth = 16

// queue is the work of a scan. It reads every waiting file, resolves the requests of the earliest stage,
// and repeats until nothing waits. Results are kept in the order of the work, however it was scheduled.
type queue struct {
	env     *source.Env
	formats []source.Format

	files, requests []*work // those that wait
	done            []*work
	resolved        map[string]*work // by key
	tentative       tentativeWork
}

// work is a file to read or a request to resolve, and what came of it.
type work struct {
	// It has one of these: an input on disk, a file that came out of others, or a request.
	input   source.Input
	derived *source.File
	request source.Request

	parent   *work
	children []*work
	depth    int

	found     source.Found
	withdrawn bool
}

func newQueue(env *source.Env, formats []source.Format) *queue {
	return &queue{env: env, formats: formats, resolved: map[string]*work{}}
}

// run works through the inputs, and what was found while they were gathered. The results go to env.SoFar.
// It fails only if it is cancelled.
func (q *queue) run(ctx context.Context, inputs []source.Input, gathered *source.Found) error {
	for _, input := range inputs {
		read := &work{input: input}
		q.files = append(q.files, read)
		q.tentative.add(read, source.Subject{Path: input.Path})
	}
	for _, format := range q.formats {
		gathered.Requests = append(gathered.Requests, format.Requests...)
	}
	q.accept(&work{found: *gathered})
	for ctx.Err() == nil {
		if len(q.files) > 0 {
			q.readFiles(ctx)
		} else if next := q.takeRequests(); len(next) > 0 {
			q.resolve(ctx, next)
		} else {
			break
		}
		q.dropWithdrawn()
	}
	return ctx.Err()
}

// accept keeps the results of some work, and queues the work that they call for.
func (q *queue) accept(w *work) {
	if w.withdrawn {
		return
	}
	for _, request := range w.found.Requests {
		q.ask(w, request)
	}
	for _, input := range w.found.Inputs {
		q.ask(w, inputRequest{q, input})
	}
	for _, file := range w.found.Files {
		if w.depth < maxDepth {
			q.files = append(q.files, w.adopt(&work{derived: file, depth: w.depth + 1}))
			continue
		}
		w.found.Errorf("%s: inputs are nested deeper than the limit of %d", file.Label(), maxDepth).
			WithFix("see whether it includes itself")
	}
	q.done = append(q.done, w)
	q.env.SoFar.Merge(&w.found)
	q.tentative.withdrawFor(w)
}

func (q *queue) ask(parent *work, request source.Request) {
	asked := parent.adopt(&work{request: request, depth: parent.depth})
	q.requests = append(q.requests, asked)
	if tentative, ok := request.(source.Tentative); ok {
		q.tentative.add(asked, tentative.Subject())
	}
}

func (w *work) adopt(child *work) *work {
	child.parent = w
	w.children = append(w.children, child)
	return child
}
