package source

import (
	"context"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// Request is work that an input calls for: something to build, fetch, render or work out.
// The scan resolves requests when no file is waiting to be read, one at a time unless they are Concurrent.
type Request interface {
	// Key names the work. Of several requests with one key, only the first is resolved; but see Batch.
	Key() string
	Stage() Stage
	// Resolve does the work. It may find images, add files to be read, and make further requests.
	Resolve(ctx context.Context, env *Env, out *Found) error
}

// Batch is a request that must see the others of its kind, as a kustomization must know which others use it.
type Batch interface {
	Request
	// Join takes in a later request with the same key, if this one is still waiting.
	Join(later Request)
}

// Concurrent is a request that may be resolved while others are. It must not look into nodes that others may hold.
type Concurrent interface {
	Request
	Concurrent()
}

// Waiter is a request that may need what others of its stage will find.
type Waiter interface {
	Request
	// Wait returns 0 if the request can be resolved now. If no request can, the one with the lowest number goes next.
	Wait(env *Env, waiting []Request) int
}

// Tentative is a request that takes its subject by itself. It is withdrawn, with all that came of it, if the subject
// turns out to be among what another has Built or Used.
type Tentative interface {
	Request
	Subject() Subject
}

// Subject is a file, a node, or neither.
type Subject struct {
	Path string
	Node *yamldoc.Node
}

// Stage says when a request is resolved. Each stage may rely on what those before it have found.
type Stage int

// The stages, in order.
const (
	// Builds turn folders into the objects that are applied.
	Builds Stage = iota
	// Clusters settle which Kubernetes is installed, and its own images.
	Clusters
	// Installs fetch the charts that those objects name, and gather their values.
	Installs
	// Charts choose their images by the version of Kubernetes.
	Charts
	// Payloads are named by objects, or chosen from the channels of OpenShift's update service.
	Payloads
	// Releases are those payloads' members.
	Releases
	// Catalogs give the operators, and may go by the version of OpenShift.
	Catalogs
	// Implied images follow from all of the above, as a runtime's pause image does.
	Implied
	// Review is for what can be said only when everything is found.
	Review
)

// Task is a Request made of a function, for work that needs no type of its own.
type Task struct {
	Name string
	At   Stage
	Run  func(out *Found)
}

// Key implements Request.
func (t Task) Key() string { return t.Name }

// Stage implements Request.
func (t Task) Stage() Stage { return t.At }

// Resolve implements Request.
func (t Task) Resolve(_ context.Context, _ *Env, out *Found) error {
	t.Run(out)
	return nil
}
