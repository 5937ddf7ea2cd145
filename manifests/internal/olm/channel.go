package olm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
)

// Channel is a line of upgrades.
type Channel struct {
	Package *Package
	Name    string

	entries []entry
	// chain is the head, what that replaces, and so on. OLM upgrades to no other entry.
	chain []entry
	blob  extent
}

// entry is a bundle's place in a channel. It may name bundles that the catalog lacks.
type entry struct {
	Name      string   `json:"name"`
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// Head returns the bundle that a new Subscription installs, which need not have the highest version.
// The package must be valid.
func (c *Channel) Head() *Bundle { return c.bundle(c.chain[0]) }

// Bundles returns the channel's bundles, the lowest version first. The package must be valid.
func (c *Channel) Bundles() []*Bundle {
	var bundles []*Bundle
	for _, e := range c.entries {
		bundles = append(bundles, c.bundle(e))
	}
	slices.SortFunc(bundles, compareBundles)
	return bundles
}

func compareBundles(a, b *Bundle) int {
	return cmp.Or(a.Version.Compare(b.Version), cmp.Compare(a.Name, b.Name))
}

func (c *Channel) bundle(e entry) *Bundle { return c.Package.Bundles[e.Name] }

// link finds the chain, or why the channel is not valid.
func (c *Channel) link() error {
	seen := map[string]bool{}
	for _, e := range c.entries {
		if c.bundle(e) == nil {
			return fmt.Errorf("the channel %s lists %s, which is no bundle", c.Name, e.Name)
		}
		if seen[e.Name] {
			return fmt.Errorf("the channel %s lists %s twice", c.Name, e.Name)
		}
		seen[e.Name] = true
	}
	heads := headsOf(c.entries)
	if len(heads) != 1 {
		return fmt.Errorf("the channel %s has %d heads", c.Name, len(heads))
	}
	c.chain = chainFrom(heads[0], c.entries)
	return nil
}

// headsOf returns the entries that no other replaces or skips. A skipRange does not count.
func headsOf(entries []entry) []entry {
	superseded := skippedIn(entries)
	for _, e := range entries {
		superseded[e.Replaces] = true
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return superseded[e.Name] })
}

func skippedIn(entries []entry) map[string]bool {
	skipped := map[string]bool{}
	for _, e := range entries {
		for _, name := range e.Skips {
			skipped[name] = true
		}
	}
	return skipped
}

// chainFrom ends, as opm's does, at an entry that is absent or skipped.
func chainFrom(head entry, entries []entry) []entry {
	ended := skippedIn(entries)
	chain := []entry{head}
	for {
		last := chain[len(chain)-1]
		ended[last.Name] = true
		next := indexOf(entries, last.Replaces)
		if next < 0 || ended[last.Replaces] {
			return chain
		}
		chain = append(chain, entries[next])
	}
}

// chainAsOf returns the chain that the channel had when one of its bundles was the newest.
func (c *Channel) chainAsOf(newest *Bundle) []entry {
	isNewer := func(e entry) bool { return compareBundles(c.bundle(e), newest) > 0 }
	entries := slices.DeleteFunc(slices.Clone(c.entries), isNewer)
	return chainFrom(entries[indexOf(entries, newest.Name)], entries)
}

func indexOf(entries []entry, name string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.Name == name })
}

// upgrades reports whether OLM would go straight to the entry from an installed bundle.
func (e entry) upgrades(name string, installed semver.Version) bool {
	if e.Replaces == name || slices.Contains(e.Skips, name) {
		return true
	}
	inRange, err := semver.ParseRange(e.SkipRange)
	return err == nil && inRange(installed)
}

// pathTo returns the bundles that OLM installs on the way from an installed one to the entry at the top of a chain.
// It reports false if no upgrade leads there.
func pathTo(chain []entry, p *Package, name string, installed semver.Version) ([]*Bundle, bool) {
	var path []*Bundle
	for len(chain) > 0 {
		next := slices.IndexFunc(chain, func(e entry) bool { return e.upgrades(name, installed) })
		if next < 0 {
			return nil, false
		}
		step := p.Bundles[chain[next].Name]
		path = append(path, step)
		name = step.Name
		installed = step.Version
		chain = chain[:next]
	}
	return path, true
}
