package imageset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/graph"
	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// architectures are those for which OpenShift has payloads.
var architectures = []string{"amd64", "arm64", "ppc64le", "s390x", "multi"}

func (r *reader) readPlatform(platform field) {
	r.checkKeys(platform, "architectures", "platforms", "graph", "release", "kubeVirtContainer", "channels")
	if platform.isTrue("graph") {
		r.out.Ask(graph.Data{Service: r.service, Origin: r.origin(platform.child("graph"))})
	}
	kubeVirt := platform.isTrue("kubeVirtContainer")
	if named := platform.child("release"); !named.Empty() {
		if image, ok := r.image(named); ok {
			r.out.Ask(release.Request(release.Payload{Image: image, Origin: r.origin(named), KubeVirt: kubeVirt}))
		}
	}
	wanted := r.architectures(platform)
	channels := r.items(platform.child("channels"))
	for _, architecture := range wanted {
		releases := &graph.Releases{Service: r.service, Architecture: architecture, KubeVirt: kubeVirt}
		for _, item := range channels {
			if channel, ok := r.channel(item, architecture); ok {
				releases.Channels = append(releases.Channels, channel)
			}
		}
		if len(releases.Channels) > 0 {
			r.out.Ask(releases)
		}
	}
}

func (r *reader) architectures(platform field) []string {
	list := platform.child("architectures")
	if platforms := platform.child("platforms"); !platforms.Empty() {
		return r.multiFor(platforms, list)
	}
	var wanted []string
	for _, item := range r.items(list) {
		if !slices.Contains(architectures, item.Value) {
			r.out.Errorf("%s: %q is not an architecture of OpenShift", r.at(item), item.Value).
				WithFix("use amd64, arm64, ppc64le, s390x or multi")
			return nil
		}
		wanted = append(wanted, item.Value)
	}
	if len(wanted) == 0 {
		return []string{"amd64"}
	}
	return wanted
}

// multiFor follows oc-mirror, for which platforms are always those of the multi payload. Clusters run on its digests.
func (r *reader) multiFor(platforms, architectures field) []string {
	if !architectures.Empty() {
		r.out.Errorf("%s: both %s and %s are set", r.at(platforms), platforms.path, architectures.path).
			WithFix("remove one of them")
		return nil
	}
	var names []string
	for _, item := range r.items(platforms) {
		r.checkKeys(item, "os", "architecture")
		architecture, _ := r.required(item, "architecture")
		names = append(names, cmp.Or(item.text("os"), "linux")+"/"+architecture)
	}
	r.out.Notef(source.Explanation, "%s: the multi payload is taken whole", r.at(platforms)).
		WithFix("to leave out its other platforms, bundle with --sparse --platform %s", strings.Join(names, ","))
	return []string{"multi"}
}

func (r *reader) channel(item field, architecture string) (graph.Channel, bool) {
	r.checkKeys(item, "name", "type", "minVersion", "maxVersion", "shortestPath", "full")
	product := cmp.Or(item.text("type"), "ocp")
	if product != "ocp" && product != "okd" {
		r.out.Errorf("%s: %q is not a type of channel", r.at(item), product).WithFix("use ocp or okd")
		return graph.Channel{}, false
	}
	versions, ok := r.versions(item)
	channel := graph.Channel{
		Name:         item.text("name"),
		OKD:          product == "okd",
		Versions:     versions,
		ShortestPath: item.isTrue("shortestPath"),
		Full:         item.isTrue("full"),
		Origin:       r.origin(item),
	}
	if _, isExact := versions.Exact(); ok && !isExact {
		_, ok = r.required(item, "name")
	}
	if channel.OKD && architecture != "amd64" {
		r.unsupported(item, "asks for OKD on "+architecture+", whose payload a version does not tell",
			"name the payload in mirror.platform.release")
		return graph.Channel{}, false
	}
	return channel, ok
}
