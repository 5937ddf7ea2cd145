package helm

// This file has a solver judge the names that some settings give.

import (
	"path"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// counts reports whether the name of a finding matters. That of one which has been given up does not.
func (s *solver) counts(i int) bool {
	move := s.wanted[i]
	if move == nil || move.Optional && s.passesOverFeatures {
		return false
	}
	return !isWrong(s.current[i].Ref, move)
}

// score counts the repositories and digests that are as wanted. It is negative if any name is wrong.
func (s *solver) score(findings []*source.Finding) int {
	score := 0
	for i, finding := range findings {
		if !s.counts(i) {
			continue
		}
		name := finding.Ref
		move := s.moveFor(i, name)
		if isWrong(name, move) {
			return -1
		}
		if name.Repository() != move.To.Repository() {
			continue
		}
		score++
		if name.Digest == move.To.Digest {
			score++
		}
	}
	return score
}

// isWrong reports whether some part of a name is neither as it was nor as it is to be.
func isWrong(name ref.Ref, move *source.Move) bool {
	rightRepository := name.Repository() == move.Ref.Repository() || name.Repository() == move.To.Repository()
	rightDigest := name.Digest == move.Ref.Digest || name.Digest == move.To.Digest
	pinnedOnly := name.Tag == "" && name.Digest == move.To.Digest // a chart may drop the tag once it has a digest
	rightTag := name.Tag == move.Ref.Tag || pinnedOnly
	return !rightRepository || !rightTag || !rightDigest
}

// moveFor returns the move by which to judge a name for a finding. Some switches only choose among a publisher's
// registries, and one value then takes the place of them all. So an optional image may become another copy of itself.
func (s *solver) moveFor(i int, name ref.Ref) *source.Move {
	move := s.wanted[i]
	if !move.Optional || !isWrong(name, move) {
		return move
	}
	for _, other := range s.wanted {
		if other != nil && !other.Stays() && isSameTag(other.To, name) && areCopies(other.Ref, move.Ref) {
			return &source.Move{Finding: move.Finding, To: other.To}
		}
	}
	return move
}

func areCopies(a, b ref.Ref) bool {
	return a.Host != b.Host && path.Base(a.Path) == path.Base(b.Path) && a.Tag == b.Tag && a.Digest == b.Digest
}

// retarget has the moves follow the settings that are kept.
func (s *solver) retarget() {
	for i, move := range s.wanted {
		if move != nil {
			move.To = s.moveFor(i, s.current[i].Ref).To
		}
	}
}
