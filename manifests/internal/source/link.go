package source

import (
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Link is an address from which an installer gets a chart or a repository.
type Link struct {
	At record.Origin
	// What it gets, such as "the chart web".
	What string
	// IsOwn is set for the user's own checkout.
	IsOwn bool
	// Repoint records the edits that point it at the site, if it does not point there yet. It need not see whether
	// its file is editable: a link that still has edits to make after a rewrite is a gap.
	Repoint func(to Sources, edits *Edits) error
}

// Sources say where installers find charts and repositories in the site.
type Sources struct {
	// Mapping is that of the registry, which holds charts as it holds images.
	Mapping *ref.Mapping
	// PlainHTTP is set if the registry has no TLS.
	PlainHTTP bool
	// GitServer is the address under which the site has the Git repositories, or "".
	GitServer string
}

// Address is one that the cluster will ask, whether or not anything is installed from it. If a rewrite leaves it
// pointing outside, that is a gap.
type Address struct {
	At  record.Origin
	URL string
}
