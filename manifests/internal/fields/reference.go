package fields

import (
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// reference is an image's name as one or more values spell it. It is the place that a rewrite edits.
type reference struct {
	file   *source.File
	pieces []piece
	// override is set for a name that is implied, or is a key to match by, and so cannot be edited itself.
	override *overrideField
}

// overrideField is a field that a rewrite adds, to give an image another name.
type overrideField struct {
	parent *yamldoc.Node
	path   keyPath
	// takesTag is set when the field holds a whole reference rather than a repository.
	takesTag bool
}

func (f *overrideField) set(editor *yamldoc.Editor, value string) {
	editor.Put(f.parent, value, f.path...)
}

// Repoint implements source.Place.
func (r *reference) Repoint(moves []*source.Move, edits *source.Edits) error {
	move := moves[0]
	if move.Stays() {
		return nil
	}
	editor := edits.YAML(r.file)
	if r.override != nil && r.override.takesTag {
		r.override.set(editor, move.To.String())
		return nil
	}
	if r.override == nil && len(r.pieces) == 1 {
		repointValue(r.pieces[0], move, editor)
		return nil
	}
	if pinned := r.pin(move, editor); !pinned {
		move.Unpinned(edits)
	}
	if move.To.Repository() == move.Ref.Repository() {
		return nil
	}
	if r.override != nil {
		r.override.set(editor, move.To.Repository())
		return nil
	}
	return r.moveRepository(move, editor)
}

// repointValue edits a name that is written in one piece. Only the repository's bytes change unless the version
// does, so that the edit agrees with that of an image which uses the same value with a tag of its own.
func repointValue(value piece, move *source.Move, editor *yamldoc.Editor) {
	if move.To.Tag != move.Ref.Tag || move.To.Digest != move.Ref.Digest {
		value.replace(editor, move.To.String())
		return
	}
	repository := value.slice(0, source.RepositoryEnd(value.text))
	repository.replace(editor, move.To.Repository())
}

// pin writes the move's digest into the last piece, and reports whether the name then has that digest.
func (r *reference) pin(move *source.Move, editor *yamldoc.Editor) bool {
	oldHex := strings.TrimPrefix(move.Ref.Digest, digestPrefix)
	newHex := strings.TrimPrefix(move.To.Digest, digestPrefix)
	if oldHex == newHex {
		return true
	}
	end := r.pieces[len(r.pieces)-1]
	if end.node == nil || end.shared {
		return false
	}
	if oldHex != "" {
		if !strings.HasSuffix(end.text, oldHex) {
			return false
		}
		end.last(len(oldHex)).replace(editor, newHex)
		return true
	}
	if end.noDigest || !source.HasVersion(spell(r.pieces)) {
		return false
	}
	end.last(0).replace(editor, "@"+move.To.Digest)
	return true
}

// moveRepository gives the new prefix to the first value, and changes another only where the name needs it.
func (r *reference) moveRepository(move *source.Move, editor *yamldoc.Editor) error {
	pieces := r.repositoryPieces()
	head := pieces[0]
	if head.node == nil {
		return cannotSpell(move)
	}
	target := move.To.Repository()
	rest := spell(pieces[1:])
	prefix, keepsRest := strings.CutSuffix(target, rest)
	name, hasOwnName := ownName(pieces)
	switch {
	case keepsRest && hasOwnName && addsLibraryToShared(move, head, rest):
		// Other images under this registry are not official ones, so "library" goes with the name.
		head.replace(editor, strings.TrimSuffix(prefix, "/library"))
		name.replace(editor, "library"+rest)
	case keepsRest:
		head.replace(editor, prefix)
	case hasOwnName:
		head.replace(editor, path.Dir(target))
		name.replace(editor, path.Base(target))
	default:
		return cannotSpell(move)
	}
	return nil
}

// repositoryPieces returns the pieces before the tag or digest.
func (r *reference) repositoryPieces() []piece {
	var pieces []piece
	left := source.RepositoryEnd(spell(r.pieces))
	for _, p := range r.pieces {
		if left > 0 {
			pieces = append(pieces, p.slice(0, min(left, len(p.text))))
		}
		left -= len(p.text)
	}
	// The empty stretch before a parameter takes the new registry only if the parameter itself must not change.
	for len(pieces) > 1 && pieces[0].text == "" {
		if pieces[1].node == nil {
			break
		}
		pieces = pieces[1:]
	}
	return pieces
}

// ownName returns NAME if the pieces are PREFIX, a slash and NAME, and if NAME may change with this image alone.
func ownName(pieces []piece) (piece, bool) {
	if len(pieces) != 3 || pieces[1].text != "/" {
		return piece{}, false
	}
	name := pieces[2]
	return name, name.node != nil && !name.shared
}

// addsLibraryToShared reports whether a shared registry would gain the "library" that Docker Hub leaves unwritten.
func addsLibraryToShared(move *source.Move, head piece, rest string) bool {
	isImplied := move.Ref.Path == "library"+rest && !strings.HasSuffix(head.text, "library")
	isWrittenInTarget := strings.HasSuffix(move.To.Repository(), "/library"+rest)
	return head.shared && isImplied && isWrittenInTarget
}

func cannotSpell(move *source.Move) error {
	return hint.Errorf("%s: %s is put together from several values, which cannot spell %s",
		move.Origin, move.Ref, move.To.Repository(),
	).WithFix("use --layout host or path, and no --map that renames this image")
}
