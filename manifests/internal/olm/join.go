package olm

// This file leaves each channel with one head, from which every entry can be reached. opm serves no other.

import (
	"slices"
)

// Join adds the bundles that lie between two chosen ones of a chain, unless OLM can leap over them.
func (c *Choice) Join() {
	for _, channel := range c.channels() {
		for _, hole := range c.holes(channel) {
			if hole.canLeap {
				continue
			}
			for _, e := range hole.between {
				c.keep(channel, channel.bundle(e))
			}
		}
	}
}

// hole is a stretch of a chain that is not chosen, with a chosen entry at each end.
type hole struct {
	above, below string
	between      []entry
	canLeap      bool
}

func (c *Choice) holes(channel *Channel) []hole {
	var holes []hole
	chain := c.keptChain(channel)
	above := 0
	for i, e := range chain {
		bundle := channel.bundle(e)
		if !c.kept[channel][bundle] {
			continue
		}
		if i > above+1 {
			holes = append(holes, hole{
				above:   chain[above].Name,
				below:   e.Name,
				between: chain[above+1 : i],
				canLeap: chain[above].upgrades(e.Name, bundle.Version),
			})
		}
		above = i
	}
	return holes
}

func (c *Choice) keptEntries(channel *Channel) []entry {
	isLeftOut := func(e entry) bool { return !c.kept[channel][channel.bundle(e)] }
	return slices.DeleteFunc(slices.Clone(channel.entries), isLeftOut)
}

// joinedEntries returns a channel's entries in the new catalog. Join must have been called.
func (c *Choice) joinedEntries(channel *Channel) []entry {
	entries := c.keptEntries(channel)
	// A skip would join them too, but OLM does not install what is skipped.
	for _, hole := range c.holes(channel) {
		above := &entries[indexOf(entries, hole.above)]
		above.Skips = append(slices.Clone(above.Skips), above.Replaces)
		above.Replaces = hole.below
	}

	// What is still apart was skipped by a bundle that is left out, so the head now skips it.
	heads := headsOf(entries)
	if len(heads) == 0 {
		heads = entries // opm lets skipped entries supersede each other
	}
	head := slices.MaxFunc(heads, func(a, b entry) int {
		return compareBundles(channel.bundle(a), channel.bundle(b))
	})
	chain := chainFrom(head, entries)
	skipped := skippedIn(entries)
	for _, e := range entries {
		if !skipped[e.Name] && indexOf(chain, e.Name) < 0 {
			head.Skips = append(slices.Clone(head.Skips), e.Name)
		}
	}
	entries[indexOf(entries, head.Name)] = head
	return entries
}
