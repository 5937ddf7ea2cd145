package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Need is an image that the inputs call for, and why.
type Need struct {
	Ref ref.Ref `json:"ref"`
	// Spellings are the ways in which the inputs write the name, short names included.
	Spellings []string `json:"spellings,omitempty"`
	// Likely is set when the text only looks like an image in every place where it stands.
	Likely bool   `json:"likely,omitempty"`
	Roles  []Role `json:"roles,omitempty"`
	// Tags are further tags to give the image in the site's registry, such as a release member's readable one.
	Tags    []string `json:"tags,omitempty"`
	Origins []Origin `json:"origins,omitempty"`
	// Catalog is set for a catalog from which operators are chosen.
	Catalog *Catalog `json:"catalog,omitempty"`
	// Recipe is set for an image that is built as it is bundled. The site gets only the result.
	Recipe *Recipe `json:"-"`
}

// With returns the need with the reasons of another for the same image as well.
func (n Need) With(other Need) Need {
	n.Spellings = union(n.Spellings, other.Spellings)
	n.Likely = n.Likely && other.Likely
	n.Roles = union(n.Roles, other.Roles)
	n.Tags = union(n.Tags, other.Tags)
	n.Catalog = cmp.Or(n.Catalog, other.Catalog)
	n.Origins = slices.Clone(n.Origins)
	for _, origin := range other.Origins {
		if !slices.ContainsFunc(n.Origins, origin.isSame) {
			n.Origins = append(n.Origins, origin)
		}
	}
	return n
}

func union[T comparable](first, second []T) []T {
	return slices.Concat(first, without(second, func(entry T) bool { return slices.Contains(first, entry) }))
}

// IsNeverRun reports whether only the image's files are read, so that its platform does not matter.
func (n Need) IsNeverRun() bool {
	return slices.ContainsFunc(n.Roles, func(role Role) bool { return role.Kind == RoleOperatorManifests })
}

// Role says what an image is to the install, where it is more than a workload's image.
type Role struct {
	Kind RoleKind `json:"kind"`
	// Runtime is what uses a pause image: crio, containerd, cri-dockerd, kubelet, k3s or kubeadm.
	Runtime string `json:"runtime,omitempty"`
	// Release is the version of the release that a payload or a member belongs to.
	Release string `json:"release,omitempty"`
	// Name is that of the kubeadm component, the release member or the operator's package.
	Name string `json:"name,omitempty"`
}

// RoleKind is the kind of a Role.
type RoleKind string

// The kinds of role.
const (
	RolePause   RoleKind = "pause"
	RoleKubeadm RoleKind = "kubeadm"
	RoleRelease RoleKind = "release"
	RoleMember  RoleKind = "member"

	RoleCatalog   RoleKind = "catalog"
	RoleOperator  RoleKind = "operator"
	RoleGraphData RoleKind = "graph-data"
	// RoleOperatorManifests is that of OLM's bundle images. They are built for one platform and read on any.
	RoleOperatorManifests RoleKind = "operator-manifests"
)

// Origin is a place that calls for an image.
type Origin struct {
	File   string `json:"file"` // relative to the input given, or the flag that named the image
	Line   int    `json:"line,omitempty"`
	Rule   string `json:"rule"`
	Detail string `json:"detail,omitempty"`
	// Path is File as this host reaches it. It is for messages, and stays out of the bundle.
	Path string `json:"-"`
}

// isSame compares what a bundle records.
func (o Origin) isSame(other Origin) bool {
	other.Path = o.Path
	return o == other
}

// String returns the place as a message names it: deploy/api.yaml:31 (container "api").
func (o Origin) String() string {
	s := cmp.Or(o.Path, o.File)
	if o.Line > 0 {
		s = fmt.Sprintf("%s:%d", s, o.Line)
	}
	if o.Detail != "" {
		s += " (" + o.Detail + ")"
	}
	return s
}
