package runtimes

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// These releases of containerd store the pause image under its normal name, and then look it up as it is written.
var (
	literalPauseFrom  = version.Version{2, 3, 0}
	literalPauseUntil = version.Version{2, 3, 4}
)

// ContainerdPause returns a name for the pause image by which a containerd of this version, if known, can find it.
func ContainerdPause(image ref.Ref, release version.Version) ref.Ref {
	if release.Before(literalPauseFrom...) || release.AtLeast(literalPauseUntil...) {
		return image
	}
	return asStored(image)
}

// asStored drops the tag beside a digest, as runtimes do when they pull.
func asStored(image ref.Ref) ref.Ref {
	if image.Digest != "" {
		image.Tag = ""
	}
	return image
}

// checkPauseName warns of a name that this containerd is known not to find.
func (c *Config) checkPauseName() {
	isAffected := c.release.AtLeast(literalPauseFrom...) && c.release.Before(literalPauseUntil...)
	if c.Pause == nil || !isAffected {
		return
	}
	image, err := ref.Parse(c.Pause.Value)
	if err != nil || asStored(image).String() == c.Pause.Value {
		return
	}
	c.warn(Warning{
		Kind: Broken, File: c.Pause.File, Line: c.Pause.Line,
		Message: fmt.Sprintf("containerd %s pulls the pause image and then cannot find it by this name, "+
			"so no pod starts", c.release),
		Hint: fmt.Sprintf("write %s, or upgrade to containerd %s", asStored(image), literalPauseUntil),
	})
}
