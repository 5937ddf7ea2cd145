// Package distro holds what the formats of Kubernetes distributions share. Each release of one has its own set of
// images, which no table here knows. So a release is a gap, until its list is among the inputs.
package distro

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Distribution says how to get the list of a release, and how to know it.
type Distribution struct {
	Name string
	// list is the step that gives the list. {version} is the release, and {path} the same as a URL has it.
	list string
	// signs are globs of images that every list has, and that no config names all of. {tag} is the release as a
	// tag, and {kubernetes} its version of Kubernetes.
	signs []string
	// home is the registry of the images in a list, and own is a glob of some of them.
	home, own string
	// otherwise says how the nodes find the site's registry, where no input has a setting for that.
	otherwise string
}

// The distributions.
var (
	K3s = &Distribution{
		Name:      "k3s",
		list:      "download https://github.com/k3s-io/k3s/releases/download/{path}/k3s-images.txt",
		signs:     []string{"*/rancher/*pause", "*/rancher/*coredns*"},
		home:      "docker.io",
		own:       "docker.io/rancher/*coredns*",
		otherwise: "name its config.yaml too, or run 'airgap config k3s' on the nodes",
	}
	RKE2 = &Distribution{
		Name:      "RKE2",
		list:      "download https://github.com/rancher/rke2/releases/download/{path}/rke2-images-all.linux-amd64.txt",
		signs:     []string{"*/rke2-runtime:{tag}", "*/rancher/*pause", "*/rancher/*coredns*"},
		home:      "docker.io",
		own:       "docker.io/rancher/*coredns*",
		otherwise: "name its config.yaml too, or run 'airgap config rke2' on the nodes",
	}
	K0s = &Distribution{
		Name:      "k0s",
		list:      "with k0s {version}, run 'k0s airgap list-images --all > k0s-images.txt'",
		signs:     []string{"*/kube-proxy:{kubernetes}*", "*/apiserver-network-proxy-agent", "*/pause", "*/coredns"},
		home:      "quay.io",
		own:       "quay.io/k0sproject/*",
		otherwise: "name its ClusterConfig too, or give its containerd mirror rules",
	}
	Talos = &Distribution{
		Name:      "Talos",
		list:      "with talosctl {version}, run 'talosctl image default > talos-images.txt'",
		signs:     []string{"*/siderolabs/kubelet", "*/pause", "*/etcd", "*/coredns", "*/flannel"},
		otherwise: "name its machine configs too, or set machine.registries.mirrors in them",
	}
)

// Use is a sign that the inputs install a distribution.
type Use struct {
	*Distribution
	// Version is the release, or "" if this place does not tell.
	Version string
	At      record.Origin
	// Repoints is set if a rewrite of this place points the release's images at the site.
	Repoints bool
}

// Request returns the request that reports each release whose list is missing.
func (u Use) Request() source.Request { return &request{uses: []Use{u}} }

// request is a batch, since the version often stands in another file than the config.
type request struct{ uses []Use }

func (r *request) Key() string { return "distributions" }

func (r *request) Stage() source.Stage { return source.Review }

func (r *request) Join(later source.Request) { r.uses = append(r.uses, later.(*request).uses...) }

func (r *request) Resolve(_ context.Context, _ *source.Env, out *source.Found) error {
	for _, d := range []*Distribution{K3s, RKE2, K0s, Talos} {
		uses := slices.DeleteFunc(slices.Clone(r.uses), func(u Use) bool { return u.Distribution != d })
		if len(uses) == 0 {
			continue
		}
		for _, release := range releasesOf(uses) {
			release.report(out)
		}
		if !slices.ContainsFunc(uses, func(u Use) bool { return u.Repoints }) {
			out.Notef(source.Unmoved, "%s: no input can tell %s where its own images are", uses[0].At, d.Name).
				WithFix("%s", d.otherwise)
		}
	}
	return nil
}

// releasesOf returns the first use of each version or, if none tells one, the first of all.
func releasesOf(uses []Use) []Use {
	var releases []Use
	seen := map[string]bool{"": true}
	for _, use := range uses {
		if !seen[use.Version] {
			releases = append(releases, use)
		}
		seen[use.Version] = true
	}
	if len(releases) == 0 {
		return uses[:1]
	}
	return releases
}

func (u Use) report(out *source.Found) {
	kubernetes, _, _ := strings.Cut(u.Version, "+")
	version := cmp.Or(u.Version, "VERSION")
	fill := strings.NewReplacer(
		"{version}", version,
		"{path}", strings.ReplaceAll(version, "+", "%2B"),
		"{tag}", cmp.Or(strings.ReplaceAll(u.Version, "+", "-"), "*"),
		"{kubernetes}", kubernetes,
	)
	var signs []string
	for _, sign := range u.signs {
		signs = append(signs, fill.Replace(sign))
	}
	message := u.Name + " " + u.Version + " pulls images of its own, such as pause, which are not listed"
	fix := fill.Replace(u.list) + ", and name that file as an input"
	if u.Version == "" {
		message = u.Name + " pulls images of its own, such as pause, which depend on a release that no input names"
		fix += "; VERSION is your release"
	}
	out.Gapf(record.GapUnknownVersion, u.At, "%s", message).WithFix("%s", fix).Unless(signs...)
}
