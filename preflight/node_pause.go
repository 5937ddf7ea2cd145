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
	setting := c.rules.pause
	if setting == nil {
		c.checkDefaultPause(ctx)
		return
	}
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
		c.report.notef("the pause image of %s is not checked: "+
			"it depends on the release, and no pause-image option sets it", c.runtimeName)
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
		c.noteUnknownVersion("so its newest default pause image is named; the node can get none of them")
	}
}

func (c *nodeChecker) noteUnknownVersion(consequence string) {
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
	isCandidate := len(names) == 0 || slices.Contains(names, bundled)
	if ok && isCandidate {
		return []string{bundled}
	}
	return names
}

// bundledPause returns the bundles' pause image for this runtime, if they have exactly one.
func (c *nodeChecker) bundledPause() (string, bool) {
	recordedAs := c.runtimeName
	if recordedAs == runtimes.RKE2 {
		recordedAs = runtimes.K3s
	}
	images := c.Bundles.Pause(recordedAs, ref.Ref{})
	if len(images) != 1 {
		return "", false
	}
	return images[0].String(), true
}

// pullPause returns what keeps the runtime from pulling a name as its pause image.
func (c *nodeChecker) pullPause(ctx context.Context, name string, origin record.Origin) []Problem {
	origins := []record.Origin{origin}
	image, problem := c.resolveName(name, origins)
	if problem != nil {
		return []Problem{*problem}
	}
	if image.Internal() {
		c.report.notef("the pause image %s is not checked: only the node itself can have it", image)
		return nil
	}
	return c.try(ctx, nodePull{image: image, pause: true, origins: origins, sources: c.rules.pauseSources(image)})
}
