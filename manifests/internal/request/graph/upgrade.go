package graph

// This file adds the releases that a cluster passes through on its way from one to another.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/mirror/record"
)

// connectSpans leads from each channel to the next, and on to the highest release. The first does not give the
// second, since an upgrade may enter a channel after the last release that leads out of it.
func (c *chooser) connectSpans(ctx context.Context) {
	slices.SortStableFunc(c.spans, func(a, b span) int {
		return cmp.Or(a.first.Compare(b.first), a.last.Compare(b.last))
	})
	highest := 0
	for i := 1; i < len(c.spans); i++ {
		c.connect(ctx, c.spans[i-1:i+1])
		if c.spans[i].last.GT(c.spans[highest].last) {
			highest = i
		}
	}
	for i := range highest - 1 {
		c.connect(ctx, c.spans[i:highest+1])
	}
}

// connect takes some channels for an upgrade, from the start of the first to the end of the last.
func (c *chooser) connect(ctx context.Context, spans []span) {
	older, newer := spans[0], spans[len(spans)-1]
	from, to := older.first, newer.last
	if from.GTE(to) {
		return
	}
	var channels []Channel
	for _, s := range spans {
		channels = append(channels, c.channels[s.channel])
	}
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
