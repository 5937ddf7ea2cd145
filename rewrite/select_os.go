package rewrite

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

// nodeArchitectures are those for which Kubernetes is released.
var nodeArchitectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

// nodeSelectors returns a Linux selector for each pod that could land on Windows and has an image that the
// bundles hold only for Linux.
func (p *planner) nodeSelectors(scanned *manifests.Result) map[*manifests.Pod]map[string]string {
	cluster, err := placement.ReadCluster(scanned)
	if err != nil {
		p.fail(err)
		return nil
	}
	selectors := map[*manifests.Pod]map[string]string{}
	for _, found := range scanned.Pods {
		if !p.isLinuxOnly(found) {
			continue
		}
		pod, err := cluster.Pod(placement.WorkloadOf(found))
		if err != nil {
			p.warn(err.Error(), hint.Fix(err))
			continue
		}
		if mayLandOn(pod, "windows") && p.decideSelector(found, pod) {
			selectors[found] = map[string]string{placement.OSLabel: "linux"}
		}
	}
	return selectors
}

// decideSelector reports whether a Linux-only pod that may land on Windows gets the selector, and notes why.
func (p *planner) decideSelector(found *manifests.Pod, pod *placement.Pod) bool {
	subject := fmt.Sprintf("%s: %s", found.Origin, pod.Title)
	const selector = placement.OSLabel + ": linux"
	if isMeantForWindows(pod) {
		p.addGap(record.GapNotFetched, found.Origin,
			pod.Title+" is meant for Windows, and the bundle has its images only for Linux",
			"bundle again with the Windows nodes' --platform")
		return false
	}
	if !found.Editable {
		p.warn(subject+" is rendered, so it cannot be given a selector here",
			"set "+selector+" in the chart's values or a patch")
		return false
	}
	p.notes = append(p.notes, manifests.Note{Message: subject + " gets the selector " + selector})
	return true
}

func isMeantForWindows(pod *placement.Pod) bool {
	return pod.OS == "windows" || pod.HostProcess || !mayLandOn(pod, "linux")
}

func mayLandOn(pod *placement.Pod, os string) bool {
	for _, architecture := range nodeArchitectures {
		node := placement.AnyNode(record.Platform{OS: os, Architecture: architecture})
		if pod.LandsOn(node) != placement.No {
			return true
		}
	}
	return false
}

// isLinuxOnly reports whether the bundles show that a pod can run on Linux and not on Windows.
func (p *planner) isLinuxOnly(pod *manifests.Pod) bool {
	hasLinuxOnlyImage := false
	for _, finding := range pod.Findings {
		image, bundled := p.Bundles.Find(finding.Source)
		// With a mapping, the missing image is an error of its own.
		if !bundled && p.Mapping == nil {
			p.warn(fmt.Sprintf("%s: the bundle lacks %s, so its platforms are unknown", finding.Origin, finding.Source),
				"if the file has been rewritten, give --registry too")
		}
		forLinux := hasOS(image.Platforms, "linux")
		forWindows := hasOS(image.Platforms, "windows")
		if forWindows && !forLinux {
			return false
		}
		if forLinux && !forWindows {
			hasLinuxOnlyImage = true
		}
	}
	return hasLinuxOnlyImage
}

func hasOS(platforms []record.Platform, os string) bool {
	return slices.ContainsFunc(platforms, func(platform record.Platform) bool { return platform.OS == os })
}
