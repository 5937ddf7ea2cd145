package operator

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// slot is a setting as it stands in one object, with or without a value.
type slot struct {
	setting operators.Setting
	object  *source.Object
	// container is set for a variable or a flag.
	container *yamldoc.Node

	value string
	// node is the scalar that ends in the value, or nil.
	node *yamldoc.Node
}

// slotKey tells slots apart. Nodes cannot, since a document gets new ones when it is parsed again.
type slotKey struct {
	setting   operators.Setting
	object    *source.Object
	container string
}

func (s *slot) key() slotKey { return slotKey{s.setting, s.object, s.container.Text("name")} }

func (s *slot) holding(node *yamldoc.Node) *slot {
	if node != nil {
		s.node = node
		s.value = node.Value
	}
	return s
}

// slot returns where a setting stands, or nil if the inputs have no object for it. resource may be nil.
func (in *install) slot(setting operators.Setting, resource *source.Object) *slot {
	found := in.findSlot(setting, resource)
	if found != nil && found.value == in.operator.Blank {
		found.value = ""
	}
	return found
}

func (in *install) findSlot(setting operators.Setting, resource *source.Object) *slot {
	if name, isVariable := setting.Variable(); isVariable {
		return in.variableSlot(setting, name)
	}
	switch {
	case setting.IsFlag() && in.workload != nil:
		return flagSlot(setting, in.workload, in.container)
	case setting.InResource() && resource != nil:
		return fieldSlot(setting, resource)
	case setting.IsFlag() || setting.InResource():
		return nil
	default:
		return in.slotOfKind(setting, resource)
	}
}

func fieldSlot(setting operators.Setting, object *source.Object) *slot {
	found := &slot{setting: setting, object: object}
	_, path := setting.Field()
	for _, node := range fields.Follow(object.Node, path) {
		if found.value == "" {
			found.holding(node)
		}
	}
	return found
}

// slotOfKind takes an object that is not of the operator's own groups only if it has a value there.
func (in *install) slotOfKind(setting operators.Setting, resource *source.Object) *slot {
	kind, _ := setting.Field()
	var found *slot
	for _, object := range in.inputs.byKind[kind] {
		candidate := fieldSlot(setting, object)
		if candidate.value == "" && !in.operator.Owns(object.APIVersion) {
			continue
		}
		if object == resource {
			return candidate
		}
		if found == nil || areTogether(object, resource) {
			found = candidate
		}
	}
	return found
}

// flagSlot takes the last use of the flag, as the operator does.
func flagSlot(setting operators.Setting, workload *source.Object, container *yamldoc.Node) *slot {
	found := &slot{setting: setting, object: workload, container: container}
	words := commandLine(container)
	for i, word := range words {
		name, value, hasValue := strings.Cut(word.Value, "=")
		// Go's own flags take one dash as well as two.
		if name != string(setting) && "-"+name != string(setting) {
			continue
		}
		switch {
		case hasValue:
			found.node = word
			found.value = value
		case i+1 < len(words) && !strings.HasPrefix(words[i+1].Value, "-"):
			found.holding(words[i+1])
		default:
			found.value = "true"
		}
	}
	return found
}

// variableSlot looks in the operator's own ConfigMap, then in env, and then in envFrom.
func (in *install) variableSlot(setting operators.Setting, name string) *slot {
	own := in.configMapSlot(in.operator.ConfigMap, name)
	if in.workload == nil || own != nil && own.node != nil {
		return own
	}
	found := &slot{setting: setting, object: in.workload, container: in.container}
	if variable := variableOf(in.container, name); variable != nil {
		return in.valueOf(variable, found)
	}
	for _, from := range in.container.Get("envFrom").Items() {
		shared := in.configMapSlot(from.Text("configMapRef", "name"), name)
		if shared != nil && shared.value != "" {
			return shared
		}
	}
	return found
}

func variableOf(container *yamldoc.Node, name string) *yamldoc.Node {
	var found *yamldoc.Node
	for _, variable := range container.Get("env").Items() {
		if variable.Text("name") == name {
			found = variable
		}
	}
	return found
}

// unseen is the value of a variable that comes from something that is not among the inputs.
const unseen = "$(valueFrom)"

func (in *install) valueOf(variable *yamldoc.Node, found *slot) *slot {
	from := variable.Get("valueFrom")
	if from == nil {
		return found.holding(variable.Get("value"))
	}
	key := from.Get("configMapKeyRef")
	if shared := in.configMapSlot(key.Text("name"), key.Text("key")); shared != nil {
		return shared
	}
	found.value = unseen
	return found
}

func (in *install) configMapSlot(name, key string) *slot {
	configMap := in.inputs.object("ConfigMap", name, in.workload)
	if name == "" || configMap == nil {
		return nil
	}
	return fieldSlot(operators.Setting("ConfigMap:data."+strings.ReplaceAll(key, ".", `\.`)), configMap)
}
