package manifests

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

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

	files    []waitingFile
	requests []*waitingRequest
	asked    map[string]*waitingRequest // the last request with each key
}

// waitingFile is an input on disk or, if derived is set, a file that came out of others.
type waitingFile struct {
	input   source.Input
	derived *source.File
	depth   int
}

type waitingRequest struct {
	source.Request
	depth   int
	started bool
}

func newQueue(env *source.Env, formats []source.Format) *queue {
	return &queue{env: env, formats: formats, asked: map[string]*waitingRequest{}}
}

// run works through the inputs, and what was found while they were gathered. The results go to env.SoFar.
// It fails only if it is cancelled.
func (q *queue) run(ctx context.Context, inputs []source.Input, gathered *source.Found) error {
	for _, input := range inputs {
		q.files = append(q.files, waitingFile{input: input})
	}
	for _, format := range q.formats {
		gathered.Requests = append(gathered.Requests, format.Requests...)
	}
	q.accept(gathered, 0)
	for len(q.files) > 0 || len(q.requests) > 0 {
		if len(q.files) > 0 {
			q.readFiles(ctx)
		} else {
			q.resolveStage(ctx)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// accept keeps the results of some work, and queues the work that they call for.
func (q *queue) accept(found *source.Found, depth int) {
	for _, request := range found.Requests {
		q.ask(request, depth)
	}
	for _, file := range found.Files {
		if depth < maxDepth {
			q.files = append(q.files, waitingFile{derived: file, depth: depth + 1})
			continue
		}
		found.Errorf("%s: inputs are nested deeper than the limit of %d", file.Label(), maxDepth).
			WithFix("see whether it includes itself")
	}
	q.env.SoFar.Merge(found)
}

func (q *queue) ask(request source.Request, depth int) {
	if earlier := q.asked[request.Key()]; earlier != nil {
		batch, isBatch := earlier.Request.(source.Batch)
		if !isBatch {
			return
		}
		if !earlier.started {
			batch.Join(request)
			earlier.depth = max(earlier.depth, depth)
			return
		}
	}
	waiting := &waitingRequest{Request: request, depth: depth}
	q.asked[request.Key()] = waiting
	q.requests = append(q.requests, waiting)
}

// readFiles reads the files that are waiting, on every core.
func (q *queue) readFiles(ctx context.Context) {
	files := q.files
	q.files = nil
	found := make([]source.Found, len(files))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		readers.Go(func() error {
			if ctx.Err() == nil {
				q.read(file, &found[i])
			}
			return nil
		})
	}
	_ = readers.Wait() // faults are among the results
	for i, file := range files {
		if file.derived != nil && file.derived.Rendered() {
			handToOwner(&found[i], file.derived.Owner)
		}
		q.accept(&found[i], file.depth)
	}
}

func handToOwner(found *source.Found, owner source.Owner) {
	for _, finding := range found.Findings {
		if finding.Editable() {
			finding.Owner = owner
		}
	}
	owner.Adopt(found)
}

func (q *queue) read(waiting waitingFile, out *source.Found) {
	switch {
	case waiting.derived == nil:
		q.readInput(waiting.input, out)
	case waiting.derived.Rendered():
		q.env.Search(waiting.derived, out)
	default:
		q.offerFile(waiting.derived, out)
	}
}

func (q *queue) readInput(in source.Input, out *source.Found) {
	file, err := q.env.Files.Read(in)
	if err != nil {
		out.Fail(err)
		return
	}
	if q.offerFile(file, out) {
		// A chart is one input, and a rewrite changes none of its files.
		if !file.Binary && file.Base() != "Chart.yaml" {
			out.Read = append(out.Read, file)
		}
		return
	}
	isDamaged := file.Binary && in.NamedAsDocument()
	if in.Given || isDamaged {
		out.Errorf("%s is not a kind of input that airgap knows", in.Label()).
			WithFix("inputs are YAML or JSON, charts, image lists, and runtime configs or flag files; " +
				"give a bundle with --bundle")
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
		if format.File != nil && format.File(file, out) {
			return true
		}
	}
	return false
}

// resolveStage resolves the waiting requests of the earliest stage.
func (q *queue) resolveStage(ctx context.Context) {
	for _, request := range q.takeStage() {
		if ctx.Err() != nil {
			return
		}
		request.started = true
		found := &source.Found{}
		if err := request.Resolve(ctx, q.env, found); err != nil {
			found.Fail(err)
		}
		q.accept(found, request.depth)
	}
}

func (q *queue) takeStage() []*waitingRequest {
	earliest := source.Review
	for _, request := range q.requests {
		earliest = min(earliest, request.Stage())
	}
	var now, later []*waitingRequest
	for _, request := range q.requests {
		if request.Stage() == earliest {
			now = append(now, request)
		} else {
			later = append(later, request)
		}
	}
	q.requests = later
	return now
}
