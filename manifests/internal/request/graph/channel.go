package graph

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Channel is an item of an ImageSetConfiguration's channels.
type Channel struct {
	Name         string
	OKD          bool
	Versions     version.Span
	ShortestPath bool
	// Full takes every release where no versions are given, and not just the newest.
	Full   bool
	Origin record.Origin
}

// String has all that decides which releases the channel stands for.
func (c Channel) String() string {
	words := []string{c.Name, c.Versions.String()}
	if c.OKD {
		words = append(words, "okd")
	}
	if c.ShortestPath {
		words = append(words, "shortestPath")
	}
	if c.Full {
		words = append(words, "full")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (c Channel) service() string {
	if c.OKD {
		return okdService
	}
	return ocpService
}

// payload returns the tag that a product gives a release, for which the update service is not needed.
func (c Channel) payload(v semver.Version, arch string) ref.Ref {
	tag := v.String()
	switch {
	case !c.OKD:
		tag += "-" + record.KernelArchitecture(arch)
		return ref.Ref{Host: "quay.io", Path: "openshift-release-dev/ocp-release", Tag: tag}
	case strings.Contains(tag, "scos"):
		return ref.Ref{Host: "quay.io", Path: "okd/scos-release", Tag: tag}
	}
	return ref.Ref{Host: "quay.io", Path: "openshift/okd", Tag: tag}
}

var minorSuffix = regexp.MustCompile(`\d+\.\d+$`)

// onTheWay returns the channels like c of the minor versions between two releases. Those of EUS exist only for
// every other one, and have the releases of the one before too.
func (c Channel) onTheWay(from, to semver.Version) []Channel {
	var channels []Channel
	for minor := from.Minor + 1; from.Major == to.Major && minor < to.Minor; minor++ {
		name := minorSuffix.ReplaceAllString(c.Name, fmt.Sprintf("%d.%d", to.Major, minor))
		channels = append(channels, Channel{Name: name})
	}
	return channels
}
