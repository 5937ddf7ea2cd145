package installer

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// inputs is what a scan has read.
type inputs struct {
	charts      []chart
	folders     []string                 // that hold inputs, as absolute paths with a slash after each part
	fluxSources map[string]*yamldoc.Node // by name
}

// chart is one that the scan has rendered, or that a bundle carries.
type chart struct {
	name, version string
	folder        string // written as those of inputs are
	hasValues     bool
}

func (c chart) wasGivenValues() bool { return c.hasValues }

// satisfies reports whether the chart has a wanted version, or one in a wanted range.
func (c chart) satisfies(wanted string) bool {
	if wanted == "" || wanted == c.version {
		return true
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(c.version)
	return err == nil && constraint.Check(version)
}

func newInputs(env *source.Env) inputs {
	have := inputs{fluxSources: map[string]*yamldoc.Node{}}
	folders := map[string]bool{}
	for _, rendered := range env.SoFar.Charts {
		have.charts = append(have.charts, chart{
			name:      rendered.Name,
			version:   rendered.Version,
			folder:    withSlashes(rendered.Path),
			hasValues: rendered.HasValues,
		})
		folders[rendered.Path] = true
	}
	for _, bundle := range env.Bundles {
		for _, carried := range bundle.Charts {
			// Had the chart lacked its values, the bundle would have that gap.
			have.charts = append(have.charts, chart{name: carried.Name, version: carried.Version, hasValues: true})
		}
	}
	for _, file := range env.SoFar.Read {
		folders[filepath.Dir(file.Path)] = true
	}
	for folder := range folders {
		have.folders = append(have.folders, withSlashes(folder))
	}
	for _, object := range env.SoFar.Objects {
		if strings.HasPrefix(object.APIVersion, "source.toolkit.fluxcd.io/") {
			have.fluxSources[object.Name] = object.Node
		}
	}
	return have
}

// hasFolder reports whether some input lies in a folder of that path, whatever the repository's root is.
func (i inputs) hasFolder(folder string) bool {
	within := path.Clean("/"+folder) + "/"
	return slices.ContainsFunc(i.folders, func(read string) bool { return strings.Contains(read, within) })
}

func withSlashes(folder string) string { return filepath.ToSlash(source.Identity(folder)) + "/" }

func (i inputs) chartsNamed(name, version string) []chart {
	var charts []chart
	for _, c := range i.charts {
		if c.name == name && c.satisfies(version) {
			charts = append(charts, c)
		}
	}
	return charts
}

// chartsIn returns the charts that lie at a path, whatever the repository's root is.
func (i inputs) chartsIn(folder string) []chart {
	var charts []chart
	for _, c := range i.charts {
		if strings.HasSuffix(c.folder, path.Clean("/"+folder)+"/") {
			charts = append(charts, c)
		}
	}
	return charts
}
