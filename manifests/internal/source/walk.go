package source

import "github.com/airgap-tools/airgap/internal/yamldoc"

// IsObject tells a Kubernetes object from a reference to one, which has a kind and an apiVersion too.
func IsObject(n *yamldoc.Node) bool {
	if n.Text("kind") == "" || n.Text("apiVersion") == "" {
		return false
	}
	return n.Get("metadata") != nil || n.Get("spec") != nil || n.Get("items") != nil
}

// WalkFields visits the fields below an object, at any depth. It leaves out those that ask for nothing, and the
// objects within, which a format is shown by themselves.
func WalkFields(object *yamldoc.Node, visit func(key string, value *yamldoc.Node)) {
	for key, value := range object.Entries() {
		switch key.Value {
		case "metadata", "status", "items", "openAPIV3Schema":
			continue
		}
		visit(key.Value, value)
		walkBelow(value, visit)
	}
	for _, item := range object.Items() {
		walkBelow(item, visit)
	}
}

func walkBelow(n *yamldoc.Node, visit func(key string, value *yamldoc.Node)) {
	if n.Kind != yamldoc.Scalar && !IsObject(n) {
		WalkFields(n, visit)
	}
}
