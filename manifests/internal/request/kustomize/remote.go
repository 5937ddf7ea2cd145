package kustomize

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

var (
	remoteAddress = regexp.MustCompile(`(?i)^(?:[a-z+]+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[/:])`)
	generatorKey  = regexp.MustCompile(`^[\w.-]+=`)
	// These fields hold paths, any of which Kustomize would also take as an address. It reads keys in any case.
	pathFields = strings.Fields(`resources bases components crds configurations generators transformers validators
		patchesstrategicmerge files envs env path paths targetfilepath`)
)

// localPart returns a kustomization without what would make Kustomize run git or helm, or go to the network.
// Each thing that it leaves out is a gap.
func (d *disk) localPart(file *source.File) ([]byte, error) {
	roots, err := yamldoc.Parse(file.Text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, hint.Errorf("%s: not valid YAML: %s", file.At(fault.Line), fault.Message).
			WithFix("correct the file")
	}
	if len(roots) == 0 {
		return []byte(file.Text), nil
	}
	root := roots[0] // Kustomize reads no further
	if file == d.build.files[0] {
		d.build.isComponent = root.Text("kind") == "Component"
	}
	skippedBefore := len(d.build.skipped.Gaps)
	local := map[string]any{"resources": []any{}}
	for key, value := range root.Entries() {
		if kept := d.localValue(file, key.Value, value); kept != nil {
			local[key.Value] = kept
		}
	}
	if len(d.build.skipped.Gaps) == skippedBefore {
		return []byte(file.Text), nil
	}
	return yaml.Marshal(local)
}

// localValue returns a field of a kustomization without its remote items, or nil.
func (d *disk) localValue(file *source.File, key string, value *yamldoc.Node) any {
	if strings.EqualFold(key, "helmCharts") {
		for _, chart := range value.Items() {
			d.skip(file, chart, "the chart "+chart.Text("name")+" is not rendered").
				WithFix("name the output of 'kustomize build --enable-helm' as an input, in place of this folder")
		}
		return nil
	}
	if !value.Is(yamldoc.List) {
		if d.skipIfRemote(file, key, value) {
			return nil
		}
		return decoded(value)
	}
	kept := []any{}
	for _, item := range value.Items() {
		if !d.skipIfRemote(file, key, item) {
			kept = append(kept, decoded(item))
		}
	}
	return kept
}

func (d *disk) skipIfRemote(file *source.File, key string, value *yamldoc.Node) bool {
	if address := findRemote(value, key); address != nil {
		d.skipAddress(file, address, address.Value)
		return true
	}
	if address := d.remoteInPlugin(file, key, value); address != "" {
		d.skipAddress(file, value, address)
		return true
	}
	return false
}

func (d *disk) skipAddress(file *source.File, at *yamldoc.Node, address string) {
	d.skip(file, at, redact.Address(withoutKey(address))+" is remote, and the site will not reach it either").
		WithFix("make a local copy with 'kustomize localize'")
}

func (d *disk) skip(file *source.File, at *yamldoc.Node, message string) *source.Gap {
	return d.build.skipped.Gapf(record.GapSourceMissing, file.Origin(at.Line(), "", ""), "%s", message)
}

func decoded(node *yamldoc.Node) any {
	var value any
	_ = node.Decode(&value) // any takes every value
	return value
}

func isAnnotations(key string) bool { return strings.Contains(strings.ToLower(key), "annotations") }

// findRemote returns the first address below node, or nil. field is the key that node stands under.
func findRemote(node *yamldoc.Node, field string) *yamldoc.Node {
	if isAnnotations(field) {
		return nil
	}
	if slices.Contains(pathFields, strings.ToLower(field)) && remoteAddress.MatchString(withoutKey(node.Value)) {
		return node
	}
	for key, value := range node.Entries() {
		if found := findRemote(value, key.Value); found != nil {
			return found
		}
	}
	for _, item := range node.Items() {
		if found := findRemote(item, field); found != nil {
			return found
		}
	}
	return nil
}

// withoutKey takes PATH, or a generator's KEY=PATH, and returns the path.
func withoutKey(value string) string { return value[len(generatorKey.FindString(value)):] }
