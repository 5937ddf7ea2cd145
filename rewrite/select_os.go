package rewrite

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

// selectOS returns a Linux selector for each pod that could land on Windows and has an image that the
// bundles hold only for Linux.
func (p *planner) selectOS(scanned *manifests.Result) map[*manifests.Pod]map[string]string {
	cluster, err := readCluster(scanned)
	if err != nil {
		p.errs = append(p.errs, err)
		return nil
	}
	lands := func(pod *placement.Pod, os string) bool {
		return slices.ContainsFunc([]string{"amd64", "arm64", "ppc64le", "s390x"}, func(arch string) bool {
			return pod.LandsOn(placement.AnyNode(record.Platform{OS: os, Architecture: arch})) != placement.No
		})
	}
	selectors := map[*manifests.Pod]map[string]string{}
	for _, found := range scanned.Pods {
		if !p.linuxOnly(found) {
			continue
		}
		switch pod, err := cluster.Pod(workload(found)); {
		case err != nil:
			p.warnf("%s", err)
		case !lands(pod, "windows"):
		case !lands(pod, "linux") || pod.OS == "windows" || pod.HostProcess:
			p.warnf("%s: %s is meant for Windows, and the bundle has its images only for Linux\n  hint: bundle again with the Windows nodes' --platform", found.Origin, pod.Title)
		case !found.Editable:
			p.warnf("%s: %s is rendered, so it cannot be given a selector here\n  hint: set %s: linux in the chart's values or a patch", found.Origin, pod.Title, placement.OSLabel)
		default:
			selectors[found] = map[string]string{placement.OSLabel: "linux"}
			p.notes = append(p.notes, manifests.Note{Message: found.Origin.String() + ": " + pod.Title + " gets the selector " + placement.OSLabel + ": linux"})
		}
	}
	return selectors
}

// linuxOnly reports whether the bundles show that a pod can run on Linux and not on Windows.
func (p *planner) linuxOnly(pod *manifests.Pod) bool {
	only := false
	for _, f := range pod.Findings {
		image, bundled := p.Bundles.Find(f.Source)
		if !bundled && p.Mapping == nil {
			p.warnf("%s: the bundle lacks %s, so its platforms are unknown\n  hint: if the file has been rewritten, give --registry too", f.Origin, f.Source)
		}
		has := func(os string) bool {
			return slices.ContainsFunc(image.Platforms, func(platform record.Platform) bool { return platform.OS == os })
		}
		if has("windows") && !has("linux") {
			return false
		}
		only = only || has("linux") && !has("windows")
	}
	return only
}
