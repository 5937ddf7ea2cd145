// Package olm reads the file-based catalogs of the Operator Lifecycle Manager, chooses bundles from them as a cluster
// would, and writes the catalog of what is chosen.
//
// A catalog may hold a gigabyte of JSON, nearly all of it descriptions and icons. Only an outline is kept in memory.
// The rest lies in a spool file until it is known what is chosen.
package olm

import (
	"maps"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Catalog is the outline of a catalog, and of the image that holds it.
type Catalog struct {
	Packages map[string]*Package
	image    image
	spool    Spool
	// loose are the blobs that belong to no package.
	loose []extent
}

// Package is an operator.
type Package struct {
	Name           string
	DefaultChannel string
	Channels       map[string]*Channel
	Bundles        map[string]*Bundle

	blob         extent
	deprecations []extent
	others       []extent // of schemas that opm does not know either
	// fault is why opm would refuse the package. It matters only if the package is chosen.
	fault error
}

// Bundle is one version of an operator.
type Bundle struct {
	Package *Package
	Name    string
	Version semver.Version
	// Image is the one that holds the bundle's manifests. Images are that and those which the operator pulls.
	Image  string
	Images []string

	apis     []api
	labels   []string
	requires []requirement
	blob     extent
}

// SortedPackages returns the packages by name.
func (c *Catalog) SortedPackages() []*Package { return sortedValues(c.Packages) }

// SortedChannels returns the channels by name.
func (p *Package) SortedChannels() []*Channel { return sortedValues(p.Channels) }

// Package returns a valid package, or an error that has the nearest names.
func (c *Catalog) Package(name string) (*Package, error) {
	p, err := lookUp(c.Packages, name, "it has no package")
	if err != nil {
		return nil, err
	}
	return p, p.Fault()
}

// Fault returns why opm would refuse the package, or nil.
func (p *Package) Fault() error {
	if p.fault == nil {
		return nil
	}
	return hint.Errorf("its package %s is not valid: %w", p.Name, p.fault).
		WithFix("leave the package out, or correct the catalog until 'opm validate' passes")
}

func (p *Package) channel(name string) (*Channel, error) {
	return lookUp(p.Channels, name, "its package "+p.Name+" has no channel")
}

func lookUp[T any](known map[string]*T, name, lacks string) (*T, error) {
	if found := known[name]; found != nil {
		return found, nil
	}
	nearest := hint.Nearest(name, slices.Collect(maps.Keys(known)))
	return nil, hint.Errorf("%s %q", lacks, name).WithFix("the nearest are %s", nearest)
}

func sortedValues[T any](byName map[string]T) []T {
	var values []T
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}
