package rewrite

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// pauseRuntime returns the runtime whose pause image a finding is, if any pause image would do in its place.
func pauseRuntime(finding *manifests.Finding) string {
	isOnlyPause := len(finding.Roles) == 1 && finding.Roles[0].Kind == record.RolePause
	if isOnlyPause && finding.Editable {
		return finding.Roles[0].Runtime
	}
	return ""
}

// findableName returns a target in a form that k3s and RKE2 can use for a pause image, whichever containerd they have.
func findableName(finding *manifests.Finding, target ref.Ref) ref.Ref {
	if pauseRuntime(finding) == runtimes.K3s {
		return runtimes.ContainerdPause(target, nil)
	}
	return target
}

// usePauseImage returns the pause image that the user has chosen.
func (p *planner) usePauseImage() ref.Ref {
	if p.isMissing(p.PauseImage) {
		p.fail(hint.Errorf("the bundle lacks %s, which --pause-image names", p.PauseImage).
			WithFix("'airgap inspect' shows its pause images"))
	}
	return p.PauseImage
}

// choosePause is chooseSource for a runtime's pause image, which is current so far.
func (p *planner) choosePause(finding *manifests.Finding, current ref.Ref, runtime string) (ref.Ref, bool) {
	if p.Bundles == nil {
		return current, true
	}

	candidates := p.pauseCandidates(finding, current, runtime)
	if len(candidates) == 0 {
		p.addGap(record.GapNotRepointed, finding.Origin,
			"the bundle has no pause image, so this setting is left alone and no pod will start offline",
			"bundle this file too")
		return ref.Ref{}, false
	}
	if len(candidates) > 1 {
		p.fail(hint.Errorf("%s: the bundle has several pause images that would do: %s", finding.Origin, candidates).
			WithFix("choose one with --pause-image"))
		return ref.Ref{}, false
	}
	pause := candidates[0]
	if pause != current && !finding.Default {
		p.warn(fmt.Sprintf("%s: the bundle lacks %s, so its own pause image, %s, is set instead",
			finding.Origin, current, pause), "")
	}
	return pause, true
}

// pauseCandidates returns the bundled images that could stand in a finding's place.
func (p *planner) pauseCandidates(finding *manifests.Finding, current ref.Ref, runtime string) []ref.Ref {
	configured := current
	if finding.Default {
		configured = ref.Ref{}
	}
	candidates := p.Bundles.Pause(runtime, configured)
	// A list of images records no roles, and may still hold the very one that the runtime would pull.
	if len(candidates) == 0 && p.isBundled(current) {
		return []ref.Ref{current}
	}
	return candidates
}
