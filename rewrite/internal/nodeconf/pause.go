package nodeconf

import (
	"fmt"
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// choosePause sets p.pause, unless the node's setting, which may be nil, is to be left alone.
func (p *planner) choosePause(runtime string, setting *runtimes.Setting) error {
	if p.PauseImage != (ref.Ref{}) {
		return p.useChosenPause()
	}
	current := p.currentPause(runtime, setting)
	if current.Internal() {
		p.warn(hint.Format(
			fmt.Sprintf("the pause image stays %s, which only the node itself can have", current),
			p.orPauseFlag("see that it is on every node")))
		return nil
	}

	candidates := p.Bundles.Pause(runtime, p.sourceOf(current))
	if len(candidates) == 1 {
		return p.usePause(candidates[0])
	}
	if len(candidates) > 1 {
		return hint.Errorf("the bundle has %d pause images for %s: %s", len(candidates), runtime, join(candidates)).
			WithFix("choose one with --pause-image")
	}
	// One that is in the site's registry came with an earlier bundle.
	if !p.Mapping.Contains(current) {
		p.warn(hint.Format(
			"the bundle has no pause image for "+runtime+", so that setting is left alone; "+
				"no pod starts unless the node can get its own",
			p.orPauseFlag("give bundle the runtime's config, or --runtime NAME@VERSION")))
	}
	return nil
}

// hasPause reports whether choosePause has found an image to set.
func (p *planner) hasPause() bool { return p.pause != ref.Ref{} }

// currentPause returns the image that the node pulls as it is, or the zero Ref if that is not known.
func (p *planner) currentPause(runtime string, setting *runtimes.Setting) ref.Ref {
	if setting != nil {
		image, _ := ref.Parse(setting.Value)
		return image
	}
	defaults, _ := runtimes.DefaultPause(runtime, p.node.Release)
	if len(defaults) != 1 {
		return ref.Ref{}
	}
	image, _ := ref.Parse(defaults[0].Image)
	return image
}

// rancherPause returns a name for the chosen image that k3s or RKE2 pulls as it is written. Failing the site's own,
// that is the source's, which the mirror rules send there.
func (p *planner) rancherPause(config *runtimes.Rancher, distribution string) (string, error) {
	for _, image := range []ref.Ref{p.pause, p.sourceOf(p.pause)} {
		name := runtimes.ContainerdPause(image, nil).String()
		if config.PulledPause(distribution, name) == name {
			return name, nil
		}
	}
	return "", hint.Errorf("k3s would put its system-default-registry, %s, before the pause image %s",
		config.DefaultRegistry, p.pause).
		WithFix("remove that option, which the mirror rules replace; or point it at the site with 'airgap rewrite'")
}

func (p *planner) useChosenPause() error {
	chosen := p.sourceOf(p.PauseImage)
	if _, bundled := p.Bundles.Find(chosen); !bundled {
		return hint.Errorf("the pause image %s is not in the bundle", chosen).
			WithFix("%s", p.orPauseFlag("bundle it with --image"))
	}
	return p.usePause(chosen)
}

// usePause sets p.pause to the name that a bundled image has in the site's registry.
func (p *planner) usePause(source ref.Ref) error {
	if source.Digest != "" {
		// A trimmed index has another digest than its source had.
		bundled, _ := p.Bundles.Find(source)
		source.Digest = bundled.Digest
	}
	target, err := p.Mapping.Target(source)
	if err != nil {
		return err
	}
	p.pause = target
	return nil
}

// sourceOf undoes the mapping of a name that an earlier run or a rewrite has set.
func (p *planner) sourceOf(image ref.Ref) ref.Ref {
	if source, ok := p.Mapping.Source(image, p.Bundles.Refs()...); ok {
		return source
	}
	return image
}

// orPauseFlag adds --pause-image to a next step, if the bundles have images that are named like a pause image.
func (p *planner) orPauseFlag(fix string) string {
	var likely []ref.Ref
	for _, image := range p.Bundles.Refs() {
		if strings.Contains(path.Base(image.Path), "pause") {
			likely = append(likely, image)
		}
	}
	if len(likely) == 0 {
		return fix
	}
	return fmt.Sprintf("%s, or give --pause-image one of %s", fix, join(likely))
}

func join(images []ref.Ref) string {
	names := make([]string, len(images))
	for i, image := range images {
		names[i] = image.String()
	}
	return strings.Join(names, ", ")
}
