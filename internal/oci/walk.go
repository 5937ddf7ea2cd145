package oci

import (
	"context"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// Choose picks the children of an index that a walk enters. It sees the whole index, since the choice of
// one child may depend on its siblings.
type Choose func(index *Manifest) []v1.Descriptor

// AllChildren is the Choose that leaves nothing out.
func AllChildren(index *Manifest) []v1.Descriptor { return index.Children }

// Walk visits root and each chosen manifest under it once, children before their index.
func Walk(ctx context.Context, repo Repository, root *Manifest, choose Choose, visit func(*Manifest) error) error {
	w := &walk{
		repository: repo,
		choose:     choose,
		visit:      visit,
		seen:       map[digest.Digest]bool{root.Digest: true},
	}
	return w.enter(ctx, root, 0)
}

type walk struct {
	repository Repository
	choose     Choose
	visit      func(*Manifest) error
	seen       map[digest.Digest]bool
}

func (w *walk) enter(ctx context.Context, manifest *Manifest, depth int) error {
	if !manifest.Index {
		return w.visit(manifest)
	}
	for _, child := range w.choose(manifest) {
		if err := w.enterChild(ctx, child, depth+1); err != nil {
			return err
		}
	}
	return w.visit(manifest)
}

func (w *walk) enterChild(ctx context.Context, child v1.Descriptor, depth int) error {
	if w.seen[child.Digest] {
		return nil
	}
	w.seen[child.Digest] = true
	if err := CheckShape(depth, len(w.seen)); err != nil {
		return err
	}
	manifest, err := w.repository.Manifest(ctx, child.Digest.String())
	if err != nil {
		return &ChildError{Child: child, Err: err}
	}
	return w.enter(ctx, manifest, depth)
}

// ChildError says which entry of an index a walk could not read. Its text is that of its cause.
type ChildError struct {
	Child v1.Descriptor
	Err   error
}

func (e *ChildError) Error() string { return e.Err.Error() }

func (e *ChildError) Unwrap() error { return e.Err }
