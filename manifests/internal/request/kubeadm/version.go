package kubeadm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
)

// kubeVersion is an exact Kubernetes version.
type kubeVersion struct {
	numbers version.Version
	suffix  string // -rc.0, +vendor.1
	ci      bool   // a build from Kubernetes' own CI, whose images are elsewhere
}

// bucket is what kubeadm allows before a version, to say where its build is from.
var bucket = regexp.MustCompile(`^(?:release|ci|ci-cross)/`)

func parseVersion(text string) (kubeVersion, bool) {
	from := bucket.FindString(text)
	numbers, suffix, ok := version.ParseExact(strings.TrimPrefix(text, from))
	return kubeVersion{numbers: numbers, suffix: suffix, ci: strings.HasPrefix(from, "ci")}, ok
}

// CheckVersion returns an error unless text is an exact Kubernetes version.
func CheckVersion(text string) error {
	if _, ok := parseVersion(text); !ok {
		return hint.Errorf("--kubernetes %q is not an exact version", text).
			WithFix("give all three numbers, as in 1.34.3, since the image tags depend on them")
	}
	return nil
}

func (v kubeVersion) String() string { return v.numbers.String() + v.suffix }

// tag writes "_" for "+", which a tag cannot hold.
func (v kubeVersion) tag() string { return "v" + strings.ReplaceAll(v.String(), "+", "_") }

func (v kubeVersion) before(numbers ...int) bool { return v.numbers.Before(numbers...) }

func (v kubeVersion) equal(other kubeVersion) bool {
	return v.String() == other.String() && v.ci == other.ci
}

func (v kubeVersion) sameMinor(other kubeVersion) bool {
	return slices.Equal(v.numbers[:2], other.numbers[:2])
}

var prerelease = regexp.MustCompile(`^-(?:alpha|beta|rc)\.`)

func (v kubeVersion) isPrerelease() bool { return prerelease.MatchString(v.suffix) }
