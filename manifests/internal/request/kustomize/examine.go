package kustomize

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var (
	remoteAddress = regexp.MustCompile(`^(?:[a-z+]+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[/:])`)
	// These fields hold paths, any of which Kustomize would also take as an address.
	pathFields = strings.Fields(`resources bases components crds configurations generators transformers validators
		patchesStrategicMerge files envs env path`)
)

// examine reads a kustomization before Kustomize does, and refuses what would make it run git or helm,
// or go to the network.
func (d *disk) examine(file *source.File) error {
	roots, err := yamldoc.Parse(file.Text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return hint.Errorf("%s: not valid YAML: %s", file.At(fault.Line), fault.Message).WithFix("correct the file")
	}
	pipeIt := fmt.Sprintf("pipe the build in, as in 'kustomize build %s | airgap scan -'", d.folder.Path)
	for _, root := range roots {
		if file == d.build.files[0] {
			d.build.isComponent = root.Text("kind") == "Component"
		}
		if charts := root.Get("helmCharts"); !charts.Empty() {
			return hint.Errorf("%s: helmCharts needs the helm program, which airgap does not run", file.At(charts.Line())).
				WithFix("%s, with --enable-helm", pipeIt)
		}
		if address := findRemote(root, false); address != nil {
			return hint.Errorf(
				"%s: %s is remote, and the site will not reach it either", file.At(address.Line()), address.Value).
				WithFix("make a local copy with 'kustomize localize', or %s", pipeIt)
		}
	}
	return nil
}

// findRemote returns the first address below node, or nil. holdsPaths says that node is one of pathFields.
func findRemote(node *yamldoc.Node, holdsPaths bool) *yamldoc.Node {
	if holdsPaths && isRemote(node.Value) {
		return node
	}
	for key, value := range node.Entries() {
		if strings.Contains(strings.ToLower(key.Value), "annotations") {
			continue
		}
		if found := findRemote(value, slices.Contains(pathFields, key.Value)); found != nil {
			return found
		}
	}
	for _, item := range node.Items() {
		if found := findRemote(item, holdsPaths); found != nil {
			return found
		}
	}
	return nil
}

// isRemote takes PATH, or a generator's KEY=PATH.
func isRemote(value string) bool {
	_, afterKey, _ := strings.Cut(value, "=")
	return remoteAddress.MatchString(value) || remoteAddress.MatchString(afterKey)
}
