package kustomize

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// mover edits a kustomization in steps, and builds it after each to see what is left.
type mover struct {
	*kustomization
	edits *source.Edits
	text  *source.File  // the kustomization's own file
	root  *yamldoc.Node // its document
	moves []*source.Move
	left  []*source.Move // those that the edits so far do not make
}

// Repoint implements source.Owner. It uses "images" where that reaches, then edits the files that are
// among the inputs, and patches what comes from a base outside them.
func (k *kustomization) Repoint(ctx context.Context, moves []*source.Move, edits *source.Edits) error {
	text := k.built.files[0]
	roots, _ := yamldoc.Parse(text.Text) // the build has parsed it
	m := &mover{kustomization: k, edits: edits, text: text, root: roots[0], moves: moves}
	m.left = slices.DeleteFunc(slices.Clone(moves), (*source.Move).Stays)
	if err := m.checkOverlays(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{m.setImages, m.editFiles, m.addPatches} {
		if len(m.left) == 0 {
			return nil
		}
		if err := step(ctx); err != nil {
			return err
		}
		if err := m.seeWhatIsLeft(); err != nil {
			return err
		}
	}
	var errs []error
	for _, move := range m.left {
		errs = append(errs, hint.Errorf("%s: no edit to %s moves %s", move.Origin, text.Path, move.Ref).
			WithFix("pipe the build through 'airgap rewrite -', or leave the image out with --exclude"))
	}
	return errors.Join(errs...)
}

// seeWhatIsLeft builds with the edits so far.
func (m *mover) seeWhatIsLeft() error {
	texts, err := m.edits.Texts()
	if err != nil {
		return err
	}
	after, err := m.findingsWith(m.env.Files.With(texts))
	if err != nil {
		return fmt.Errorf("the rewritten kustomization would not be valid: %w", err)
	}
	m.left = nil
	for _, move := range m.moves {
		if !move.Stays() && !m.isMade(move, after) {
			m.left = append(m.left, move)
		}
	}
	return nil
}

func (k *kustomization) findingsWith(files *source.Files) ([]*source.Finding, error) {
	built := k.build(files)
	if built.err != nil {
		return nil, built.err
	}
	found := &source.Found{}
	k.env.Search(built.output, found)
	if len(found.Errors) > 0 {
		return nil, found.Errors[0]
	}
	return found.Findings, nil
}

// isMade goes by position, since an edit of a name seldom adds a finding or removes one. If it has,
// the old name must be gone.
func (m *mover) isMade(move *source.Move, after []*source.Finding) bool {
	before := m.found.Findings
	if len(before) == len(after) {
		return after[slices.Index(before, move.Finding)].Ref == move.To
	}
	return !slices.ContainsFunc(after, func(finding *source.Finding) bool { return finding.Ref == move.Ref })
}

// editFiles moves the images that are written in files among the inputs.
func (m *mover) editFiles(ctx context.Context) error {
	targets := map[ref.Ref]ref.Ref{}
	for _, move := range m.left {
		targets[move.Ref] = move.To
	}
	isAmongInputs := func(file *source.File) bool { return filepath.IsLocal(file.Name) }
	found := m.searchEach(isAmongInputs)
	var moves []*source.Move
	for _, finding := range found.Findings {
		to, wanted := targets[finding.Ref]
		// A container's image stays, since an entry of "images" may match it by that name.
		if wanted && !slices.Contains(found.Pods, finding.Pod) {
			moves = append(moves, &source.Move{Finding: finding, To: to})
		}
	}
	return source.Repoint(ctx, moves, m.edits)
}

// searchEach returns the images in some of the files that the build reads, each file taken alone.
func (m *mover) searchEach(wanted func(*source.File) bool) *source.Found {
	found := &source.Found{}
	for _, file := range m.built.files {
		if file.Binary || !wanted(file) {
			continue
		}
		if isDocument(file) {
			m.env.Search(file, found)
		} else {
			m.env.SearchText(file, found)
		}
	}
	return found
}
