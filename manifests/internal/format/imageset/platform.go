package imageset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// architectures are those for which OpenShift has payloads.
var architectures = []string{"amd64", "arm64", "ppc64le", "s390x", "multi"}

func (r *reader) readPlatform(platform field) {
	r.checkKeys(platform, "architectures", "platforms", "graph", "release", "kubeVirtContainer", "channels")
	r.notePlatforms(platform)
	if source.IsTrue(platform.Text("graph")) {
		r.unsupported(platform.child("graph"), "asks for the update graph, which airgap does not build",
			"remove it, and upgrade with 'oc adm upgrade --to-image'")
	}
	kubeVirt := source.IsTrue(platform.Text("kubeVirtContainer"))
	ask := func(image ref.Ref, by field) {
		r.out.Ask(release.Request(release.Payload{Image: image, Origin: r.origin(by), KubeVirt: kubeVirt}))
	}
	if named := platform.child("release"); !named.Empty() {
		if image, ok := r.image(named); ok {
			ask(image, named)
		}
	}
	wanted, ok := r.architectures(platform.child("architectures"))
	if !ok {
		return
	}
	for _, channel := range r.items(platform.child("channels")) {
		for _, image := range r.payloads(channel, wanted) {
			ask(image, channel)
		}
	}
}

func (r *reader) architectures(list field) ([]string, bool) {
	var wanted []string
	for _, item := range r.items(list) {
		if !slices.Contains(architectures, item.Value) {
			r.out.Errorf("%s: %q is not an architecture of OpenShift", r.at(item), item.Value).
				WithFix("use amd64, arm64, ppc64le, s390x or multi")
			return nil, false
		}
		wanted = append(wanted, item.Value)
	}
	if len(wanted) == 0 {
		return []string{"amd64"}, true
	}
	return wanted, true
}

func (r *reader) payloads(channel field, architectures []string) []ref.Ref {
	var payloads []ref.Ref
	for _, version := range r.versions(channel) {
		for _, architecture := range architectures {
			if payload, ok := r.payload(channel, version, architecture); ok {
				payloads = append(payloads, payload)
			}
		}
	}
	return payloads
}

// versions returns the versions that a channel names outright. Only the update service knows the others.
func (r *reader) versions(channel field) []string {
	r.checkKeys(channel, "name", "type", "minVersion", "maxVersion", "shortestPath", "full")
	first := channel.Text("minVersion")
	last := channel.Text("maxVersion")
	if first != "" && first == last {
		return []string{first}
	}
	why := fmt.Sprintf("(%s) has no exact version, "+
		"and airgap does not ask the update graph for the releases in a range",
		channel.Text("name"))
	r.unsupported(channel, why, "give each release an item of its own, with the same minVersion and maxVersion")
	return slices.DeleteFunc([]string{first, last}, func(version string) bool { return version == "" })
}

func (r *reader) payload(channel field, version, architecture string) (ref.Ref, bool) {
	product := cmp.Or(channel.Text("type"), "ocp")
	if product != "ocp" && product != "okd" {
		r.out.Errorf("%s: %q is not a type of channel", r.at(channel), product).WithFix("use ocp or okd")
		return ref.Ref{}, false
	}
	if product == "okd" && architecture != "amd64" {
		r.unsupported(channel, "asks for OKD on "+architecture+", whose payload a version does not tell",
			"name the payload in mirror.platform.release")
		return ref.Ref{}, false
	}
	payload, err := ref.Parse(payloadName(product, version, architecture))
	if err != nil || payload.Digest != "" {
		r.out.Errorf("%s: %q is not a version", r.at(channel), version).WithFix("write it in full, as in 4.18.1")
		return ref.Ref{}, false
	}
	return payload, true
}

func payloadName(product, version, architecture string) string {
	switch {
	case product == "ocp":
		return "quay.io/openshift-release-dev/ocp-release:" + version + "-" + record.KernelArchitecture(architecture)
	case strings.Contains(version, "scos"):
		return "quay.io/okd/scos-release:" + version
	}
	return "quay.io/openshift/okd:" + version
}
