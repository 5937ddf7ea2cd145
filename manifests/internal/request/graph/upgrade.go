package graph

// This file adds the releases that a cluster passes through on its way from one to another.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/mirror/record"
)

// connect takes two channels for an upgrade, from the start of one to the end of the next.
func (c *chooser) connect(ctx context.Context, older, newer span) {
	from, to := older.first, newer.last
	if from.GTE(to) {
		return
	}
	channels := []Channel{c.channels[older.channel], c.channels[newer.channel]}
	g := newGraph()
	for _, channel := range append(channels, c.channels[newer.channel].onTheWay(from, to)...) {
		if err := g.download(ctx, c.fetcher, c.service, channel, c.arch); err != nil {
			c.lacksService(newer.channel, fmt.Sprintf("the upgrades from %s to %s", from, to), err)
			return
		}
	}
	c.takePath(newer.channel, g, from, to)
}

func (c *chooser) takePath(i int, g *graph, from, to semver.Version) {
	path := g.path(from, to, c.isChosen)
	if path == nil {
		c.Gaps = append(c.Gaps, problem{
			Channel: i,
			Code:    record.GapUpgradePath,
			Message: fmt.Sprintf("no upgrades lead from release %s to %s for %s", from, to, c.arch),
			Fix:     "choose a later release to end at; if no cluster is to upgrade between them, accept this gap",
		})
	}
	for step, v := range path {
		c.take(i, v, g.nodes[v.String()].Payload)
		if step > 0 {
			c.noteRisks(i, path[step-1], v, g.edges[path[step-1].String()][v.String()])
		}
	}
}

func (c *chooser) noteRisks(i int, from, to semver.Version, risks []risk) {
	var names []string
	for _, known := range risks {
		names = append(names, strings.TrimSpace(known.Name+" "+known.URL))
	}
	slices.Sort(names)
	noted := problem{
		Channel: i,
		Message: fmt.Sprintf("the only way on is the upgrade from %s to %s, which has a known risk: %s",
			from, to, strings.Join(slices.Compact(names), ", ")),
		Fix: "see whether it applies to your cluster",
	}
	if len(risks) > 0 && !slices.Contains(c.Risks, noted) {
		c.Risks = append(c.Risks, noted)
	}
}
