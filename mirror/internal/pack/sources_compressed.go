package pack

import (
	"cmp"
	"context"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/local"
)

// compressedArchives is the Host of a source in a compressed archive on this host. No real host has such a name.
const compressedArchives = "compressed archives"

// archiveRepository is an oci.Repository that may be in a compressed archive.
type archiveRepository interface {
	PositionOf(blob digest.Digest) (local.Position, bool)
}

// compressedSource is a blob that can be reached only through all that comes before it.
type compressedSource struct {
	repositorySource
	position local.Position
}

func (compressedSource) Host() string { return compressedArchives }

func (compressedSource) Probe(context.Context) (int64, bool, error) { return unknownSize, false, nil }

// sortByPosition puts transfers from compressed archives in the order that takes one pass through each.
func sortByPosition(transfers []*transfer) {
	slices.SortFunc(transfers, func(a, b *transfer) int {
		first := a.source().(compressedSource).position
		second := b.source().(compressedSource).position
		return cmp.Or(cmp.Compare(first.Archive, second.Archive), cmp.Compare(first.Offset, second.Offset))
	})
}
