package olm

import (
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/mirror/record"
)

// Choice is the bundles that are taken from a catalog, and the channels in which they are offered.
type Choice struct {
	Catalog *Catalog

	kept     map[*Channel]map[*Bundle]bool
	defaults map[*Package]string // that the user has set
	// waiting are the bundles whose requirements have not been looked at.
	waiting []*Bundle
	seen    map[*Bundle]bool
	// installed are the bundles that live Subscriptions report.
	installed []record.Offer
}

// NewChoice returns an empty choice.
func NewChoice(catalog *Catalog) *Choice {
	return &Choice{
		Catalog:  catalog,
		kept:     map[*Channel]map[*Bundle]bool{},
		defaults: map[*Package]string{},
		seen:     map[*Bundle]bool{},
	}
}

func (c *Choice) keep(channel *Channel, bundles ...*Bundle) {
	for _, bundle := range bundles {
		if c.kept[channel] == nil {
			c.kept[channel] = map[*Bundle]bool{}
		}
		c.kept[channel][bundle] = true
		if !c.seen[bundle] && len(bundle.requires) > 0 {
			c.waiting = append(c.waiting, bundle)
		}
		c.seen[bundle] = true
	}
}

// IsEmpty reports whether nothing is chosen.
func (c *Choice) IsEmpty() bool { return len(c.seen) == 0 }

// Bundles returns what is chosen, by package and then by version.
func (c *Choice) Bundles() []*Bundle {
	var bundles []*Bundle
	for _, p := range c.Catalog.SortedPackages() {
		bundles = append(bundles, c.bundlesOf(p)...)
	}
	return bundles
}

func (c *Choice) bundlesOf(p *Package) []*Bundle {
	bundles := slices.SortedFunc(maps.Values(p.Bundles), compareBundles)
	return slices.DeleteFunc(bundles, func(b *Bundle) bool { return !c.seen[b] })
}

// channelsOf returns the channels of a package that have a chosen bundle, by name.
func (c *Choice) channelsOf(p *Package) []*Channel {
	return slices.DeleteFunc(p.SortedChannels(), func(channel *Channel) bool { return c.kept[channel] == nil })
}

func (c *Choice) channels() []*Channel {
	var channels []*Channel
	for _, p := range c.Catalog.SortedPackages() {
		channels = append(channels, c.channelsOf(p)...)
	}
	return channels
}

// defaultChannel returns the user's, or else the package's own if it is kept, or else the kept one with the
// highest version. With none kept, it is the package's own.
func (c *Choice) defaultChannel(p *Package) *Channel {
	if name, isSet := c.defaults[p]; isSet {
		return p.Channels[name]
	}
	own := p.Channels[p.DefaultChannel]
	kept := c.channelsOf(p)
	if len(kept) == 0 || c.kept[own] != nil {
		return own
	}
	return slices.MaxFunc(kept, func(a, b *Channel) int { return compareBundles(c.highest(a), c.highest(b)) })
}

func (c *Choice) highest(channel *Channel) *Bundle {
	return slices.MaxFunc(slices.Collect(maps.Keys(c.kept[channel])), compareBundles)
}

// keptChain returns a channel's chain from its first chosen entry down. Something must be chosen from the channel.
func (c *Choice) keptChain(channel *Channel) []entry {
	isKept := func(e entry) bool { return c.kept[channel][channel.bundle(e)] }
	top := slices.IndexFunc(channel.chain, isKept)
	highest := c.highest(channel)
	// A bundle is the head once more if the one that took it off the chain is left out.
	isHeadAgain := indexOf(channel.chain, highest.Name) < 0 && !skippedIn(c.keptEntries(channel))[highest.Name]
	if top < 0 || isHeadAgain {
		return channel.chainAsOf(highest)
	}
	return channel.chain[top:]
}
