package catalog

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// selection is the work on all of a scan's catalogs.
type selection struct {
	env      *source.Env
	out      *source.Found
	targets  []*target
	readings map[Address]reading
	spools   []*os.File
}

// target is a catalog that the site is to have.
type target struct {
	name    ref.Ref
	address Address
	origin  record.Origin

	// What calls for it. One that is built into OpenShift has neither.
	entries []Entry
	objects []*source.Object
	// aliases are the CatalogSources through which Subscriptions look for it, and that no input defines.
	aliases []record.CatalogSource

	// These are set once it has been opened.
	choice *olm.Choice
	err    error
	inSite bool // the choice is made from the copy that an earlier bundle has brought

	isWanted bool                     // something has tried to choose from it
	origins  map[string]record.Origin // by package
	stranded []record.Offer
}

// target returns the one with a name, which it adds if it is new.
func (s *selection) target(name ref.Ref, address Address, origin record.Origin) *target {
	if i := slices.IndexFunc(s.targets, func(t *target) bool { return t.name == name }); i >= 0 {
		return s.targets[i]
	}
	t := &target{name: name, address: address, origin: origin, origins: map[string]record.Origin{}}
	s.targets = append(s.targets, t)
	return t
}

func (s *selection) takeEntry(ctx context.Context, entry Entry) {
	t := s.target(entry.Name, entry.Address, entry.Origin)
	if t.address != entry.Address {
		s.out.Errorf("%s: %s and %s would both become %s", entry.Origin, t.address, entry.Address, t.name).
			WithFix("give one of them another targetCatalog or targetTag")
		return
	}
	t.entries = append(t.entries, entry)
	t.isWanted = true
	if err := s.open(ctx, t); err != nil {
		s.out.Fail(hint.Wrap(err).WithDetails("needed by " + entry.Origin.String()))
		return
	}
	packages := entry.Packages
	if len(packages) == 0 {
		for _, p := range t.choice.Catalog.SortedPackages() {
			packages = append(packages, Package{Want: olm.Want{Package: p.Name}, Origin: entry.Origin})
		}
	}
	for _, p := range packages {
		p.Full = entry.Full
		t.noteOrigin(p.Package, p.Origin)
		s.reportMismatch(t, p.Origin, t.choice.Take(p.Want))
	}
}

func (t *target) noteOrigin(name string, origin record.Origin) {
	t.origins[name] = cmp.Or(t.origins[name], origin)
}

// reportMismatch is for what an input asks of a catalog, and the catalog lacks. err may be nil.
func (s *selection) reportMismatch(t *target, at record.Origin, err error) {
	for _, mismatch := range hint.Split(err) {
		if t.inSite {
			s.out.Gapf(record.GapOperatorImages, at, "the site's copy of %s will not do: %s", t.name, mismatch).
				WithFix("bundle these inputs again")
			continue
		}
		s.out.Errorf("%s: %s: %w", at, t.address, mismatch)
	}
}

// isWhole reports whether the image is to stay as it is.
func (t *target) isWhole() bool {
	return slices.ContainsFunc(t.entries, func(entry Entry) bool { return entry.Full && len(entry.Packages) == 0 })
}

func (t *target) skipsDependencies() bool {
	follows := func(entry Entry) bool { return !entry.SkipDependencies }
	return len(t.entries) > 0 && !slices.ContainsFunc(t.entries, follows)
}
