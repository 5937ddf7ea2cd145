package source

import (
	"context"
	"errors"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Move is a finding and the name that it is to have. A place that cannot give it that name in full
// (it has nowhere to put a digest, say) warns, and sets To to the name that will result.
type Move struct {
	*Finding
	To ref.Ref
}

// Stays reports whether the finding has its name already.
func (m *Move) Stays() bool { return m.To == m.Ref }

// Unpinned gives up the digest that the move would have added.
func (m *Move) Unpinned(edits *Edits) {
	if m.To.Digest == m.Ref.Digest {
		return
	}
	edits.Notef(Warning, "%s: %s is not pinned, since this place cannot hold a digest", m.Origin, m.Ref)
	m.To.Digest = m.Ref.Digest
}

// Repoint has each place and each owner make its moves, and returns the faults of all. The settings are visited
// even if they have no move.
func Repoint(ctx context.Context, moves []*Move, edits *Edits, settings ...Place) error {
	var places groups[Place]
	var owners groups[Owner]
	for _, move := range moves {
		if move.Owner != nil {
			owners.add(move.Owner, move)
		} else if move.Place != nil {
			places.add(move.Place, move)
		}
	}
	var errs []error
	for _, setting := range settings {
		if places.moves[setting] == nil {
			errs = append(errs, setting.Repoint(nil, edits))
		}
	}
	for _, place := range places.keys {
		errs = append(errs, place.Repoint(places.moves[place], edits))
	}
	for _, owner := range owners.keys {
		errs = append(errs, owner.Repoint(ctx, owners.moves[owner], edits))
	}
	return errors.Join(errs...)
}

// groups sorts moves by a key, and keeps the keys in the order in which they first came.
type groups[K comparable] struct {
	keys  []K
	moves map[K][]*Move
}

func (g *groups[K]) add(key K, move *Move) {
	if g.moves == nil {
		g.moves = map[K][]*Move{}
	}
	if g.moves[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.moves[key] = append(g.moves[key], move)
}
