package distro

// This file finds the releases that inputs name, in whatever object or script the version stands.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// releasePattern has the version of Kubernetes, and the distribution's mark. A tag has "-" for "+", and a URL "%2B".
const releasePattern = `v?(1\.\d+\.\d+(?:-(?:rc|alpha|beta)\.?\d+)?)(?:[+-]|%2B)(k3s\d+|rke2r\d+|k0s(?:\.\d+)?)`

var (
	wholeRelease = regexp.MustCompile(`^` + releasePattern + `$`)
	assigned     = regexp.MustCompile(`(?m)^[^#\n]*(?:VERSION|version)\w*(?:=|:-| = )["']?(` + releasePattern + `)`)
	installer    = regexp.MustCompile(`(?m)^[^#\n]*\bget\.(k3s\.io|rke2\.io|k0s\.sh)\b`)
	// k3sImage is what k3d and its like run as a node.
	k3sImage = regexp.MustCompile(`(?:^|/)rancher/k3s:([\w.-]+)`)

	byMark = map[string]*Distribution{"k3s": K3s, "rke": RKE2, "k0s": K0s}
)

// Parse returns the release that a version such as v1.34.3+k3s1 names.
func Parse(version string, at record.Origin) (Use, bool) {
	match := wholeRelease.FindStringSubmatch(version)
	if match == nil {
		return Use{}, false
	}
	return Use{Distribution: ofMark(match[2]), Version: "v" + match[1] + "+" + match[2], At: at}, true
}

func ofMark(mark string) *Distribution { return byMark[mark[:3]] }

// Plain returns those of the versions that name no distribution.
func Plain(versions []string) []string {
	return slices.DeleteFunc(slices.Clone(versions), wholeRelease.MatchString)
}

// Format takes nothing, and only notes releases. versions are those of --kubernetes.
func Format(versions []string) source.Format {
	readFlags := func(out *source.Found) {
		for _, version := range versions {
			if use, ok := Parse(version, source.Flag("--kubernetes").Whole()); ok {
				out.Ask(use.Request())
				out.Clusters = append(out.Clusters, source.Cluster{Version: use.Version[1:], Origin: use.At})
			}
		}
	}
	flags := source.Task{Name: "--kubernetes of a distribution", At: source.Clusters, Run: readFlags}
	return source.Format{File: readFile, Object: readObject, Requests: []source.Request{flags}}
}

// readFile reads scripts, and files of settings such as an INI inventory.
func readFile(file *source.File, out *source.Found) bool {
	if !file.NamedAsDocument() {
		readCommands(file.Text, out, func(offset int) record.Origin {
			return file.Origin(text.Line(file.Text, offset), "", "")
		})
	}
	return false
}

func readCommands(commands string, out *source.Found, at func(offset int) record.Origin) {
	mentions := func(mark string) bool { return strings.Contains(commands, mark) }
	if !slices.ContainsFunc([]string{"k3s", "rke2", "k0s"}, mentions) {
		return
	}
	for _, match := range assigned.FindAllStringSubmatchIndex(commands, -1) {
		use, _ := Parse(commands[match[2]:match[3]], at(match[2]))
		out.Ask(use.Request())
	}
	for _, match := range installer.FindAllStringSubmatchIndex(commands, -1) {
		out.Ask(Use{Distribution: ofMark(commands[match[2]:]), At: at(match[2])}.Request())
	}
}

func readObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	// These run commands on a machine: cloud-init and Ansible, which have no kind, and Cluster API.
	runsCommands := object.Get("kind") == nil || strings.Contains(object.Text("apiVersion"), "cluster.x-k8s.io/")
	source.WalkFields(object, func(key string, value *yamldoc.Node) {
		readVersion(file, key, value, out)
		if !runsCommands {
			return
		}
		for _, command := range append([]*yamldoc.Node{value}, value.Items()...) {
			readCommands(command.Value, out, func(int) record.Origin { return file.Origin(command.Line(), "", "") })
		}
	})
	return false
}

// boundKey matches the keys under which a version limits what may be installed, and installs nothing.
var boundKey = regexp.MustCompile(`(?i)^(?:min|max|app)|_(?:min|max)`)

func readVersion(file *source.File, key string, value *yamldoc.Node, out *source.Found) {
	version := value.Value
	if key == "image" && strings.Contains(version, "k3s:") {
		if match := k3sImage.FindStringSubmatch(version); match != nil {
			version = match[1]
		}
	} else if !strings.Contains(version, "+") || boundKey.MatchString(key) {
		return // with "-" it is the tag of one image, such as RKE2's etcd
	}
	if wholeRelease.MatchString(version) {
		use, _ := Parse(version, file.Origin(value.Line(), "", ""))
		out.Ask(use.Request())
	}
}
