// Package kubeadm works out the images that kubeadm pulls for a config or a version, with no kubeadm and no network.
package kubeadm

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const infraFlag = "pod-infra-container-image"

// reader holds what the flags say.
type reader struct {
	versions []kubeVersion // of --kubernetes
	binary   binary        // of --kubeadm, or ""
	// hasConfig is set once a ClusterConfiguration, or the flags in its place, have been listed.
	hasConfig bool
}

// Format reads kubeadm's configs. versions are those of --kubernetes, which CheckVersion has passed, and
// kubeadm is the path of the user's binary, or "".
func Format(versions []string, kubeadm string) source.Format {
	r := &reader{binary: binary(kubeadm)}
	for _, text := range versions {
		v, _ := parseVersion(text)
		r.versions = append(r.versions, v)
	}
	return source.Format{Object: r.readObject, Requests: []source.Request{&request{reader: r}}}
}

func (r *reader) readObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	itsGroup, itsAPI, _ := strings.Cut(object.Text("apiVersion"), "/")
	if itsGroup == "kubelet.config.k8s.io" {
		addSocket(file, object.Get("containerRuntimeEndpoint"), out)
	}
	if itsGroup != group {
		return false
	}
	if _, known := knownAPIs[object.Text("apiVersion")]; !known {
		out.Gapf(record.GapUnknownVersion, file.Origin(object.Line(), "", ""),
			"kubeadm's API %s is not one that this airgap knows, and is read as if it were v1beta4", itsAPI).
			WithFix("add the output of 'kubeadm config images list --config' as an input, and accept this gap")
	}
	switch object.Text("kind") {
	case "ClusterConfiguration", "MasterConfiguration":
		out.Ask(&request{reader: r, configs: []config{{file, object}}})
	case "UpgradeConfiguration":
		r.readUpgrade(file, object, out)
	case "InitConfiguration", "JoinConfiguration":
		out.Ask(&request{reader: r, nodes: []record.Origin{file.Origin(object.Line(), "", "")}})
		readNodeConfig(file, object, out)
	}
	return true
}

// readUpgrade asks for the images of the release that 'kubeadm upgrade apply' goes to.
func (r *reader) readUpgrade(file *source.File, object *yamldoc.Node, out *source.Found) {
	target := object.Get("apply", "kubernetesVersion")
	if target.Empty() {
		return
	}
	origin := file.Origin(target.Line(), "", "")
	if v, isExact := parseVersion(target.Value); isExact {
		out.Ask(&request{reader: r, upgrades: []upgrade{{version: v, file: file}}})
	} else if r.versionFlag() == "" {
		out.Gapf(record.GapUnknownVersion, origin,
			"the upgrade is to %s, which does not tell the image tags", target.Value).
			WithFix("write an exact version such as v1.34.3, or give one with --kubernetes")
	}
}

func addSocket(file *source.File, address *yamldoc.Node, out *source.Found) {
	if address.Empty() {
		return
	}
	socket := source.Socket{Address: address.Value, Origin: file.Origin(address.Line(), "", "")}
	out.Sockets = append(out.Sockets, socket)
}

// readNodeConfig reads an InitConfiguration or a JoinConfiguration.
func readNodeConfig(file *source.File, object *yamldoc.Node, out *source.Found) {
	addSocket(file, object.Get("nodeRegistration", "criSocket"), out)
	if patches := object.Get("patches", "directory"); !patches.Empty() {
		out.Notef(source.Info,
			"%s: a patch in %s can change a control plane image; if one does, name that folder as an input",
			file.At(patches.Line()), patches.Value)
	}
	if pause := kubeletArgument(object, infraFlag); !pause.Empty() {
		addKubeletPause(file, pause, out)
	}
}

// kubeletArgument reads kubeletExtraArgs, which is a map up to v1beta3 and a list from v1beta4.
func kubeletArgument(object *yamldoc.Node, name string) *yamldoc.Node {
	arguments := object.Get("nodeRegistration", "kubeletExtraArgs")
	value := arguments.Get(name)
	for _, argument := range arguments.Items() {
		if argument.Text("name") == name {
			value = argument.Get("value")
		}
	}
	return value
}

func addKubeletPause(file *source.File, value *yamldoc.Node, out *source.Found) {
	image, err := ref.Parse(value.Value)
	if err != nil {
		out.Errorf("%s: %w", file.At(value.Line()), err).WithFix("correct %s, or remove it", infraFlag)
		return
	}
	out.Add(&source.Finding{
		Ref:      image,
		Spelling: value.Value,
		Origin:   file.Origin(value.Line(), "pause-flag", infraFlag),
		Roles:    []record.Role{{Kind: record.RolePause, Runtime: runtimes.Kubelet}},
		Place:    &source.Value{File: file, Node: value},
	})
}
