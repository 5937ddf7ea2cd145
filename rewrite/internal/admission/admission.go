// Package admission writes the name mapping as a MutatingAdmissionPolicy, which the API server applies by itself.
package admission

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Variable is one of a policy's. Each may use those before it.
type Variable struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

// Objects returns the policy and its binding. They move the images of some hosts.
func Objects(apiVersion, name string, mapping *ref.Mapping, hosts []string) []map[string]any {
	policy := map[string]any{
		"matchConstraints": map[string]any{"resourceRules": []any{map[string]any{
			"apiGroups":   []string{""},
			"apiVersions": []string{"v1"},
			"operations":  []string{"CREATE", "UPDATE"},
			"resources":   []string{"pods", "pods/ephemeralcontainers"},
		}}},
		"matchConditions": []Variable{{Name: "is-no-static-pod", Expression: isNoStaticPod}},
		// A pod that keeps its names fails only itself. A policy that fails would stop every pod of the cluster.
		"failurePolicy": "Ignore",
		// A webhook may add a sidecar afterwards.
		"reinvocationPolicy": "IfNeeded",
		"variables":          append([]Variable{places()}, Moves(mapping, hosts)...),
		"mutations": []any{map[string]any{
			"patchType": "JSONPatch",
			"jsonPatch": map[string]any{"expression": patches},
		}},
	}
	object := func(kind string, spec map[string]any) map[string]any {
		metadata := map[string]any{"name": name}
		return map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}
	}
	return []map[string]any{
		object("MutatingAdmissionPolicy", policy),
		object("MutatingAdmissionPolicyBinding", map[string]any{"policyName": name}),
	}
}

// isNoStaticPod leaves out the copies of static pods, since the kubelet runs those from its own files.
const isNoStaticPod = `!has(object.metadata.annotations) ||
!("kubernetes.io/config.mirror" in object.metadata.annotations)`

const patches = `variables.moves.map(m, JSONPatch{op: "replace", path: m.path, value: m.image})`

// imageFields are the lists of a pod's spec, each with the field of an item that has the image.
var imageFields = []struct{ list, field string }{
	{"initContainers", "image"},
	{"containers", "image"},
	{"ephemeralContainers", "image"},
	{"volumes", "image.reference"},
}

// placesInList has its words in capitals filled in for one of imageFields.
// An update leaves alone what the pod had before, since a new name would restart a container or be refused.
// An item's index is found by its name, since Kubernetes 1.32 has no other way.
const placesInList = `(!has(object.spec.LIST) ? [] : object.spec.LIST
  .filter(i, HAS(i))
  .filter(i, oldObject == null || !has(oldObject.spec.LIST) ||
    !oldObject.spec.LIST.exists(o, o.name == i.name && HAS(o) && o.FIELD == i.FIELD))
  .map(i, {
    "path": "/spec/LIST/" + string(object.spec.LIST.map(n, n.name).indexOf(i.name)) + "/POINTER",
    "image": string(i.FIELD)
  }))`

// places returns the variable that lists each image of the pod, with its path.
func places() Variable {
	var lists []string
	for _, f := range imageFields {
		lists = append(lists, strings.NewReplacer(
			"LIST", f.list,
			"FIELD", f.field,
			"POINTER", strings.ReplaceAll(f.field, ".", "/"),
			"HAS(i)", hasField("i", f.field),
			"HAS(o)", hasField("o", f.field),
		).Replace(placesInList))
	}
	return Variable{Name: "places", Expression: strings.Join(lists, " +\n")}
}

// hasField tests each step of a path, since CEL fails on one that is absent.
func hasField(item, field string) string {
	var tests []string
	for step := range strings.SplitSeq(field, ".") {
		item += "." + step
		tests = append(tests, fmt.Sprintf("has(%s)", item))
	}
	return strings.Join(tests, " && ")
}
