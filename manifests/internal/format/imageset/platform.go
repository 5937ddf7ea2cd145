package imageset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// suffixes end the tags of OpenShift's payloads, by the architecture's name in the configuration.
var suffixes = map[string]string{"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "ppc64le", "s390x": "s390x", "multi": "multi"}

func (r *reader) platform(platform field) {
	r.known(platform, "architectures platforms graph release kubeVirtContainer channels")
	r.platforms(platform)
	if graph := platform.at("graph"); graph.isTrue() {
		r.cannot(graph, "asks for the update graph, which airgap does not build", "remove it, and upgrade with 'oc adm upgrade --to-image'")
	}
	request := func(payload ref.Ref, by field) {
		r.out.Facts = append(r.out.Facts, release.Request{Payload: payload, Origin: r.origin(by), KubeVirt: platform.at("kubeVirtContainer").isTrue()})
	}
	if f := platform.at("release"); !f.Empty() {
		if payload, ok := r.image(f); ok {
			request(payload, f)
		}
	}
	var architectures []string
	for _, f := range r.items(platform.at("architectures")) {
		if suffixes[f.Value] == "" {
			r.out.Errorf("%s: %q is not an architecture of OpenShift\n  hint: use amd64, arm64, ppc64le, s390x or multi", r.file.At(f.Line()), f.Value)
			return
		}
		architectures = append(architectures, f.Value)
	}
	if architectures == nil {
		architectures = []string{"amd64"}
	}
	for _, channel := range r.items(platform.at("channels")) {
		for _, version := range r.versions(channel) {
			for _, architecture := range architectures {
				if payload, ok := r.payload(channel, version, architecture); ok {
					request(payload, channel)
				}
			}
		}
	}
}

// versions returns the versions that a channel names outright. Only the update service knows the others.
func (r *reader) versions(channel field) []string {
	r.known(channel, "name type minVersion maxVersion shortestPath full")
	first, last := channel.Text("minVersion"), channel.Text("maxVersion")
	if first == "" || first != last {
		r.cannot(channel, "("+channel.Text("name")+") has no exact version, and airgap does not ask the update graph for the releases in a range",
			"give each release an item of its own, with the same minVersion and maxVersion")
	}
	return slices.DeleteFunc(slices.Compact([]string{first, last}), func(v string) bool { return v == "" })
}

func (r *reader) payload(channel field, version, architecture string) (ref.Ref, bool) {
	var name string
	switch product := cmp.Or(channel.Text("type"), "ocp"); {
	case product == "ocp":
		name = "quay.io/openshift-release-dev/ocp-release:" + version + "-" + suffixes[architecture]
	case product != "okd":
		r.out.Errorf("%s: %q is not a type of channel\n  hint: use ocp or okd", r.file.At(channel.Line()), product)
		return ref.Ref{}, false
	case architecture != "amd64":
		r.cannot(channel, "asks for OKD on "+architecture+", whose payload a version does not tell", "name the payload in mirror.platform.release")
		return ref.Ref{}, false
	case strings.Contains(version, "scos"):
		name = "quay.io/okd/scos-release:" + version
	default:
		name = "quay.io/openshift/okd:" + version
	}
	payload, err := ref.Parse(name)
	if err != nil || payload.Digest != "" {
		r.out.Errorf("%s: %q is not a version\n  hint: write it in full, as in 4.18.1", r.file.At(channel.Line()), version)
		return ref.Ref{}, false
	}
	return payload, true
}
