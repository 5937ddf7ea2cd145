package rewrite

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// pauseRuntime returns the runtime whose pause image a finding is, if any pause image would do in its place.
func pauseRuntime(finding *manifests.Finding) string {
	if len(finding.Roles) == 1 && finding.Roles[0].Kind == record.RolePause {
		return finding.Roles[0].Runtime
	}
	return ""
}

// choosePause is chooseSource for a runtime's pause image.
func (p *planner) choosePause(finding *manifests.Finding, runtime string) (ref.Ref, bool) {
	if p.PauseImage != (ref.Ref{}) {
		if p.isMissing(p.PauseImage) {
			p.fail(hint.Errorf("the bundle lacks %s, which --pause-image names", p.PauseImage).
				WithFix("'airgap inspect' shows its pause images"))
		}
		return p.PauseImage, true
	}
	if p.Bundles == nil {
		return finding.Source, true
	}

	candidates := p.pauseCandidates(finding, runtime)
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
	if pause != finding.Source && !finding.Default {
		p.warn(fmt.Sprintf("%s: the bundle lacks %s, so its own pause image, %s, is set instead",
			finding.Origin, finding.Source, pause), "")
	}
	return pause, true
}

// pauseCandidates returns the bundled images that could stand in a finding's place.
func (p *planner) pauseCandidates(finding *manifests.Finding, runtime string) []ref.Ref {
	configured := finding.Source
	if finding.Default {
		configured = ref.Ref{}
	}
	candidates := p.Bundles.Pause(runtime, configured)
	// A list of images records no roles, and may still hold the very one that the runtime would pull.
	if len(candidates) == 0 && p.isBundled(finding.Source) {
		return []ref.Ref{finding.Source}
	}
	return candidates
}
