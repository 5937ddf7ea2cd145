// Package placement works out which nodes a pod can land on, and whether an image runs there.
package placement

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/record"
)

// The annotations by which a Namespace has admission add a node selector to each of its pods.
const (
	openShiftSelectorAnnotation  = "openshift.io/node-selector"
	kubernetesSelectorAnnotation = "scheduler.alpha.kubernetes.io/node-selector"
)

// Object is a Kubernetes object among the inputs.
type Object struct {
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
	Origin     record.Origin
	// Decode stores the object in v, by the "yaml" tags of its fields.
	Decode func(v any) error
}

// Cluster is what the inputs say about where pods go.
type Cluster struct {
	Nodes []Node

	runtimeClasses     map[string]constraints
	namespaceSelectors map[string]map[string]string // what admission adds to each pod of a namespace
}

// NewCluster returns a cluster of which nothing is known yet.
func NewCluster() *Cluster {
	return &Cluster{
		runtimeClasses:     map[string]constraints{},
		namespaceSelectors: map[string]map[string]string{},
	}
}

// objectFields is what matters of a Node, a Namespace or a RuntimeClass.
type objectFields struct {
	Metadata   struct{ Labels, Annotations map[string]string }
	Scheduling constraints
	Spec       struct{ Taints []taint }
	Status     struct {
		NodeInfo map[string]any `yaml:"nodeInfo"`
	}
}

// Add records a Node, a Namespace or a RuntimeClass, and ignores any other object.
func (c *Cluster) Add(object *Object) error {
	if !object.steersPods() {
		return nil
	}
	var fields objectFields
	if err := object.Decode(&fields); err != nil {
		return hint.Errorf("%s: cannot read the %s %s: %w", object.Origin, object.Kind, object.Name, err).
			WithFix("save it with 'kubectl get -o yaml'")
	}
	switch object.Kind {
	case "RuntimeClass":
		c.runtimeClasses[object.Name] = fields.Scheduling
	case "Namespace":
		c.namespaceSelectors[object.Name] = namespaceSelector(fields.Metadata.Annotations)
	case "Node":
		c.Nodes = append(c.Nodes, readNode(object.Name, fields))
	}
	return nil
}

func (o *Object) steersPods() bool {
	switch o.Kind {
	case "Node", "Namespace":
		return o.APIVersion == "v1" // operators have kinds of these names too
	case "RuntimeClass":
		return true
	}
	return false
}

// namespaceSelector reads the LABEL=VALUE,... of a Namespace's annotation.
func namespaceSelector(annotations map[string]string) map[string]string {
	pairs := cmp.Or(annotations[openShiftSelectorAnnotation], annotations[kubernetesSelectorAnnotation])
	selector := map[string]string{}
	for pair := range strings.SplitSeq(pairs, ",") {
		if label, value, ok := strings.Cut(pair, "="); ok {
			selector[strings.TrimSpace(label)] = strings.TrimSpace(value)
		}
	}
	return selector
}
