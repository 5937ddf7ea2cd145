package preflight

// This file reports the nodes for which an image has no platform.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/mirror/record"
)

// maxNodeNames keeps the message about a large pool of nodes to one line.
const maxNodeNames = 3

// platformProblems returns a problem for each demand that the image cannot meet. Those that read alike are one.
func (p *pull) platformProblems() []Problem {
	// An artifact, or an image whose config names no platform, is pulled anywhere.
	if p.platforms == nil {
		return nil
	}
	var problems []Problem
	indexByMessage := map[string]int{}
	for _, demand := range p.demands {
		failing := p.failingNodes(demand)
		if len(failing) == 0 {
			continue
		}
		message := p.mismatchMessage(demand, failing)
		if i, seen := indexByMessage[message]; seen {
			problems[i].Origins = append(problems[i].Origins, demand.origin)
			continue
		}
		indexByMessage[message] = len(problems)
		problems = append(problems, Problem{
			Code:    PlatformMismatch,
			Image:   p.source,
			Message: message,
			Fix:     p.mismatchFix(demand, failing),
			Origins: []record.Origin{demand.origin},
		})
	}
	return problems
}

// failingNodes returns the nodes of a demand that can run none of the image's platforms.
func (p *pull) failingNodes(d demand) []placement.Node {
	failing := nodesWhere(d.nodes, func(node placement.Node) bool { return !p.runsOn(node, d) })
	// Whatever starts an image that is in no pod spec is taken to choose the right system for it.
	starterChooses := d.pod == nil && !d.pause
	if starterChooses && slices.ContainsFunc(d.nodes, p.hasSystemOf) {
		return nodesWhere(failing, p.hasSystemOf)
	}
	return failing
}

func (p *pull) runsOn(node placement.Node, d demand) bool {
	for _, platform := range p.platforms {
		if d.runs(node, platform) {
			return true
		}
	}
	return false
}

// hasSystemOf reports whether the image is built for a node's operating system, on whatever processor.
func (p *pull) hasSystemOf(node placement.Node) bool {
	for _, platform := range p.platforms {
		if platform.OS == node.Platform.OS {
			return true
		}
	}
	return false
}

func (p *pull) mismatchMessage(d demand, failing []placement.Node) string {
	has := record.JoinPlatforms(p.platforms)
	if has == "" {
		has = "entries that the registry lacks"
	}
	return fmt.Sprintf("%s %s, and the image has only %s", d.describeNeed(failing), describeNodes(failing), has)
}

// describeNeed returns the words that come before a list of nodes.
func (d demand) describeNeed(nodes []placement.Node) string {
	if d.pause {
		return "it is the pause image, so no pod starts on"
	}
	if d.pod == nil {
		return "it is needed on"
	}
	for _, node := range nodes {
		if d.pod.LandsOn(node) == placement.Yes {
			return d.pod.Title + " can land on"
		}
	}
	return d.pod.Title + " can possibly land on"
}

// mismatchFix gives the fix for the first node that fails.
func (p *pull) mismatchFix(d demand, failing []placement.Node) string {
	node := failing[0]
	bundleAgain := fmt.Sprintf("if the source has that platform, bundle again with --platform %s among the others",
		node.Platform)
	if d.pod == nil {
		return bundleAgain
	}
	if p.hasSystemOf(node) {
		label := placement.ArchLabel
		if node.Windows() {
			label = placement.BuildLabel
		}
		return bundleAgain + "; otherwise select nodes by " + label
	}
	if !node.Windows() {
		return "keep the workload on Windows nodes with the nodeSelector " + placement.OSLabel + ": windows"
	}
	runsElsewhere := len(failing) < len(d.nodes)
	if runsElsewhere && d.pod.OS != "windows" {
		return selectLinuxFix
	}
	return bundleAgain + "; otherwise " + selectLinuxFix
}

// describeNodes names nodes by platform, as in "w1, w2 (windows/amd64) and linux/arm64 nodes".
func describeNodes(nodes []placement.Node) string {
	var platforms []record.Platform
	names := map[record.Platform][]string{}
	for _, node := range nodes {
		if !slices.Contains(platforms, node.Platform) {
			platforms = append(platforms, node.Platform)
		}
		if node.Name != "" {
			names[node.Platform] = append(names[node.Platform], node.Name)
		}
	}
	var pools []string
	for _, platform := range platforms {
		pools = append(pools, describePool(platform, names[platform]))
	}
	return strings.Join(pools, " and ")
}

func describePool(platform record.Platform, names []string) string {
	if len(names) == 0 {
		return platform.String() + " nodes"
	}
	if more := len(names) - maxNodeNames; more > 0 {
		return fmt.Sprintf("%s and %d more (%s)", strings.Join(names[:maxNodeNames], ", "), more, platform)
	}
	return fmt.Sprintf("%s (%s)", strings.Join(names, ", "), platform)
}
