package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/probe"
)

// readRancher reads the files of k3s or RKE2.
func (c *nodeChecker) readRancher() (pullRules, error) {
	config, err := c.node.Rancher(c.runtimeName)
	if err != nil {
		return pullRules{}, err
	}
	sources := func(image ref.Ref) []runtimes.Source { return c.node.RancherSources(config, image) }
	rules := pullRules{
		defaultPauses:     config.DefaultPauses(),
		preloaded:         c.node.HasPreloadedImages(c.runtimeName),
		qualify:           ref.Parse,
		qualifyPause:      ref.Parse,
		sources:           sources,
		pauseSources:      sources,
		mirrored:          slices.Sorted(maps.Keys(config.Mirrors)),
		needsDefaultRoute: !config.HasNodeAddress,
	}
	if config.Pause != nil {
		pause := *config.Pause
		pause.Value = config.PulledPause(c.runtimeName, pause.Value)
		rules.pause = &pause
	}
	return rules, nil
}

func (c *nodeChecker) isRancher() bool {
	return c.runtimeName == runtimes.K3s || c.runtimeName == runtimes.RKE2
}

// checkMirrors sees that each registry has a mirror that answers. It adds no problem of a kind that an image has
// shown already.
func (c *nodeChecker) checkMirrors(ctx context.Context) {
	var problems []Problem
	for _, host := range c.rules.mirrored {
		if problem := c.tryMirrorsOf(ctx, host); problem != nil && !c.report.has(problem.Code) {
			problems = append(problems, *problem)
		}
	}
	c.report.add(problems...)
}

// tryMirrorsOf asks for a made-up name, so a refusal is proof enough of contact.
func (c *nodeChecker) tryMirrorsOf(ctx context.Context, host string) *Problem {
	madeUp := ref.Ref{Host: host, Path: ref.ProbePath, Tag: "latest"}
	var first *Problem
	for _, source := range c.rules.sources(madeUp) {
		isMirror := source.File != ""
		if !isMirror || c.isOutside(ctx, source.Host) {
			continue
		}
		result := probe.Manifest(ctx, c.node, source, madeUp.Tag)
		if result.IsFromRegistry() {
			return nil
		}
		problem := c.probeProblem(nodePull{}, source, result)
		if result.Outcome == probe.NotARegistry {
			return &problem
		}
		first = cmp.Or(first, &problem)
	}
	return first
}
