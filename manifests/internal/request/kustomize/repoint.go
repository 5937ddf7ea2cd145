package kustomize

import (
	"context"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// mover edits a kustomization in steps, and builds it after each to see what is left.
type mover struct {
	*kustomization
	ctx   context.Context // source.File.Encode passes none on
	edits *source.Edits
	// installer holds the installer's fields, or is nil. own holds those of the user's kustomizations.
	installer *Overrides
	own       map[*source.File]*Overrides

	moves []*source.Move
	left  []*source.Move // those that the edits so far do not make
	// changed are the objects of the output that have been edited.
	changed []changedObject
}

func (k *kustomization) moverFor(edits *source.Edits) *mover {
	if k.mover != nil && k.mover.edits == edits {
		return k.mover
	}
	k.mover = &mover{kustomization: k, ctx: context.Background(), edits: edits, own: map[*source.File]*Overrides{}}
	if k.install != nil {
		k.mover.installer = k.install.Overrides.forRewrite()
	}
	return k.mover
}

// Repoint implements source.Owner. It uses "images" where that reaches, and then edits the files that are among
// the inputs. What is left it edits in the output, from where writeBack takes it on.
func (k *kustomization) Repoint(ctx context.Context, moves []*source.Move, edits *source.Edits) error {
	m := k.moverFor(edits)
	m.ctx = ctx
	m.moves = slices.DeleteFunc(slices.Clone(moves), (*source.Move).Stays)
	m.left = m.moves
	// Another build of the same files may have done the work.
	for _, step := range []func() (bool, error){m.sharesFiles, m.renameEntries, m.addEntries, m.editFiles} {
		if len(m.left) == 0 {
			return nil
		}
		hasEdited, err := step()
		if err == nil && hasEdited {
			err = m.seeWhatIsLeft()
		}
		if err != nil {
			return err
		}
	}
	return m.editOutput()
}

func (m *mover) sharesFiles() (bool, error) {
	return slices.ContainsFunc(m.built.files, m.isShared), nil
}

// isShared reports whether something besides this build reads a file of the user's.
func (m *mover) isShared(file *source.File) bool {
	first := slices.Index(m.env.SoFar.Read, file)
	return first >= 0 && slices.Contains(m.env.SoFar.Read[first+1:], file)
}

// rebuild builds with the edits so far.
func (m *mover) rebuild() (*build, error) {
	files, err := m.edits.Applied(m.env.Files)
	if err != nil {
		return nil, err
	}
	built := m.build(m.ctx, files, m.installer)
	if built.err != nil {
		return nil, fmt.Errorf("the rewritten kustomization would not be valid: %w", built.err)
	}
	return built, nil
}

func (m *mover) seeWhatIsLeft() error {
	built, err := m.rebuild()
	if err != nil {
		return err
	}
	after := &source.Found{}
	for _, file := range built.outputs() {
		found := &source.Found{}
		m.env.Search(file, found)
		after.Merge(found)
	}
	if len(after.Errors) > 0 {
		return fmt.Errorf("the rewritten kustomization would not be valid: %w", after.Errors[0])
	}
	isMade := func(move *source.Move) bool { return m.isMade(move, after.Findings) }
	m.left = slices.DeleteFunc(slices.Clone(m.moves), isMade)
	return nil
}

// isMade goes by position, since an edit of a name seldom adds a finding or removes one. If it has,
// the old name must be gone.
func (m *mover) isMade(move *source.Move, after []*source.Finding) bool {
	before := m.found.Findings
	at := slices.Index(before, move.Finding)
	switch {
	case at < 0:
		return false // no search finds it, since it is implied
	case len(before) == len(after):
		return after[at].Ref == move.To
	default:
		return !slices.ContainsFunc(after, func(finding *source.Finding) bool { return finding.Ref == move.Ref })
	}
}

// editFiles moves the images that are written in files among the inputs.
func (m *mover) editFiles() (bool, error) {
	targets := map[ref.Ref]ref.Ref{}
	for _, move := range m.left {
		if !m.isContainer(move) {
			targets[move.Ref] = move.To
		}
	}
	if len(targets) == 0 {
		return false, nil
	}
	found := m.searchEach()
	var moves []*source.Move
	for _, finding := range found.Findings {
		to, wanted := targets[finding.Ref]
		// A container's image stays, since an entry of "images" may match it by that name.
		if wanted && !slices.Contains(found.Pods, finding.Pod) {
			moves = append(moves, &source.Move{Finding: finding, To: to})
		}
	}
	return len(moves) > 0, source.Repoint(m.ctx, moves, m.edits)
}

// searchEach returns the images in the editable files that the build reads, each file taken alone.
func (m *mover) searchEach() *source.Found {
	all := &source.Found{}
	for _, file := range m.built.files {
		if file.Binary || !file.Editable() {
			continue
		}
		found := &source.Found{}
		if isDocument(file) {
			m.env.Search(file, found)
		} else {
			m.env.SearchText(file, found)
		}
		all.Merge(found)
	}
	return all
}

// editOutput makes the moves that are left in the build's output, as in any other file.
func (m *mover) editOutput() error {
	// Patches run before "images", so nothing else can move what an entry has set.
	left := slices.DeleteFunc(slices.Clone(m.left), m.isSetByEntry)
	return source.Editable{}.Repoint(m.ctx, left, m.edits)
}
