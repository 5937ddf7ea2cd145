package olm

// This file chooses as a cluster would, for the objects that install an operator.

import (
	"slices"

	constraints "github.com/Masterminds/semver/v3"
	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// Subscription is what an object of that kind asks for. Only Package must be set.
type Subscription struct {
	Package, Channel, StartingCSV string
	// InstalledCSV is in the status of one that is exported from a cluster.
	InstalledCSV string
}

// Subscribe adds the head of the channel, unless versions of it have been chosen already. With StartingCSV, it adds
// that bundle and the upgrades that follow it. The upgrades from InstalledCSV are left to KeepUpgrades.
func (c *Choice) Subscribe(s Subscription) error {
	p, err := c.Catalog.Package(s.Package)
	if err != nil {
		return err
	}
	channel, err := c.subscribed(p, s.Channel)
	if err != nil {
		return err
	}
	if c.kept[channel] == nil {
		c.keep(channel, channel.Head())
	}
	if s.InstalledCSV != "" {
		c.noteInstalled(channel, s.InstalledCSV)
		return nil // OLM no longer looks at StartingCSV
	}
	if s.StartingCSV == "" {
		return nil
	}
	listed := map[string]*Bundle{}
	for _, bundle := range channel.Bundles() {
		listed[bundle.Name] = bundle
	}
	first, err := lookUp(listed, s.StartingCSV, describe([]*Channel{channel})+" has no bundle")
	if err != nil {
		return err
	}
	upgrades, _ := pathTo(c.keptChain(channel), p, first.Name, first.Version) // the head itself has none
	c.keep(channel, append(upgrades, first)...)
	return nil
}

func (c *Choice) subscribed(p *Package, name string) (*Channel, error) {
	if name == "" {
		return c.defaultChannel(p), nil
	}
	return p.channel(name)
}

// Extension is what a ClusterExtension asks for. Only Package must be set.
type Extension struct {
	Package  string
	Channels []string
	Version  string // or a range, in the syntax of Masterminds/semver
}

// Extend adds the highest version that fits, unless one that fits has been chosen already.
func (c *Choice) Extend(e Extension) error {
	p, err := c.Catalog.Package(e.Package)
	if err != nil {
		return err
	}
	channels, err := p.channelsNamed(e.Channels)
	if err != nil {
		return err
	}
	fits, err := parseConstraint(e.Version)
	if err != nil {
		return err
	}
	var fitting []*Bundle
	var others []semver.Version
	for _, channel := range channels {
		for _, bundle := range channel.Bundles() {
			switch {
			case !fits(bundle.Version):
				others = append(others, bundle.Version)
			case c.kept[channel][bundle]:
				return nil
			default:
				fitting = append(fitting, bundle)
			}
		}
	}
	if len(fitting) == 0 {
		around, _ := version.NewSpan(e.Version, "") // for a range, the lowest will do
		return hint.Errorf("%s has no version %s", describe(channels), e.Version).
			WithFix("the nearest are %s", around.Nearest(others))
	}
	c.keepIn(channels, slices.MaxFunc(fitting, compareBundles))
	return nil
}

// channelsNamed returns all channels for no names.
func (p *Package) channelsNamed(names []string) ([]*Channel, error) {
	if len(names) == 0 {
		return p.SortedChannels(), nil
	}
	var channels []*Channel
	for _, name := range names {
		channel, err := p.channel(name)
		if err != nil {
			return nil, err
		}
		channels = append(channels, channel)
	}
	return channels, nil
}

func parseConstraint(text string) (func(semver.Version) bool, error) {
	if text == "" {
		return func(semver.Version) bool { return true }, nil
	}
	constraint, err := constraints.NewConstraint(text)
	if err != nil {
		return nil, hint.Errorf("%q is no range of versions", text).WithFix("write one such as 1.2.3, 1.2.x or >=1.2")
	}
	return func(v semver.Version) bool {
		parsed, err := constraints.NewVersion(v.String())
		return err == nil && constraint.Check(parsed)
	}, nil
}
