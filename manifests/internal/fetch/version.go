package fetch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/hint"
)

// chooseVersion returns the wanted version or, as Helm does, the newest that meets it as a range.
func chooseVersion(versions []string, wanted string) (string, error) {
	for _, exact := range []string{wanted, asTag(wanted)} {
		if exact != "" && slices.Contains(versions, exact) {
			return exact, nil
		}
	}
	return newestIn(versions, wanted)
}

// newestIn returns the newest version within a range. The range "" holds every release.
func newestIn(versions []string, within string) (string, error) {
	var newest *semver.Version
	var best string
	constraint, invalid := semver.NewConstraint(cmp.Or(within, "*"))
	for _, text := range versions {
		candidate, err := semver.NewVersion(strings.ReplaceAll(text, "_", "+"))
		if invalid != nil || err != nil || !constraint.Check(candidate) {
			continue
		}
		if newest == nil || candidate.GreaterThan(newest) {
			best = text
			newest = candidate
		}
	}
	if newest == nil {
		return "", hint.Errorf("none of its %d versions is %s", len(versions), cmp.Or(within, "a release")).
			WithFix("check the name and the version")
	}
	return best, nil
}

// isRange reports whether a version may stand for others than itself. "1.2" does, and "1.2.3" and "latest" do not.
func isRange(version string) bool {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return false
	}
	_, err := semver.NewConstraint(cmp.Or(version, "*"))
	return err == nil
}

// asTag returns a chart's version as Helm writes it in a tag, which cannot hold a "+".
func asTag(version string) string { return strings.ReplaceAll(version, "+", "_") }
