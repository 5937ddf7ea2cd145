package olm

// This file chooses as an ImageSetConfiguration asks.

import (
	"cmp"
	"errors"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// Want is a package in an ImageSetConfiguration. With only a name, it stands for the head of each channel.
type Want struct {
	Package        string
	Channels       []WantedChannel // all, if there are none
	DefaultChannel string
	Versions       version.Span
	// Bundles are names, which go before all else.
	Bundles []string
	// Full takes every bundle where no versions are given.
	Full bool
}

// WantedChannel is a channel of a Want. Its versions go before the package's.
type WantedChannel struct {
	Name     string
	Versions version.Span
}

// Take adds what is wanted. Anything in it that matches nothing is an error.
func (c *Choice) Take(want Want) error {
	p, err := c.Catalog.Package(want.Package)
	if err != nil {
		return err
	}
	if len(want.Bundles) > 0 {
		err = c.takeNamed(p, want)
	} else {
		err = c.takeChannels(p, want)
	}
	if err != nil || want.DefaultChannel == "" {
		return err
	}
	return c.setDefault(p, want.DefaultChannel)
}

func (c *Choice) takeNamed(p *Package, want Want) error {
	var errs []error
	for _, wanted := range want.Channels {
		_, err := p.channel(wanted.Name)
		errs = append(errs, err)
	}
	for _, name := range want.Bundles {
		bundle, err := lookUp(p.Bundles, name, "its package "+p.Name+" has no bundle")
		errs = append(errs, err)
		c.keepIn(p.SortedChannels(), bundle)
	}
	return errors.Join(errs...)
}

// keepIn keeps a bundle in those of some channels that list it.
func (c *Choice) keepIn(channels []*Channel, bundle *Bundle) {
	for _, channel := range channels {
		if slices.Contains(channel.Bundles(), bundle) {
			c.keep(channel, bundle)
		}
	}
}

func (c *Choice) takeChannels(p *Package, want Want) error {
	if len(want.Channels) == 0 {
		return c.takeVersions(p.SortedChannels(), want.Versions, want.Full)
	}
	var errs []error
	var withoutVersions []*Channel
	for _, wanted := range want.Channels {
		channel, err := p.channel(wanted.Name)
		switch {
		case err != nil:
			errs = append(errs, err)
		case wanted.Versions.IsSet():
			errs = append(errs, c.takeVersions([]*Channel{channel}, wanted.Versions, want.Full))
		default:
			withoutVersions = append(withoutVersions, channel)
		}
	}
	if len(withoutVersions) > 0 {
		errs = append(errs, c.takeVersions(withoutVersions, want.Versions, want.Full))
	}
	return errors.Join(errs...)
}

// takeVersions fails only if none of the channels has a bundle in the span.
func (c *Choice) takeVersions(channels []*Channel, span version.Span, full bool) error {
	var others []semver.Version
	found := false
	for _, channel := range channels {
		bundles := channel.Bundles()
		if !full && !span.IsSet() {
			bundles = []*Bundle{channel.Head()}
		}
		for _, bundle := range bundles {
			if span.Has(bundle.Version) {
				found = true
				c.keep(channel, bundle)
			} else {
				others = append(others, bundle.Version)
			}
		}
	}
	if found {
		return nil
	}
	return hint.Errorf("%s has no version %s", describe(channels), span).
		WithFix("the nearest are %s", span.Nearest(others))
}

// describe names one channel, or the package of several.
func describe(channels []*Channel) string {
	if len(channels) == 1 {
		return "the channel " + channels[0].Name + " of its package " + channels[0].Package.Name
	}
	return "its package " + channels[0].Package.Name
}

func (c *Choice) setDefault(p *Package, name string) error {
	channel, err := p.channel(name)
	if err != nil {
		return err
	}
	if c.kept[channel] == nil {
		return hint.Errorf("nothing is chosen from %s, which is to be the default channel of %s", name, p.Name).
			WithFix("add it to the package's channels, or remove defaultChannel")
	}
	c.defaults[p] = cmp.Or(c.defaults[p], name)
	return nil
}
