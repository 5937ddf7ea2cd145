package olm

// This file keeps the upgrades from what a site may have installed.

import (
	"regexp"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/mirror/record"
)

// KeepUpgrades adds the bundles that lead to a chosen head from each one that a site has installed, or was offered.
// It returns those from which no upgrade leads there.
func (c *Choice) KeepUpgrades(earlier []record.Offer) (stranded []record.Offer) {
	for _, offer := range slices.Concat(c.installed, earlier) {
		if c.Has(offer.Package) && !c.keepUpgrade(offer) && !slices.Contains(stranded, offer) {
			stranded = append(stranded, offer)
		}
	}
	return stranded
}

// keepUpgrade reports false if something newer is chosen, and no channel leads on.
func (c *Choice) keepUpgrade(from record.Offer) bool {
	installed, err := semver.Parse(from.Version)
	if err != nil {
		return false
	}
	leadsOn := false
	isBehind := false
	for _, channel := range c.channelsFor(from) {
		chain := c.keptChain(channel)
		if chain[0].Name == from.Bundle {
			leadsOn = true
			continue
		}
		path, found := pathTo(chain, channel.Package, from.Bundle, installed)
		c.keep(channel, path...)
		leadsOn = leadsOn || found
		isBehind = isBehind || installed.LT(channel.bundle(chain[0]).Version)
	}
	return leadsOn || !isBehind
}

// channelsFor returns the chosen channels in which a site may upgrade. If its own is left out, it is about to change
// its channel, as it does with each minor version of OpenShift.
func (c *Choice) channelsFor(offer record.Offer) []*Channel {
	p := c.Catalog.Packages[offer.Package]
	if own := p.Channels[offer.Channel]; c.kept[own] != nil {
		return []*Channel{own}
	}
	return c.channelsOf(p)
}

// IsInstalled reports whether a live Subscription has an offer installed.
func (c *Choice) IsInstalled(offer record.Offer) bool { return slices.Contains(c.installed, offer) }

func (c *Choice) noteInstalled(channel *Channel, name string) {
	c.installed = append(c.installed, record.Offer{
		Package: channel.Package.Name,
		Channel: channel.Name,
		Bundle:  name,
		Version: channel.Package.versionOf(name),
	})
}

var versionInName = regexp.MustCompile(`\d+\.\d+\.\d+.*`)

// versionOf goes by the name of a bundle that the catalog has dropped. It is empty if that has no version in it.
func (p *Package) versionOf(name string) string {
	if bundle := p.Bundles[name]; bundle != nil {
		return bundle.Version.String()
	}
	return versionInName.FindString(name)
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
