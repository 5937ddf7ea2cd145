package olm

// This file keeps the upgrades from what a site may have installed.

import (
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/mirror/record"
)

// KeepUpgrades adds the bundles that lead from each one that a site was offered to the chosen head of its channel.
// It returns those from which no upgrade leads there.
func (c *Choice) KeepUpgrades(earlier []record.Offer) (stranded []record.Offer) {
	for _, offer := range earlier {
		p := c.Catalog.Packages[offer.Package]
		if p == nil {
			continue
		}
		if own := p.Channels[offer.Channel]; c.kept[own] != nil {
			if !c.keepUpgrade(own, offer) {
				stranded = append(stranded, offer)
			}
			continue
		}
		// The site may be about to change its channel, as it does with each minor version of OpenShift.
		for _, channel := range c.channelsOf(p) {
			c.keepUpgrade(channel, offer)
		}
	}
	return stranded
}

func (c *Choice) keepUpgrade(channel *Channel, from record.Offer) bool {
	chain := c.keptChain(channel)
	installed, err := semver.Parse(from.Version)
	if err != nil || len(chain) == 0 || chain[0].Name == from.Bundle {
		return true
	}
	path, found := pathTo(chain, channel.Package, from.Bundle, installed)
	c.keep(channel, path...)
	return found || installed.GTE(channel.bundle(chain[0]).Version)
}

// Offers returns what is chosen, and the earlier offers of the same packages, which a site may still have installed.
func (c *Choice) Offers(earlier []record.Offer) []record.Offer {
	var offers []record.Offer
	for _, channel := range c.channels() {
		for bundle := range c.kept[channel] {
			offers = append(offers, record.Offer{
				Package: channel.Package.Name,
				Channel: channel.Name,
				Bundle:  bundle.Name,
				Version: bundle.Version.String(),
			})
		}
	}
	for _, offer := range earlier {
		if c.Has(offer.Package) {
			offers = append(offers, offer)
		}
	}
	slices.SortFunc(offers, func(a, b record.Offer) int {
		return slices.Compare([]string{a.Package, a.Channel, a.Bundle}, []string{b.Package, b.Channel, b.Bundle})
	})
	return slices.Compact(offers)
}

// Has reports whether anything of a package is chosen.
func (c *Choice) Has(name string) bool {
	p := c.Catalog.Packages[name]
	return p != nil && len(c.channelsOf(p)) > 0
}
