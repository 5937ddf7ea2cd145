package olm

import (
	"slices"
)

// Dependency is something that a chosen bundle requires, and that nothing chosen until then provided.
type Dependency struct {
	Of *Bundle
	// Requires is in words.
	Requires string
	// MetBy has been added to its choice. It is nil if no catalog has such a bundle, or if Unknown is set.
	MetBy *Bundle
	// Unknown is set for a requirement that airgap cannot evaluate.
	Unknown bool
}

// FollowDependencies adds what the bundles chosen since the last call require. It also looks in, and adds to, the
// choices from the cluster's other catalogs. Call it for each until none has Waiting bundles.
func (c *Choice) FollowDependencies(others []*Choice) []Dependency {
	choices := append([]*Choice{c}, others...)
	var dependencies []Dependency
	for c.Waiting() {
		bundle := c.waiting[0]
		c.waiting = c.waiting[1:]
		for _, required := range bundle.requires {
			dependency := Dependency{Of: bundle, Requires: required.String(), Unknown: !required.isKnown()}
			if !dependency.Unknown {
				if isMet(required, bundle, choices) {
					continue
				}
				dependency.MetBy = meet(required, bundle, choices)
			}
			dependencies = append(dependencies, dependency)
		}
	}
	return dependencies
}

// Waiting reports whether FollowDependencies has bundles to look at.
func (c *Choice) Waiting() bool { return len(c.waiting) > 0 }

// serves knows that two versions of one package are never installed together.
func serves(candidate *Bundle, required requirement, of *Bundle) bool {
	isRival := candidate != of && candidate.Package.Name == of.Package.Name
	return !isRival && required.isMetBy(candidate)
}

func isMet(required requirement, of *Bundle, choices []*Choice) bool {
	for _, choice := range choices {
		for candidate := range choice.seen {
			if serves(candidate, required, of) && choice.isInstallable(candidate) {
				return true
			}
		}
	}
	return false
}

// isInstallable is false for a bundle that a later one skips in each of its channels. OLM never picks such a one.
func (c *Choice) isInstallable(b *Bundle) bool {
	return slices.ContainsFunc(c.channelsOf(b.Package), func(channel *Channel) bool {
		return c.kept[channel][b] && !skippedIn(c.keptEntries(channel))[b.Name]
	})
}

// meet keeps the first bundle that OLM would try: in the default channels, then in the others, from the head down.
func meet(required requirement, of *Bundle, choices []*Choice) *Bundle {
	for _, choice := range choices {
		for _, channel := range choice.byPreference() {
			for _, e := range channel.chain {
				if candidate := channel.bundle(e); serves(candidate, required, of) {
					choice.keep(channel, candidate)
					return candidate
				}
			}
		}
	}
	return nil
}

func (c *Choice) byPreference() []*Channel {
	var defaults, others []*Channel
	for _, p := range c.Catalog.SortedPackages() {
		if p.fault != nil {
			continue
		}
		defaults = append(defaults, c.defaultChannel(p))
		others = append(others, p.SortedChannels()...)
	}
	return append(defaults, others...)
}
