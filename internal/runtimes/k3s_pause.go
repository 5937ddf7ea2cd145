package runtimes

import (
	"cmp"
	"slices"
	"strings"
)

// rancherPauses are the pause images of k3s from 1.23 on and of RKE2 from 1.28.3 on, without their registry. Which
// one a node has depends on its release, and most have the last.
var rancherPauses = []string{"rancher/mirrored-pause:3.10.2", "rancher/mirrored-pause:3.6"}

// DefaultPauses returns the images of which the node pulls one if no option names another.
func (r *Rancher) DefaultPauses() []Default {
	var defaults []Default
	for _, name := range rancherPauses {
		defaults = append(defaults, Default{Image: cmp.Or(r.DefaultRegistry, DockerHub) + "/" + name})
	}
	return defaults
}

// PulledPause returns the name that a distribution pulls if its pause-image option has this one. Unlike RKE2, k3s
// puts its default registry before it.
func (r *Rancher) PulledPause(distribution, name string) string {
	if distribution != K3s || strings.HasPrefix(name, r.DefaultRegistry) {
		return name
	}
	return r.DefaultRegistry + "/" + name
}

// HasPreloadedImages reports whether k3s or RKE2 has archives to import when it starts.
func (n Node) HasPreloadedImages(distribution string) bool {
	names, _ := n.List("/var/lib/rancher/" + distribution + "/agent/images")
	isArchive := func(name string) bool { return strings.Contains(name, ".tar") || strings.HasSuffix(name, ".tgz") }
	return slices.ContainsFunc(names, isArchive)
}
