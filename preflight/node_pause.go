package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// checkPause sees that the runtime can get its pause image.
func (c *nodeChecker) checkPause(ctx context.Context) {
	if c.rules.pause == nil {
		c.checkDefaultPause(ctx)
		return
	}
	c.checkPauseSetting(ctx, c.rules.pause)
	if c.rules.otherPause != nil {
		c.checkPauseSetting(ctx, c.rules.otherPause)
	}
}

func (c *nodeChecker) checkPauseSetting(ctx context.Context, setting *runtimes.Setting) {
	if setting.Value == "" {
		return // reading the file has reported that
	}
	c.report.Checked++
	origin := record.Origin{File: setting.File, Line: setting.Line, Rule: "pause"}
	c.report.add(c.pullPause(ctx, setting.Value, origin)...)
}

// checkDefaultPause tries each image that may be the runtime's default. It is a problem only if none can be had.
func (c *nodeChecker) checkDefaultPause(ctx context.Context) {
	names := c.defaultPauseNames()
	if len(names) == 0 {
		c.report.notef("the pause image of %s %s is not known, and is not checked", c.runtimeName, c.node.Release)
		return
	}
	if c.rules.preloaded {
		c.report.notef("the pause image is not checked: it may be in the archives that %s imports", c.runtimeName)
		return
	}
	c.report.Checked++ // the node needs only one of them
	release := strings.TrimSpace(c.runtimeName + " " + c.node.Release.String())
	origin := record.Origin{File: release + "'s built-in default", Rule: "pause"}

	var failed []string
	var newestProblems []Problem
	for _, name := range names {
		if problems := c.pullPause(ctx, name, origin); len(problems) > 0 {
			failed = append(failed, name)
			newestProblems = problems
		}
	}
	if len(failed) == 0 {
		return
	}
	if len(failed) < len(names) {
		c.noteUnknownVersion("and the node cannot get some of the default pause images: " + strings.Join(failed, ", "))
		return
	}
	c.report.add(newestProblems...)
	if len(names) > 1 {
		c.noteUnknownVersion("so its likeliest default pause image is named; the node can get none of them")
	}
}

func (c *nodeChecker) noteUnknownVersion(consequence string) {
	if c.isRancher() {
		c.report.notef("%s's release is unknown, %s. Give --bundle, or set pause-image", c.runtimeName, consequence)
		return
	}
	c.report.notef("%s's version is unknown, %s. Give --runtime %s@VERSION", c.runtimeName, consequence, c.runtimeName)
}

// defaultPauseNames returns the images that may be the runtime's default, oldest first.
func (c *nodeChecker) defaultPauseNames() []string {
	var names []string
	for _, candidate := range c.rules.defaultPauses {
		names = append(names, candidate.Image)
	}
	// Where the version leaves it open, the bundle was made for the right one.
	bundled, ok := c.bundledPause()
	if !ok {
		return names
	}
	// A distribution's default registry changes the host, and its newest releases may have a tag that is not known.
	if c.isRancher() && bundled.Host == runtimes.DockerHub {
		registry, _, _ := strings.Cut(names[0], "/rancher/")
		return []string{registry + strings.TrimPrefix(bundled.String(), bundled.Host)}
	}
	if len(names) == 0 || c.isRancher() || slices.Contains(names, bundled.String()) {
		return []string{bundled.String()}
	}
	return names
}

// bundledPause returns the bundles' pause image for this runtime, if they have exactly one.
func (c *nodeChecker) bundledPause() (ref.Ref, bool) {
	recordedAs := c.runtimeName
	if recordedAs == runtimes.RKE2 {
		recordedAs = runtimes.K3s
	}
	images := c.Bundles.Pause(recordedAs, ref.Ref{})
	if len(images) != 1 {
		return ref.Ref{}, false
	}
	return images[0], true
}

// pullPause returns what keeps the runtime from pulling a name as its pause image.
func (c *nodeChecker) pullPause(ctx context.Context, name string, origin record.Origin) []Problem {
	origins := []record.Origin{origin}
	image, problem := c.resolveName(name, c.rules.qualifyPause, origins)
	if problem != nil {
		return []Problem{*problem}
	}
	if image.Internal() {
		c.report.notef("the pause image %s is not checked: only the node itself can have it", image)
		return nil
	}
	return c.try(ctx, nodePull{image: image, pause: true, origins: origins, sources: c.rules.pauseSources(image)})
}
