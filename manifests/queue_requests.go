package manifests

// This file has the queue choose the next requests, and resolve them.

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxFetches is how many charts are fetched at once. That waits for the network, and not for a processor.
const maxFetches = 8

// takeRequests returns the requests that are to be resolved now, each key once.
func (q *queue) takeRequests() []*work {
	next := q.joinByKey(q.ready(q.earliest()))
	q.requests = slices.DeleteFunc(q.requests, func(w *work) bool {
		return w.withdrawn || q.resolved[w.request.Key()] == w
	})
	return next
}

// earliest returns the waiting requests of the earliest stage. One whose key has been resolved keeps waiting,
// in case that result is withdrawn.
func (q *queue) earliest() []*work {
	var earliest []*work
	stage := source.Review
	for _, w := range q.requests {
		if w.withdrawn || w.request.Stage() > stage || q.isAnswered(w) {
			continue
		}
		if w.request.Stage() < stage {
			stage = w.request.Stage()
			earliest = nil
		}
		earliest = append(earliest, w)
	}
	return earliest
}

func (q *queue) isAnswered(w *work) bool {
	_, isBatch := w.request.(source.Batch)
	answer := q.resolved[w.request.Key()]
	return !isBatch && answer != nil && !answer.withdrawn
}

// ready returns the requests that wait for no other or, if all do, the one that is nearest to ready.
func (q *queue) ready(waiting []*work) []*work {
	var requests []source.Request
	for _, w := range waiting {
		requests = append(requests, w.request)
	}
	var ready, nearest []*work
	least := math.MaxInt
	for _, w := range waiting {
		wait := 0
		if waiter, ok := w.request.(source.Waiter); ok {
			wait = waiter.Wait(q.env, requests)
		}
		if wait == 0 {
			ready = append(ready, w)
		}
		if wait < least {
			least = wait
			nearest = []*work{w}
		}
	}
	if len(ready) == 0 {
		return nearest
	}
	return ready
}

// joinByKey returns the first request of each key. A batch takes in the others.
func (q *queue) joinByKey(ready []*work) []*work {
	var next []*work
	first := map[string]*work{}
	for _, w := range ready {
		key := w.request.Key()
		_, isBatch := w.request.(source.Batch)
		switch {
		case first[key] != nil && isBatch:
			first[key].request.(source.Batch).Join(w.request)
			first[key].depth = max(first[key].depth, w.depth)
		case first[key] != nil:
			continue
		case isBatch:
			// It has no parent, since it must not be withdrawn with just one of those that asked.
			first[key] = &work{request: w.request, depth: w.depth}
			next = append(next, first[key])
		default:
			first[key] = w
			next = append(next, w)
		}
		w.withdrawn = isBatch
		q.resolved[key] = first[key]
	}
	return next
}

// resolve takes the requests of one stage. Those that are Concurrent go last, and together.
func (q *queue) resolve(ctx context.Context, requests []*work) {
	var concurrent []*work
	for _, w := range requests {
		if _, ok := w.request.(source.Concurrent); ok {
			concurrent = append(concurrent, w)
			continue
		}
		q.resolveOne(ctx, w)
		q.accept(w)
	}
	var resolvers errgroup.Group
	resolvers.SetLimit(workersFor(requests[0].request.Stage()))
	for _, w := range concurrent {
		resolvers.Go(func() error {
			q.resolveOne(ctx, w)
			return nil
		})
	}
	_ = resolvers.Wait() // faults are among the results
	for _, w := range concurrent {
		q.accept(w)
	}
}

func workersFor(stage source.Stage) int {
	if stage == source.Installs {
		return maxFetches
	}
	return runtime.GOMAXPROCS(0)
}

func (q *queue) resolveOne(ctx context.Context, w *work) {
	if w.withdrawn || ctx.Err() != nil {
		return
	}
	if err := w.request.Resolve(ctx, q.env, &w.found); err != nil {
		w.found.Fail(err)
	}
}
