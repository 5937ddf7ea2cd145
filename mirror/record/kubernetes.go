package record

import (
	"path"
	"slices"

	"github.com/airgap-tools/airgap/internal/version"
)

// Kubernetes returns the newest version whose API server the bundles hold, or "".
func (s Set) Kubernetes() string {
	var newest version.Version
	for _, image := range s.Refs() {
		v, _ := version.Parse(image.Tag)
		if path.Base(image.Path) == "kube-apiserver" && slices.Compare(v, newest) > 0 {
			newest = v
		}
	}
	return newest.String()
}
