package olm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// requirement is a test that some installed bundle must pass. It has the shape of an olm.constraint, and one field.
type requirement struct {
	Package       *packageRange
	GVK           *api
	All, Any, Not *compound
	CEL           *struct{ Rule string }
	label         string
}

type packageRange struct {
	// OLM's manual calls the package's name Name, and its code PackageName.
	PackageName, Name string
	VersionRange      string
}

type api struct{ Group, Version, Kind string }

type compound struct{ Constraints []requirement }

// isKnown reports whether airgap can tell which bundles meet the requirement.
func (r requirement) isKnown() bool {
	if parts := cmp.Or(r.All, r.Any, r.Not); parts != nil {
		return !slices.ContainsFunc(parts.Constraints, func(part requirement) bool { return !part.isKnown() })
	}
	return r.Package != nil || r.GVK != nil || r.label != ""
}

func (r requirement) isMetBy(b *Bundle) bool {
	meets := func(part requirement) bool { return part.isMetBy(b) }
	fails := func(part requirement) bool { return !part.isMetBy(b) }
	switch {
	case r.Package != nil:
		return r.Package.has(b)
	case r.GVK != nil:
		return slices.Contains(b.apis, *r.GVK)
	case r.All != nil:
		return !slices.ContainsFunc(r.All.Constraints, fails)
	case r.Any != nil:
		return slices.ContainsFunc(r.Any.Constraints, meets)
	case r.Not != nil:
		return !slices.ContainsFunc(r.Not.Constraints, meets)
	}
	return slices.Contains(b.labels, r.label)
}

func (p *packageRange) name() string { return cmp.Or(p.PackageName, p.Name) }

func (p *packageRange) has(b *Bundle) bool {
	if b.Package.Name != p.name() {
		return false
	}
	inRange, err := semver.ParseRange(p.VersionRange)
	return err == nil && inRange(b.Version)
}

// String returns the requirement as a message names it.
func (r requirement) String() string {
	switch {
	case r.Package != nil:
		return fmt.Sprintf("the package %s %s", r.Package.name(), r.Package.VersionRange)
	case r.GVK != nil:
		return fmt.Sprintf("the API %s/%s %s", r.GVK.Group, r.GVK.Version, r.GVK.Kind)
	case r.All != nil:
		return "all of " + r.All.String()
	case r.Any != nil:
		return "one of " + r.Any.String()
	case r.Not != nil:
		return "none of " + r.Not.String()
	case r.CEL != nil:
		return "a bundle that passes the rule " + r.CEL.Rule
	case r.label != "":
		return "the label " + r.label
	}
	return "a constraint of an unknown kind"
}

func (c *compound) String() string {
	var parts []string
	for _, part := range c.Constraints {
		parts = append(parts, part.String())
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
