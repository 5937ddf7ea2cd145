package internet

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (v *reviewer) reviewObject(object *source.Object) {
	for _, rule := range rules().Fields {
		if !slices.Contains(rule.Kinds, object.Kind) || !rule.mayApply(object.File) {
			continue
		}
		for _, node := range fields.Follow(object.Node, rule.Path) {
			if node.Empty() {
				continue
			}
			addresses := rule.addressIn(node.Value)
			if rule.Value.Regexp != nil {
				addresses = rule.Value.addresses(node.Value, rule.effect)
			}
			for _, address := range addresses {
				at := object.File.Origin(node.Line(), "", "")
				who := object.Kind + " " + object.Name
				v.report(use{at: at, who: who, does: rule.Does, address: address, fix: rule.Fix})
			}
		}
	}
}

// mayApply spares most files a second parsing.
func (r fieldRule) mayApply(file *source.File) bool {
	return !slices.ContainsFunc(fields.SplitPath(r.Path), func(key string) bool {
		return key != "*" && !strings.Contains(file.Text, key)
	})
}
