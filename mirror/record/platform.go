package record

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Platform is an operating system and processor that an image runs on.
type Platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
	Variant      string `json:"variant,omitempty"`
	OSVersion    string `json:"os.version,omitempty"`
}

var systems = []string{
	"linux", "windows", "darwin", "freebsd", "netbsd", "openbsd", "illumos", "solaris", "aix", "zos",
	"wasi", "wasip1", "wasip2",
}

// windowsBuilds are the builds behind the names of Windows Server's long-term releases.
var windowsBuilds = map[string]string{
	"ltsc2016": "10.0.14393",
	"ltsc2019": "10.0.17763",
	"ltsc2022": "10.0.20348",
	"ltsc2025": "10.0.26100",
}

// firstPortableBuild is that of Windows Server 2022. From it on, a host also runs images of older builds,
// back to this one.
const firstPortableBuild = 20348

// ParsePlatform reads [OS/]ARCH[/VARIANT][:OSVERSION], such as linux/arm64 or windows/amd64:10.0.17763,
// and returns it normalized. The OS is linux unless given. A Windows version may be a name such as ltsc2022.
func ParsePlatform(s string) (Platform, error) {
	p := splitPlatform(strings.ToLower(strings.TrimSpace(s)))
	if !p.isWellFormed() {
		return Platform{}, hint.Errorf("%q is not a platform", s).
			WithFix("write OS/ARCH[/VARIANT][:VERSION], as in linux/amd64, linux/arm/v7 or windows/amd64:10.0.20348")
	}
	return p.Normalize(), nil
}

func splitPlatform(s string) Platform {
	path, version, _ := strings.Cut(s, ":")
	p := Platform{OS: "linux", OSVersion: cmp.Or(windowsBuilds[version], version)}
	if first, rest, _ := strings.Cut(path, "/"); slices.Contains(systems, first) {
		p.OS = first
		path = rest
	}
	p.Architecture, p.Variant, _ = strings.Cut(path, "/")
	return p
}

func (p Platform) isWellFormed() bool {
	_, knownArchitecture := findArchitecture(p.Architecture)
	oneVariant := !strings.Contains(p.Variant, "/")
	numericVersion := strings.Trim(p.OSVersion, "0123456789.") == ""
	return knownArchitecture && oneVariant && numericVersion
}

// Normalize gives equal platforms one spelling: aarch64 and arm64/v8 are arm64, and arm is arm/v7.
func (p Platform) Normalize() Platform {
	p.OS = strings.ToLower(p.OS)
	p.Architecture = strings.ToLower(p.Architecture)
	p.Variant = strings.ToLower(p.Variant)

	known, ok := findArchitecture(p.Architecture)
	if !ok {
		return p
	}
	p.Variant = cmp.Or(p.Variant, known.aliases[p.Architecture], known.baseVariant)
	p.Architecture = known.name
	if known.baseVariant == "" {
		return p
	}
	// 8, v8 and v8.0 are one variant.
	p.Variant = "v" + strings.TrimSuffix(strings.TrimPrefix(p.Variant, "v"), ".0")
	// By custom, only 32-bit ARM spells out its base variant.
	if p.Variant == known.baseVariant && p.Architecture != "arm" {
		p.Variant = ""
	}
	return p
}

// String returns the form that ParsePlatform reads.
func (p Platform) String() string {
	s := p.OS + "/" + p.Architecture
	if p.Variant != "" {
		s += "/" + p.Variant
	}
	if p.OSVersion != "" {
		s += ":" + p.OSVersion
	}
	return s
}

// Matches reports whether a node of platform p can run an image built for the given platform. A node runs
// its own variant and older ones. Windows builds must be the same, whatever their revisions, where both are known.
func (p Platform) Matches(image Platform) bool {
	node := p.Normalize()
	image = image.Normalize()
	if node.OS != image.OS || node.Architecture != image.Architecture {
		return false
	}
	return node.runsVariant(image.Variant) && node.runsBuildOf(image)
}

// Runs is Matches, and also true of the older Windows builds whose images a recent Windows starts.
func (p Platform) Runs(image Platform) bool {
	if build := image.windowsBuild(); firstPortableBuild <= build && build <= p.windowsBuild() {
		image.OSVersion = ""
	}
	return p.Matches(image)
}

// windowsBuild returns 17763 for 10.0.17763.5458, and 0 for a platform that states no build.
func (p Platform) windowsBuild() int {
	build, _ := strconv.Atoi(strings.TrimPrefix(p.Build(), "10.0."))
	return build
}

func (p Platform) runsVariant(variant string) bool {
	known, _ := findArchitecture(p.Architecture)
	if base := known.baseVariant; base != "" {
		return cmp.Or(variant, base) <= cmp.Or(p.Variant, base)
	}
	// The variants of other architectures have no known order.
	bothStated := variant != "" && p.Variant != ""
	return !bothStated || variant == p.Variant
}

func (p Platform) runsBuildOf(image Platform) bool {
	if p.OS != "windows" {
		return true
	}
	bothStated := p.OSVersion != "" && image.OSVersion != ""
	return !bothStated || p.Build() == image.Build()
}

// Build returns the OS version without its revision: 10.0.17763 for 10.0.17763.5458.
func (p Platform) Build() string {
	const buildParts = 3 // MAJOR.MINOR.BUILD
	parts := strings.Split(p.OSVersion, ".")
	return strings.Join(parts[:min(len(parts), buildParts)], ".")
}

// JoinPlatforms returns the platforms as a list for people.
func JoinPlatforms(platforms []Platform) string {
	var names []string
	for _, p := range platforms {
		names = append(names, p.String())
	}
	return strings.Join(names, ", ")
}
