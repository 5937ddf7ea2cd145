package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// choice is the releases of one architecture. A lock keeps it as JSON.
type choice struct {
	Releases []chosen  `json:"releases"`
	Gaps     []problem `json:"gaps,omitempty"`
	Risks    []problem `json:"risks,omitempty"`
}

type chosen struct {
	Channel int            `json:"channel"`
	Version semver.Version `json:"version"`
	Payload ref.Ref        `json:"payload"`
}

type problem struct {
	Channel int            `json:"channel"`
	Code    record.GapCode `json:"code,omitempty"`
	Message string         `json:"message"`
	Fix     string         `json:"fix"`
}

// chooser makes a choice. Channels go by their places in the list.
type chooser struct {
	choice
	fetcher  *fetch.Fetcher
	service  string
	arch     string
	channels []Channel
	spans    []span
}

// span is the lowest and the highest release that a channel has come to.
type span struct {
	channel     int
	first, last semver.Version
}

func (c *chooser) choose(ctx context.Context) error {
	// These go first, so that a release keeps the tag that the file gives it.
	for i, channel := range c.channels {
		if exact, ok := channel.Versions.Exact(); ok {
			c.takeWritten(i, exact)
		}
	}
	var errs []error
	for i, channel := range c.channels {
		if _, isExact := channel.Versions.Exact(); isExact {
			continue
		}
		if err := c.takeFromService(ctx, i); err != nil {
			errs = append(errs, hint.Errorf("%s: %w", channel.Origin, err))
		}
	}
	c.connectSpans(ctx)
	return errors.Join(errs...)
}

func (c *chooser) isChosen(v semver.Version) bool {
	return slices.ContainsFunc(c.Releases, func(release chosen) bool { return release.Version.EQ(v) })
}

func (c *chooser) take(i int, v semver.Version, payload ref.Ref) {
	if !c.isChosen(v) {
		c.Releases = append(c.Releases, chosen{Channel: i, Version: v, Payload: payload})
	}
}

func (c *chooser) takeWritten(i int, v semver.Version) {
	c.take(i, v, c.channels[i].payload(v, c.arch))
	c.noteSpan(i, v, v)
}

// noteSpan leaves out OKD, whose channels are not one for each minor version.
func (c *chooser) noteSpan(i int, first, last semver.Version) {
	if !c.channels[i].OKD {
		c.spans = append(c.spans, span{channel: i, first: first, last: last})
	}
}

func (c *chooser) takeFromService(ctx context.Context, i int) error {
	channel := c.channels[i]
	g := newGraph()
	if err := g.download(ctx, c.fetcher, c.service, channel, c.arch); err != nil {
		c.lacksService(i, "the releases of "+channel.String(), err)
		for _, end := range channel.Versions.Ends() {
			c.take(i, end, channel.payload(end, c.arch))
		}
		return nil
	}
	versions, err := c.versionsOf(channel, g)
	if err != nil {
		return err
	}
	first, last := versions[0], versions[len(versions)-1]
	c.noteSpan(i, first, last)
	if channel.ShortestPath {
		versions = []semver.Version{first, last}
		c.takePath(i, g, first, last)
	}
	for _, v := range versions {
		c.take(i, v, g.nodes[v.String()].Payload)
	}
	return nil
}

// versionsOf returns at least one, the lowest first.
func (c *chooser) versionsOf(channel Channel, g *graph) ([]semver.Version, error) {
	all := g.versions()
	if len(all) == 0 {
		return nil, hint.Errorf("the update service has no channel %s for %s", channel.Name, c.arch).
			WithFix("OpenShift's are stable-4.N, fast-4.N, candidate-4.N and, for an even N, eus-4.N")
	}
	if !channel.Versions.IsSet() && !channel.Full {
		return all[len(all)-1:], nil
	}
	// A path must start at the very release that the cluster has.
	for _, end := range channel.Versions.Ends() {
		if channel.ShortestPath && !g.has(end) {
			exact, _ := version.NewSpan(end.String(), end.String())
			return nil, noRelease(channel, exact, all)
		}
	}
	within := slices.DeleteFunc(slices.Clone(all), func(v semver.Version) bool { return !channel.Versions.Has(v) })
	if len(within) == 0 {
		return nil, noRelease(channel, channel.Versions, all)
	}
	return within, nil
}

func noRelease(channel Channel, wanted version.Span, all []semver.Version) error {
	return hint.Errorf("the channel %s has no release %s", channel.Name, wanted).
		WithFix("the nearest are %s", wanted.Nearest(all))
}

func (c *chooser) lacksService(i int, what string, err error) {
	c.Gaps = append(c.Gaps, problem{
		Channel: i,
		Code:    record.GapUnknownVersion,
		Message: fmt.Sprintf("the update service cannot tell %s for %s: %s", what, c.arch, err),
		Fix:     "name a service that this host reaches with --update-url; or name each release, and accept this gap",
	})
}
