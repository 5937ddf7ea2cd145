package installer

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// inputs is what a scan has read.
type inputs struct {
	charts      map[string]bool          // by name
	folders     []string                 // that hold inputs, as absolute paths with a slash after each part
	fluxSources map[string]*yamldoc.Node // by name
}

func newInputs(env *source.Env) inputs {
	have := inputs{charts: map[string]bool{}, fluxSources: map[string]*yamldoc.Node{}}
	folders := map[string]bool{}
	for _, chart := range env.SoFar.Charts {
		have.charts[chart.Name] = true
		folders[chart.Path] = true
	}
	for _, bundle := range env.Bundles {
		for _, chart := range bundle.Charts {
			have.charts[chart.Name] = true
		}
	}
	for _, file := range env.SoFar.Read {
		folders[filepath.Dir(file.Path)] = true
	}
	for folder := range folders {
		have.folders = append(have.folders, filepath.ToSlash(source.Identity(folder))+"/")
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
