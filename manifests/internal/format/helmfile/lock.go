package helmfile

import (
	"cmp"
	"path"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
)

// lockedVersion returns the version that 'helmfile deps' has chosen for a chart, or else the one that is asked for.
func (s *state) lockedVersion(chart, wanted string) string {
	name := s.name
	for _, ending := range []string{".gotmpl", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, ending)
	}
	files, err := s.read(cmp.Or(s.field("lockFilePath").Text(), name+".lock"))
	if err != nil {
		return wanted
	}
	roots, _ := files[0].Documents() // helmfile refuses one that is not valid
	for _, root := range roots {
		for _, locked := range root.Get("dependencies").Items() {
			if path.Base(locked.Text("name")) == path.Base(chart) && helm.InRange(locked.Text("version"), wanted) {
				return locked.Text("version")
			}
		}
	}
	return wanted
}
