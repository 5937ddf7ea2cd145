package openshift3

// This file takes the names in an inventory that was rewritten back to their sources.

import "github.com/airgap-tools/airgap/mirror/ref"

// upstream returns the image that a use stood for before any rewrite. Where oreg_url was rewritten, that is
// not always the name taken back: a component switched on since may get a name that no source ever had.
func (c *cluster) upstream(u *use) ref.Ref {
	takenBack := c.env.Source(u.image)
	if _, isBundled := c.env.Bundles.Find(takenBack); isBundled {
		return takenBack
	}
	if c.env.Mapping == nil || u.isUnknownVariable() {
		return takenBack
	}
	// This holds in the layouts that lose the source's host, too.
	usual, hasUsual := u.view.withPattern("").defaultImage(u.component)
	if hasUsual && c.mapsTo(usual, u.image) {
		return usual
	}
	if u.override != nil {
		return takenBack
	}
	earlier := c.patternBeforeRewrite(u.view.pattern)
	if earlier == u.view.pattern {
		return takenBack
	}
	if image, ok := u.view.withPattern(earlier).defaultImage(u.component); ok {
		return image
	}
	return takenBack
}

// isUnknownVariable reports whether the image comes from a variable that is not in the table, and so has no default.
func (u *use) isUnknownVariable() bool { return u.override != nil && len(u.component.Variables) == 0 }

func (c *cluster) mapsTo(image, target ref.Ref) bool {
	mapped, err := c.env.Mapping.Target(image)
	return err == nil && mapped == target
}

// patternBeforeRewrite returns what oreg_url was, or "" if a rewrite added it.
func (c *cluster) patternBeforeRewrite(pattern string) string {
	standard := c.defaultPattern()
	if pattern != standard && pattern == c.patternInSite(standard) {
		return ""
	}
	return movePattern(pattern, c.env.Source)
}

// patternInSite returns a pattern for the site's registry.
func (c *cluster) patternInSite(pattern string) string {
	if c.env.Mapping == nil {
		return pattern
	}
	return movePattern(pattern, func(image ref.Ref) ref.Ref {
		target, err := c.env.Mapping.Target(image)
		if err != nil {
			return image // the check of the moves reports it
		}
		return target
	})
}
